"""Cells around nuclei, and the plain expansion."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure, segmentation

from segapp.core.settings import Settings
from segapp.core.volume import Placement, Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.cells import grow_cells
from segapp.engine.derived.expansion import expand
from segapp.engine.derived.nearest import find_nearest
from segapp.engine.derived.walker import likeliest_seeds
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph
from segapp.engine.measure.scores import compare
from segapp.io.models import preset


def colony(shape=(1, 200, 200), z_step=1.0, radius=27):
    """Touching cells of unequal size, whose nuclei are off centre: (light, cells, nuclei)."""
    rng = np.random.default_rng(1)
    places = np.indices(shape) * np.array([z_step, 1, 1]).reshape(3, 1, 1, 1)
    grid = np.mgrid[34 : shape[1] - 25 : 44, 34 : shape[2] - 25 : 44].reshape(2, -1).T
    centres = np.insert(grid + rng.uniform(-5, 5, grid.shape), 0, z_step * (shape[0] // 2), 1)
    cells, nuclei, least = np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.ones(shape)
    for label, centre in enumerate(centres[..., None, None, None], 1):
        reach = np.linalg.norm(places - centre, axis=0) / (radius * rng.uniform(0.8, 1.2))
        cells[reach < least], least = label, np.minimum(least, reach)
        shift = np.append(0, rng.uniform(-6, 6, 2)).reshape(3, 1, 1, 1)
        nuclei[np.linalg.norm(places - centre - shift, axis=0) < 9] = label
    light = np.append(0, rng.uniform(0.5, 1, len(centres)))[cells] * (1 - 0.4 * least)
    return light * (1 - 0.6 * rims(cells)), cells, nuclei * (nuclei == cells)


def rims(cells):
    return np.array([segmentation.find_boundaries(plane) for plane in cells])


def recorded(light, **keywords):
    blurred = ndimage.gaussian_filter(light.astype(float), 0.8, axes=(1, 2))
    counts = np.random.default_rng(0).poisson(20 + 200 * blurred)
    return Volume(counts.astype(np.uint16)[..., None], ("cells",), **keywords)


def grow(volume, seeds, run=None, estimates=None, **settings):
    chosen = Settings(mode="around", **settings)
    return grow_cells(volume, seeds, chosen, preset("cells"), run or StageCache(), estimates)


def assert_holds_seeds(labels, seeds):
    assert (labels[seeds > 0] == seeds[seeds > 0]).all()
    pieces = measure.label(labels, connectivity=1)
    assert set(np.unique(pieces[labels > 0])) == set(np.unique(pieces[seeds > 0]))


LIGHT, CELLS, NUCLEI = (np.pad(part, ((0, 0), (20, 20), (20, 20))) for part in colony())
VOLUME = recorded(LIGHT)


def with_nan():
    data = VOLUME.data * 1e-4 + 7
    data[:, ::9, ::7] = np.nan
    return replace(VOLUME, data=data)


def stained():
    colours = 240 * np.exp(-(VOLUME.data - 20.0) / 200 * np.array([0.4, 1.2, 0.6]))
    return Volume(colours.clip(0, 255).astype(np.uint8), ("r", "g", "b"), is_rgb=True)


LOOKS = {
    "cytoplasm": lambda: VOLUME,
    "8 bits": lambda: replace(VOLUME, data=(VOLUME.data // 2).astype(np.uint8)),
    "floats with NaN": with_nan,
    "dark on bright": lambda: recorded(1.2 - LIGHT),
    "membranes": lambda: recorded(rims(CELLS)),
    "colour": stained,
}


@pytest.mark.parametrize("look", LOOKS)
def test_cells_follow_their_borders(look):
    labels = grow(LOOKS[look](), NUCLEI).labels
    assert_holds_seeds(labels, NUCLEI)
    assert compare(CELLS, labels).f1(0.8) > 0.9


def test_a_confluent_sheet_has_no_background():
    _, cells, nuclei = colony(radius=80)
    labels = grow(recorded(rims(cells)), nuclei).labels
    assert (labels > 0).mean() > 0.9
    assert compare(cells, labels).f1(0.8) > 0.9


def test_a_stack_with_thick_planes():
    light, cells, nuclei = colony((17, 112, 112), z_step=4.0)
    volume = recorded(light, pixel_size_um=(2.0, 0.5, 0.5))
    labels = grow(volume, nuclei).labels
    assert_holds_seeds(labels, nuclei)
    assert compare(cells, labels).f1(0.75) == 1
    near = grow(volume, nuclei, distance=5).labels
    assert near.any((1, 2)).sum() == nuclei.any((1, 2)).sum() + 2


def test_ids_with_gaps_and_in_pieces_are_kept():
    ids = np.arange(NUCLEI.max() + 1, dtype=np.int32) * 70_001
    ids[-1] = ids[1]
    labels = grow(VOLUME, ids[NUCLEI]).labels
    assert_holds_seeds(labels, ids[NUCLEI])
    assert compare(ids[CELLS], labels).f1(0.8) > 0.9
    assert (labels[CELLS.max() == CELLS] == ids[1]).mean() > 0.8


def test_seeds_of_one_pixel_grow():
    points = np.zeros_like(NUCLEI)
    for region in measure.regionprops(NUCLEI):
        points[tuple(np.round(region.centroid).astype(int))] = region.label
    labels = grow(VOLUME, points).labels
    assert_holds_seeds(labels, points)
    assert compare(CELLS, labels).f1(0.5) > 0.9


@pytest.mark.parametrize("look", ["cytoplasm", "membranes"])
def test_a_cell_without_a_nucleus_is_not_swallowed(look):
    labels = grow(LOOKS[look](), NUCLEI * (NUCLEI != 6)).labels
    assert (labels[CELLS == 6] > 0).mean() < 0.2


@pytest.mark.parametrize("noise", [0, 1])
def test_a_blank_channel_gives_the_nuclei(noise):
    blank = recorded(0 * LIGHT)
    assert (grow(replace(blank, data=noise * blank.data), 3 * NUCLEI).labels == 3 * NUCLEI).all()


def test_cells_twice_as_bright_as_the_noise_are_not_blank():
    assert compare(CELLS, grow(recorded(LIGHT / 12), NUCLEI).labels).f1(0.5) > 0.9


def test_crowded_nuclei_get_thin_rims():
    light, _, nuclei = colony()
    assert grow(recorded(light), nuclei).used["distance"] > 60
    assert grow(recorded(light), segmentation.expand_labels(nuclei, 9)).used["distance"] < 10


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 40), (1, 3, 2), (3, 5, 1)])
def test_tiny_images(shape):
    seeds = np.zeros(shape, np.int32)
    seeds[0, 0, 0] = 5
    assert_holds_seeds(grow(recorded(np.ones(shape)), seeds).labels, seeds)


def test_no_seeds_give_no_cells():
    assert not grow(VOLUME, 0 * NUCLEI).labels.any()
    assert not expand(VOLUME, 0 * NUCLEI, Settings(mode="expansion"), StageCache()).labels.any()


def test_nothing_lies_outside_the_area():
    area = np.ones(CELLS.shape[1:], bool)
    area[:, 130:] = area[::10, ::10] = False
    labels = grow(VOLUME.within(area), NUCLEI).labels
    assert not labels[:, ~area].any()
    assert_holds_seeds(labels, NUCLEI * area)
    assert (labels == CELLS)[:, :, :100].mean() > 0.9
    plain = expand(VOLUME.within(area), NUCLEI, Settings(mode="expansion"), StageCache()).labels
    assert not plain[:, ~area].any()


def test_a_dark_vacuole_belongs_to_its_cell():
    light, cells, nuclei = colony(radius=22)
    depth = ndimage.distance_transform_edt(((cells == 6) & (nuclei == 0))[0])
    hole = ndimage.binary_dilation(depth == depth.max(), iterations=4)[None]
    assert (grow(recorded(light * ~hole), nuclei).labels[hole] == 6).all()


def test_distance_is_measured_from_the_own_nucleus():
    run = StageCache()
    assert (grow(VOLUME, NUCLEI, run, distance=0).labels == NUCLEI).all()
    found = grow(VOLUME, NUCLEI, run, distance=12)
    assert found.used == {"channels": (0,), "detection": 0, "distance": 12}
    for label in range(1, NUCLEI.max() + 1):
        assert (
            11 < ndimage.distance_transform_edt(label != NUCLEI)[found.labels == label].max() <= 12
        )


def test_detection_takes_in_more():
    run, faded = StageCache(), recorded(ndimage.gaussian_filter(LIGHT, 3))
    less, usual, more = (grow(faded, NUCLEI, run, detection=d).labels > 0 for d in (-2, 0, 2))
    assert 1.02 * less.sum() < usual.sum() < more.sum() / 1.02


def test_sliders_and_joins_reuse_the_network_and_the_graph():
    class Watched(StageCache):
        def __call__(self, stage, *args, **kwargs):
            output = super().__call__(stage, *args, **kwargs)
            outputs.setdefault(stage.__name__, []).append(output)
            return output

    def times_run(name):
        return len(set(map(id, outputs[name])))

    outputs, run = {}, Watched()
    grow(VOLUME, NUCLEI, run)
    grow(VOLUME, NUCLEI, run, detection=1, distance=9)
    assert times_run("share_out") == 1
    grow(VOLUME, np.where(NUCLEI == 2, 1, NUCLEI), run)
    assert [times_run(name) for name in ("ask", "build_graph", "share_out")] == [1, 1, 2]


def test_a_tile_agrees_with_the_whole():
    light, _, nuclei = colony((1, 112, 600))
    volume = recorded(light * np.linspace(0.5, 1.5, 600))
    whole = grow(volume, nuclei)
    left = 333 - whole.margin
    assert left > 50
    placement = Placement((0, 0, left), volume.shape)
    tile = replace(volume, data=volume.data[:, :, left:], placement=placement)
    part = grow(tile, nuclei[:, :, left:], estimates=whole.estimates).labels
    assert (part[:, :, whole.margin :] == whole.labels[:, :, 333:]).mean() > 0.999


def test_the_walk_is_the_harmonic_solution():
    rng, nodes = np.random.default_rng(0), np.arange(144).reshape(12, 12)
    ends = [(nodes[1:], nodes[:-1]), (nodes[:, 1:], nodes[:, :-1])]
    pairs = np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in ends])
    graph = Graph(connect(145, pairs, reorder=False), rng.lognormal(0, 1, len(pairs)))
    seeds = np.zeros(145, np.int32)
    seeds[[0, 1, 2, 12, 13, 70, 140]] = 1, 1, 1, 1, 1, 2, 3
    laplacian = np.diag(graph.degrees()) - graph.matrix().toarray()
    free, fixed = np.flatnonzero(seeds[:144] == 0), np.flatnonzero(seeds)
    given = -laplacian[np.ix_(free, fixed)] @ np.eye(4)[seeds[fixed]]
    exact = np.linalg.solve(laplacian[np.ix_(free, free)], given).argmax(1)
    found = likeliest_seeds(graph, seeds, sweeps=400)
    assert (found[free] == exact).mean() > 0.97
    assert (likeliest_seeds(graph, seeds, sweeps=0)[free] == exact).mean() < 0.95
    assert found[144] == 0


def scattered(shape):
    rng = np.random.default_rng(0)
    return ((rng.random(shape) < 0.004) * rng.integers(1, 10**6, shape)).astype(np.int32)


@pytest.mark.parametrize(
    ("shape", "size"),
    [((1, 90, 120), (1, 1, 1)), ((1, 90, 70), (1, 2, 1)), ((9, 40, 50), (2.5, 1, 1))],
)
@pytest.mark.parametrize("distance", [0, 5, 7.3])
def test_expansion_is_that_of_scikit_image(shape, size, distance):
    seeds, volume = scattered(shape), Volume(np.zeros((*shape, 1)), ("a",), pixel_size_um=size)
    found = expand(volume, seeds, Settings(mode="expansion", distance=distance), StageCache())
    assert (found.labels == segmentation.expand_labels(seeds, distance, volume.spacing)).all()


def test_distances_with_any_spacing():
    seeds, spacing = scattered((7, 40, 50)), (3.37, 1.31, 1.0)
    expected = ndimage.distance_transform_edt(seeds == 0, spacing)
    assert np.allclose(find_nearest(seeds, spacing).distances, expected, atol=1e-4)


def test_the_automatic_expansion_follows_the_nuclei():
    settings = Settings(mode="expansion")
    small = expand(VOLUME, NUCLEI, settings, StageCache())
    large = NUCLEI.repeat(3, 1).repeat(3, 2)
    volume = recorded(large * 0)
    assert small.used["distance"] == 5
    assert expand(volume, large, settings, StageCache()).used["distance"] == 16
    assert expand(volume, large, settings, StageCache(), small.estimates).used == small.used
