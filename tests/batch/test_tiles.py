import json
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import shapely.geometry
import tifffile

import segapp
from segapp.batch import slides
from tests.batch.test_command import rows, run
from tests.pictures import crowd, f1, phases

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


def test_an_image_too_large_to_hold_is_judged_by_a_sample(slide, tmp_path, monkeypatch):
    monkeypatch.setattr(slides, "_MOST_PIXELS", 100_000)
    monkeypatch.setattr(slides, "tile_side", lambda image: 512)
    assert run("segment", slide, "-o", tmp_path, "--mode", "objects", "--tile", 256) == 0
    tiled = tifffile.imread(tmp_path / "a_masks.tif")
    assert f1(segapp.segment(CROWD, mode="objects").labels, tiled) > 0.98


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
        yield found, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_output_though_a_worker_dies(cluster, slide, tmp_path):
    address, workers = cluster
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
