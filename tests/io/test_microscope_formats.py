import struct

import mrcfile
import numpy as np
import pytest
import roifile
import zarr
from PIL import Image as Picture

from segapp import SegappError, open_image, save_labels
from tests.io.microscope_files import position_loop, time_loop, write_lif, write_nd2, z_loop

TZCYX = np.random.default_rng(0).integers(1, 4000, (2, 3, 2, 40, 50), np.uint16)
TZYXC = np.moveaxis(TZCYX, 2, -1)


def test_nd2(tmp_path):
    frames = dict(enumerate(TZYXC[t, z] + p for t, p, z in np.ndindex(2, 2, 3)))
    loops = time_loop(2), position_loop("A1", "B2"), z_loop(3, 1.0)
    write_nd2(tmp_path / "a.nd2", frames, loops, ("DAPI", "GFP"))
    image = open_image(tmp_path / "a.nd2", scene=1)
    assert (image.scene_names, image.channel_names) == (("A1", "B2"), ("DAPI", "GFP"))
    assert (image.pixel_size, image.notes) == ((1, 0.5, 0.5), ())
    assert np.array_equal(image.read(1), TZYXC[1] + 1)


@pytest.mark.parametrize(
    ("stored", "times", "note"),
    [(range(7), 2, "2 of 4 time points"), ([0, *range(2, 12)], 4, "first is at T = 0, Z = 1")],
)
def test_nd2_says_which_frames_are_absent(tmp_path, stored, times, note):
    frames = dict.fromkeys(stored, TZYXC[0, 0, ..., :1])
    write_nd2(tmp_path / "a.nd2", frames, (time_loop(4), z_loop(3, 1.0)))
    image = open_image(tmp_path / "a.nd2", axes="TZYX")
    assert image.sizes["T"] == times
    assert note in image.notes[0]


def test_nd2_positions_that_were_not_reached_are_no_scenes(tmp_path):
    frames = dict(enumerate(TZYXC[0, :2, ..., :1]))
    write_nd2(tmp_path / "a.nd2", frames, [position_loop("A1", "A2", "A3")])
    assert open_image(tmp_path / "a.nd2").scene_names == ("A1", "A2")


@pytest.mark.parametrize(
    ("channels", "order"), [("a", [2, 1, 0]), ("a", [0, 1, 2, 3]), ("ab", [2, 1, 0, 5, 4, 3])]
)
def test_nd2_components_are_channels(tmp_path, channels, order):
    frame = np.dstack(TZYXC[0])[..., : len(order)]
    write_nd2(tmp_path / "a.nd2", {0: frame}, channels=channels)
    image = open_image(tmp_path / "a.nd2")
    assert image.is_rgb == (len(order) == 3)
    assert np.array_equal(image.read()[0], frame[..., order])


def test_lif(tmp_path):
    images = {"first": TZCYX[:1, :1], "second": TZCYX}
    write_lif(tmp_path / "a.lif", images, {"Z": -2, "Y": 0.2, "X": 0.1})
    image = open_image(tmp_path / "a.lif", scene=1)
    assert image.scene_names == ("first", "second")
    assert image.pixel_size == pytest.approx((2, 0.2, 0.1))
    assert image.channel_colours == ((0, 255, 0), (255, 0, 0))
    assert np.array_equal(image.read(1), TZYXC[1])
    (tmp_path / "a.lif").write_bytes((tmp_path / "a.lif").read_bytes()[:-9])
    with pytest.raises(SegappError, match="cut off"):
        open_image(tmp_path / "a.lif", scene=1)


def test_a_stopped_lif_does_not_run_into_the_next_image(tmp_path):
    write_lif(tmp_path / "a.lif", {"first": TZCYX, "second": TZCYX}, {}, stored_share=0.75)
    image = open_image(tmp_path / "a.lif")
    assert image.sizes["T"] == 1
    assert np.array_equal(image.read(), TZYXC[0])


def test_czi_subset_whose_indices_start_late(tmp_path):
    czi = pytest.importorskip("pylibCZIrw.czi")
    with czi.create_czi(str(tmp_path / "a.czi")) as file:
        for z, c in np.ndindex(3, 2):
            file.write(TZCYX[0, z, c, ..., None], plane={"T": 4, "Z": z + 2, "C": c + 1})
    assert np.array_equal(open_image(tmp_path / "a.czi").read(), TZYXC[0])


def test_czi_views_are_scenes(tmp_path):
    czi = pytest.importorskip("pylibCZIrw.czi")
    path = tmp_path / "a.czi"
    with czi.create_czi(str(path)) as file:
        for t in range(2):
            file.write(TZCYX[t, 0, 0, ..., None], plane={"T": t})
    data = path.read_bytes()
    for t in range(2):  # the library writes no views, so its entries for T are renamed
        data = data.replace(*(struct.pack("<4sii", axis, t, 1) for axis in (b"T", b"V")))
    path.write_bytes(data)
    image = open_image(path, scene=1)
    assert image.scene_names == ("view 0", "view 1")
    assert np.array_equal(image.plane()[..., 0], TZCYX[1, 0, 0])


@pytest.mark.parametrize(
    ("version", "limits", "imod_flags", "value"),
    [
        (0, (0, 0), None, 200),
        (0, (-56, 9), None, -56),
        (20140, (0, 0), None, -56),
        (20140, (9, 200), None, 200),
        (20140, (0, 0), 0, 200),
        (0, (0, 0), 1, -56),
    ],
)
def test_mrc_bytes_are_signed_only_if_the_header_says(tmp_path, version, limits, imod_flags, value):
    path = tmp_path / "a.mrc"
    with mrcfile.new(path, np.full((8, 9), -56, np.int8)) as file:
        file.header.nversion, (file.header.dmin, file.header.dmax) = version, limits
    if imod_flags is not None:
        data = path.read_bytes()
        path.write_bytes(data[:152] + b"IMOD" + struct.pack("<i", imod_flags) + data[160:])
    assert open_image(path).plane().max() == value


def test_mrc_stack_of_volumes_is_a_film_with_rows_as_stored(tmp_path):
    mrcfile.write(tmp_path / "a.mrc", TZCYX[:, :, 0])
    image = open_image(tmp_path / "a.mrc")
    assert np.array_equal(image.read(1)[..., 0], TZCYX[1, :, 0])
    assert "Fiji" in image.notes[0]


def write_pyramid(group, arrays, axes, scales):
    datasets = []
    for number, (array, scale) in enumerate(zip(arrays, scales, strict=True)):
        group.create_array(str(number), data=array)
        steps = [{"type": "scale", "scale": scale}]
        datasets.append({"path": str(number), "coordinateTransformations": steps})
    group.attrs["multiscales"] = [{"axes": axes, "datasets": datasets}]


def space(*names):
    return [{"name": name, "type": "space", "unit": "micrometer"} for name in names]


def test_a_pyramid_that_halves_z(tmp_path):
    path, stack = tmp_path / "a.zarr", TZCYX.reshape(12, 40, 50)[:11, :39]
    coarse = stack[::2, ::2, ::2]
    write_pyramid(zarr.create_group(path), [stack, coarse], space(*"zyx"), [[3, 1, 1], [6, 2, 2]])
    assert open_image(path, level=1).pixel_size == (6, 2, 2)
    assert np.array_equal(open_image(path).plane(z=10, level=1)[..., 0], coarse[5])
    assert np.array_equal(open_image(path, stack="planes").plane(10, level=1)[..., 0], coarse[5])


def test_zarr_plate_with_freely_named_axes(tmp_path):
    plate = zarr.create_group(tmp_path / "a.zarr", zarr_format=2, attributes={"plate": {}})
    axes = [{"name": "dye", "type": "channel"}, *space("row", "column")]
    for well in "B/10/0", "B/2/0":
        write_pyramid(plate.require_group(well), [TZCYX[0, 0]], axes, [[1, 2, 3]])
    image = open_image(tmp_path / "a.zarr")
    assert image.scene_names == ("B2, field 0", "B10, field 0")
    assert (image.axes, image.pixel_size) == ("CYX", (None, 2, 3))


def test_an_animated_png_is_a_film(tmp_path):
    planes = TZCYX[0, :, 0].astype(np.uint8)
    first, *others = map(Picture.fromarray, planes)
    first.save(tmp_path / "a.png", save_all=True, append_images=others)
    assert np.array_equal(open_image(tmp_path / "a.png").plane(t=2)[..., 0], planes[2])


@pytest.mark.parametrize(
    ("shape", "last"), [((3, 1), (3, 0, 0)), ((1, 3), (3, 3, 0)), ((2, 3), (0, 3, 2))]
)
def test_rois_have_the_positions_that_imagej_reads(tmp_path, shape, last):
    save_labels(tmp_path / "a.zip", np.ones((*shape, 4, 4), np.uint8))
    roi = roifile.roiread(tmp_path / "a.zip")[-1]
    assert (roi.position, roi.z_position, roi.t_position) == last
