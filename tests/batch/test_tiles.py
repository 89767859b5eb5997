import json
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import roifile
import shapely.geometry
import tifffile

import segapp
from segapp.batch.workers import start_workers
from tests.batch.test_command import COMMAND, rows, run
from tests.pictures import crowd, discs, f1, phases

CROWD = crowd(700)


@pytest.fixture
def slide(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", CROWD, tile=(128, 128), compression="zlib")
    return tmp_path / "a.tif"


@pytest.mark.parametrize("kind", ["tif", "zarr"])
def test_tiles_leave_no_seams(slide, tmp_path, kind):
    assert (
        run("segment", slide, "-o", tmp_path, "--mode", "objects", "--tile", 256, "--format", kind)
        == 0
    )
    tiled = segapp.open_image(tmp_path / f"a_masks.{kind}").plane()[..., 0]
    assert f1(segapp.segment(CROWD, mode="objects").labels, tiled) > 0.99
    table = rows(tmp_path / "objects.csv")
    assert [float(row["area_px"]) for row in table] == np.bincount(tiled.ravel())[1:].tolist()
    last = np.argwhere(tiled == len(table)).mean(0)
    assert [float(table[-1][f"centroid_{axis}_px"]) for axis in "yx"] == pytest.approx(last)


def test_napari_and_figure_work_with_tiles(slide, tmp_path):
    words = "--mode", "objects", "--tile", 256, "--napari", "--figure"
    assert run("segment", slide, "-o", tmp_path, *words) == 0
    assert tifffile.imread(tmp_path / "a_masks.tif").dtype == np.uint32
    assert np.ptp(segapp.open_image(tmp_path / "a_overlay.png").plane(), axis=2).max() > 50


@pytest.mark.parametrize("kind", ["tif", "zarr", "npy", "zip", "geojson"])
@pytest.mark.parametrize("stack", ["3d", "planes"])
def test_z_and_t_are_the_same_with_and_without_tiles(tmp_path, kind, stack):
    film = np.array([[np.roll(discs()[0], 3 * t, 1)] * 3 for t in range(2)])
    metadata = {"axes": "TZYX", "unit": "um", "spacing": 9}
    tifffile.imwrite(tmp_path / "a.tif", film, imagej=True, resolution=(1, 1), metadata=metadata)
    words = "--mode", "objects", "--diameter", 32, "--stack", stack, "--format", kind

    def places(name, *tiles):
        assert run("segment", tmp_path / "a.tif", "-o", tmp_path / name, *words, *tiles) == 0
        path = tmp_path / name / f"a_masks.{kind}"
        if kind == "npy":
            return np.load(path).shape == film.shape
        if kind == "zip":
            found = [(roi.t_position - 1, roi.z_position - 1) for roi in roifile.roiread(path)]
        elif kind == "geojson":
            planes = [
                f["geometry"].get("plane", {}) for f in json.loads(path.read_text())["features"]
            ]
            found = [(plane.get("t", 0), plane.get("z", 0)) for plane in planes]
        else:
            mask = segapp.open_image(path)
            return (mask.sizes["T"], mask.sizes["Z"], mask.pixel_size_um["Z"]) == (2, 3, 9)
        return sorted(found) == sorted(list(np.ndindex(2, 3)) * 5)

    assert places("whole")
    assert places("tiled", "--tile", 128)
    whole, tiled = (rows(tmp_path / name / "objects.csv") for name in ("whole", "tiled"))
    assert [(r["t"], r.get("z"), list(r)) for r in whole] == [
        (r["t"], r.get("z"), list(r)) for r in tiled
    ]


def test_an_object_on_a_border_is_one_polygon(slide, tmp_path):
    run("segment", slide, "-o", tmp_path, "--mode", "objects", "--tile", 256, "--format", "geojson")
    features = json.loads((tmp_path / "a_masks.geojson").read_text())["features"]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert [s.area for s in shapes] == [
        f["properties"]["measurements"]["area_px"] for f in features
    ]
    assert len(shapes) == len(rows(tmp_path / "objects.csv"))
    assert any(shape.bounds[0] < 256 < shape.bounds[2] for shape in shapes)


def test_a_class_means_the_same_in_a_tile_that_has_no_other(tmp_path):
    array, truth = phases(shape=(512, 512))
    array[:330, :330], truth[:330, :330] = np.random.default_rng(0).normal(200, 5, (330, 330)), 3
    tifffile.imwrite(tmp_path / "a.tif", array)
    run(
        "segment",
        tmp_path / "a.tif",
        "-o",
        tmp_path,
        "--mode",
        "classes",
        "--n-clusters",
        3,
        "--tile",
        256,
    )
    tiled = tifffile.imread(tmp_path / "a_masks.tif")
    assert (tiled == truth).mean() > 0.96
    means = [float(row["channel_0_mean"]) for row in rows(tmp_path / "objects.csv")]
    assert means == pytest.approx([array[tiled == label].mean() for label in (1, 2, 3)])


def test_a_coarser_level_keeps_true_units_and_places(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        file.write(
            CROWD.repeat(2, 0).repeat(2, 1),
            subifds=1,
            tile=(128, 128),
            metadata={"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5},
        )
        file.write(CROWD, subfiletype=1, tile=(128, 128))
    run(
        "segment",
        tmp_path / "a.ome.tif",
        "-o",
        tmp_path,
        "--mode",
        "objects",
        "--level",
        1,
        "--format",
        "geojson",
    )
    feature = json.loads((tmp_path / "a.ome_masks.geojson").read_text())["features"][0]
    assert (
        shapely.geometry.shape(feature["geometry"]).area * 0.25
        == feature["properties"]["measurements"]["area_um2"]
    )


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback."""
    dask, address = (sys.executable, "-m", "dask"), tmp_path / "scheduler.json"
    shared = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        address,
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [subprocess.Popen([*dask, "scheduler", "--port", "0", *shared], **quiet)]
    processes += [
        subprocess.Popen([*dask, "worker", "--no-nanny", "--nthreads", "1", *shared], **quiet)
        for _ in range(2)
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(address), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            found = client.scheduler.address
        yield found, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_output_though_a_worker_dies(cluster, slide, tmp_path):
    address, (_, *workers) = cluster
    for seed in range(24):
        tifffile.imwrite(tmp_path / f"{seed}.tif", crowd(300, seed))
    done_at_death = []

    def kill_one():
        deadline = time.monotonic() + 90
        while (
            len(done := list(tmp_path.glob("there/*_masks.tif"))) < 4
            and time.monotonic() < deadline
        ):
            time.sleep(0.002)
        workers[0].kill()
        done_at_death.append(len(done))

    killer = threading.Thread(target=kill_one)
    killer.start()
    for place, words in ("there", ("--scheduler", address)), ("here", ()):
        assert run("segment", tmp_path, "-o", tmp_path / place, "--mode", "objects", *words) == 0
        assert (
            run(
                "segment",
                slide,
                "-o",
                tmp_path / place / "tiled",
                "--mode",
                "objects",
                "--tile",
                256,
                *words,
            )
            == 0
        )
    killer.join()
    assert 4 <= done_at_death[0] < 25
    outputs = [
        path.relative_to(tmp_path / "here") for path in (tmp_path / "here").rglob("*.[tc][is][fv]")
    ]
    assert len(outputs) == 30
    for name in outputs:
        assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "there" / name).read_bytes()


def test_a_lost_scheduler_is_told_and_the_run_can_go_on(cluster, tmp_path):
    address, (scheduler, *_) = cluster
    for seed in range(60):
        tifffile.imwrite(tmp_path / f"{seed}.tif", crowd(300, seed))
    words = [*COMMAND, "segment", tmp_path, "-o", tmp_path / "out", "--mode", "objects"]
    with subprocess.Popen([*words, "--scheduler", address], stderr=subprocess.PIPE) as process:
        while not any(tmp_path.glob("out/*_masks.tif")) and process.poll() is None:
            time.sleep(0.002)
        scheduler.kill()
        said = process.stderr.read().decode()
    assert (process.returncode, "was lost" in said, "Traceback" in said) == (1, True, False), said
    assert "unchanged" in subprocess.check_output(words, text=True)


def test_a_scheduler_without_its_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(segapp.SegappError, match=r"\.\[cluster\]"),
        start_workers(scheduler="unused"),
    ):
        pass
