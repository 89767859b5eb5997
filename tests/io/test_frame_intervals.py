import struct

import numpy as np
import pytest
import tifffile
import zarr

import segapp
from segapp import open_image
from tests.io import microscope_files as files

FILM = np.arange(4 * 40 * 50, dtype=np.uint16).reshape(4, 40, 50)


def interval(path, **options):
    return open_image(path, **options).frame_interval_s


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"finterval": 1}, 1),
        ({"finterval": 2.5, "tunit": "min"}, 150),
        ({"finterval": 2, "tunit": "Hours"}, 7200),
        ({"finterval": 40, "tunit": "msec"}, 0.04),
        ({"finterval": 500, "tunit": "\\u00B5s"}, 0.0005),
        ({"finterval": 2, "tunit": "frame"}, None),
        ({"finterval": 0}, None),
        ({"finterval": "soon"}, None),
        ({"fps": 7}, None),
    ],
)
def test_imagej(tmp_path, stated, expected):
    tifffile.imwrite(tmp_path / "a.tif", FILM, imagej=True, metadata={"axes": "TYX", **stated})
    assert interval(tmp_path / "a.tif") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"TimeIncrement": 30}, 30),
        ({"TimeIncrement": 1}, None),
        ({"TimeIncrement": 1, "TimeIncrementUnit": "s"}, 1),
        ({"TimeIncrement": 5, "TimeIncrementUnit": "ms"}, 0.005),
        ({"TimeIncrement": 5, "TimeIncrementUnit": "Ms"}, 5e6),
        ({"TimeIncrement": 0, "Plane": {"DeltaT": [0, 1, 9, 10, 20, 21, 30, 31]}}, 10),
        ({"Plane": {"DeltaT": [0, 0, 2, 2, 4, 4, 6, 6], "DeltaTUnit": ["min"] * 8}}, 120),
        ({"Plane": {"DeltaT": [0] * 8}}, None),
    ],
)
def test_ome(tmp_path, stated, expected):
    pixels = np.stack([FILM, FILM], axis=1)
    tifffile.imwrite(tmp_path / "a.ome.tif", pixels, metadata={"axes": "TCYX", **stated})
    image = open_image(tmp_path / "a.ome.tif")
    assert (image.frame_interval_s, image.notes) == (pytest.approx(expected), ())


@pytest.mark.parametrize(("times_ms", "expected"), [(None, 2), ([50, 3050, 6050, 9050], 3)])
def test_micromanager_goes_by_what_happened(tmp_path, times_ms, expected):
    path, planes = tmp_path / "a_MMStack.ome.tif", {(0, 0, t, 0): FILM[t] for t in range(4)}
    files.write_micromanager(path, planes, times_ms=times_ms, Frames=9, Interval_ms=2000)
    assert interval(path) == expected


@pytest.mark.parametrize(("has_times", "expected"), [(False, 0.5), (True, 4)])
def test_nd2_positions_of_a_film_that_was_stopped(tmp_path, has_times, expected):
    frames = dict.fromkeys(range(6), FILM[0, ..., None])
    loops = files.time_loop(5, 500.0), files.position_loop("a", "b")
    times = [0, 100, 4000, 4100, 8000, 8100, 0, 0, 0, 0] if has_times else ()
    files.write_nd2(tmp_path / "a.nd2", frames, loops, times_ms=times)
    assert interval(tmp_path / "a.nd2", scene=1) == expected


def test_lif_and_lsm(tmp_path):
    pixels = np.broadcast_to(FILM[:, None, None], (4, 2, 2, 40, 50))
    files.write_lif(tmp_path / "a.lif", {"a": pixels}, {"T": 7e6})
    files.write_lsm(tmp_path / "a.lsm", pixels, {}, {"a": (255, 0, 0)}, TimeIntervall=12.5)
    assert interval(tmp_path / "a.lif") == pytest.approx(7)
    assert interval(tmp_path / "a.lsm") == 12.5


def test_czi_time_stamps(tmp_path):
    czi = pytest.importorskip("pylibCZIrw.czi")
    path = tmp_path / "a.czi"
    with czi.create_czi(str(path)) as file:
        for t, plane in enumerate(FILM):
            file.write(plane, plane={"T": t})
    assert interval(path) is None
    data = bytearray(path.read_bytes())
    entry = struct.pack("<2s10xq20x8s80s", b"A1", len(data), b"CZTIMS", b"TimeStamps")
    data += struct.pack("<16sqqq8x", b"ZISRAWATTACH", 296, 296, 40) + entry.ljust(240, b"\0")
    data += struct.pack("<ii4d", 40, 4, 100, 106, 112, 118)
    struct.pack_into("<q", data, 104, len(data))
    path.write_bytes(data + struct.pack("<16sqqi252x", b"ZISRAWATTDIR", 384, 384, 1) + entry)
    assert interval(path) == 6


def write_metaseries(path, times, z_step=0):
    with tifffile.TiffWriter(path) as file:
        for number, time in enumerate(times):
            values = {"acquisition-time-local": time, "z-position": number * z_step}
            entries = "".join(f'<prop id="{k}" value="{v}"/>' for k, v in values.items())
            text = f"<MetaData><PlaneInfo>{entries}</PlaneInfo></MetaData>"
            file.write(FILM[0], description=text, software="MetaSeries", metadata=None)


def test_a_pause_is_noted_and_does_not_stretch_the_interval(tmp_path):
    times = [f"20240816 09:{minute}:00.000" for minute in (10, 11, 12, 40)]
    write_metaseries(tmp_path / "a.tif", times)
    image = open_image(tmp_path / "a.tif", axes="TYX")
    assert image.frame_interval_s == 60
    assert "unevenly" in image.notes[0]


def test_joined_stacks_go_by_their_files_times_and_not_their_planes(tmp_path):
    paths = [tmp_path / f"t{t}.tif" for t in range(3)]
    starts = "20240816 23:50", "20240817 00:00", "20240817 00:10"
    for path, start in zip(paths, starts, strict=True):
        write_metaseries(path, [f"{start}:00.250", f"{start}:01.250"], z_step=2)
    assert interval(paths, along="T") == 600
    for path in paths:
        tifffile.imwrite(path, FILM[0], datetime=True)
    assert interval(paths, along="T") is None


def test_metamorph_stack_over_midnight(tmp_path):
    path = tmp_path / "a.stk"
    planes = (0, 1, 2460000, 86_399_000, 2460000, 1, 0, 1, 2460001, 1500, 2460001, 2)
    tags = [(33628, 4, 2, (3, 0), True), (33629, 5, 6, planes, True)]
    tifffile.imwrite(path, FILM[0], metadata=None, extratags=tags)
    data = path.read_bytes()
    for code, kind, written, meant in (33628, 4, 2, 1), (33629, 5, 6, 2):  # counted in records
        data = data.replace(*(struct.pack("<HHI", code, kind, n) for n in (written, meant)))
    path.write_bytes(data + FILM[1].tobytes())
    assert interval(path) == 2.5


@pytest.mark.parametrize(("unit", "expected"), [({"unit": "minute"}, 180), ({}, None)])
def test_ome_zarr(tmp_path, unit, expected):
    root = zarr.open_group(tmp_path / "a.zarr", mode="w", zarr_format=2)
    root.create_array("0", data=FILM)
    axes = [{"name": "t", "type": "time", **unit}, {"name": "y"}, {"name": "x"}]
    dataset = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [3, 1, 1]}]}
    root.attrs["multiscales"] = [{"axes": axes, "datasets": [dataset]}]
    assert interval(tmp_path / "a.zarr") == expected


@pytest.mark.parametrize("suffix", [".tif", ".zarr"])
def test_masks_carry_the_interval_on(tmp_path, suffix):
    tifffile.imwrite(
        tmp_path / "a.tif", FILM, imagej=True, metadata={"axes": "TYX", "finterval": 9}
    )
    segapp.save_labels(tmp_path / f"mask{suffix}", FILM % 3, like=tmp_path / "a.tif")
    assert interval(tmp_path / f"mask{suffix}") == 9
