import shutil
import struct

import numpy as np
import pytest
import tifffile

from segapp import SegappError, open_image
from segapp.io.opening import files_of
from tests.io.microscope_files import (
    ome_image,
    ome_plane,
    ome_xml,
    write_lsm,
    write_micromanager,
    write_ome_set,
)

TZCYX = np.random.default_rng(0).integers(1, 4000, (2, 3, 2, 40, 50), np.uint16)
PLANES = TZCYX.reshape(-1, 40, 50)


@pytest.mark.parametrize("companion", [False, True])
def test_each_scene_of_an_ome_set_has_its_own_pixels(tmp_path, companion):
    paths = write_ome_set(tmp_path, PLANES[:3], companion=companion)
    for path in paths:
        assert files_of(path) == tuple(sorted(tmp_path.iterdir()))
        for scene in range(3):
            assert np.array_equal(open_image(path, scene).plane()[..., 0], PLANES[scene])


def test_a_film_of_one_file_per_frame_names_a_cut_off_one(tmp_path):
    body = ome_image(0, "".join(ome_plane(f"p{t}.ome.tif", t) for t in range(3)), times=3)
    paths = write_ome_set(tmp_path, PLANES[:3], body)
    assert np.array_equal(open_image(paths[0]).plane(t=1)[..., 0], PLANES[1])
    paths[1].write_bytes(paths[1].read_bytes()[:-100])
    with pytest.raises(SegappError, match=r"p1\.ome\.tif is cut off"):
        open_image(paths[0])


def test_other_files_stand_alone(tmp_path):
    (original,) = write_ome_set(tmp_path, PLANES[:1])
    shutil.copy(original, tmp_path / "copy.ome.tif")
    (tmp_path / "bad.tif").write_bytes(b"II*\0\xff")
    for name in "copy.ome.tif", "bad.tif", "absent.tif", ".":
        assert files_of(tmp_path / name) == (tmp_path / name,)


def test_ome_metadata_and_wells_belong_to_their_own_series(tmp_path):
    plate = '<Plate><Well Row="1" Column="2"><WellSample><ImageRef ID="Image:2"/></WellSample></Well></Plate>'  # noqa: E501
    images = [
        ome_image(0, "<MetadataOnly/>", step_um=9),
        ome_image(1, '<TiffData IFD="0"/>', step_um=0.5),
        ome_image(2, '<TiffData IFD="1"/>', "overview", step_um=2),
    ]
    text = ome_xml(plate + "".join(images))
    tifffile.imwrite(tmp_path / "a.ome.tif", PLANES[:2], description=text, metadata=None)
    scenes = [open_image(tmp_path / "a.ome.tif", scene) for scene in range(2)]
    assert [image.pixel_size_um["X"] for image in scenes] == [0.5, 2]
    assert scenes[0].scene_names == ("Scene 0", "B3 (overview)")


def test_an_ome_film_that_was_stopped_is_shorter(tmp_path):
    text = ome_xml(ome_image(0, '<TiffData IFD="0" PlaneCount="2"/>', times=5))
    tifffile.imwrite(tmp_path / "a.ome.tif", PLANES[:2], description=text, metadata=None)
    image = open_image(tmp_path / "a.ome.tif")
    assert image.sizes["T"] == 2
    assert "2 of 5 time points" in image.notes[0]
    assert np.array_equal(image.plane(t=1)[..., 0], PLANES[1])


@pytest.mark.parametrize("lost", [10, 100, 2000, 20_000])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_cut_off_ome_tiff_is_refused(tmp_path, lost, compression):
    path = tmp_path / "a.ome.tif"
    tifffile.imwrite(path, TZCYX, metadata={"axes": "TZCYX"}, compression=compression)
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(SegappError, match="cut off"):
        open_image(path)


def test_micromanager_positions_stopped_in_the_middle_of_a_stack(tmp_path):
    folder = tmp_path / "run [1]"
    folder.mkdir()
    summary = {"Frames": 9, "Slices": 3, "Channels": 2, "Positions": 2, "z-step_um": -2}
    for p, well in enumerate(["A1", "B2"]):
        planes = {(c, z, t, p): TZCYX[t, z, c] + p for t, z, c in np.ndindex(2, 3, 2)}
        planes[0, 0, 2, p] = PLANES[0]
        path = folder / f"run_MMStack_{well}.ome.tif"
        write_micromanager(path, planes, ChNames=["DAPI", "GFP"], **summary)
    members = tuple(sorted(folder.iterdir()))
    shutil.copy(path, folder / "run_MMStack_B2 copy.ome.tif")
    tifffile.imwrite(folder / "run_MMStack_A1.ome_masks.tif", PLANES[0])
    assert files_of(members[0]) == files_of(members[1]) == members
    image = open_image(members[0], scene=1)
    assert (image.scene_names, image.channel_names) == (("A1", "B2"), ("DAPI", "GFP"))
    assert (image.sizes["T"], image.pixel_size) == (2, (2, 0.325, 0.325))
    assert np.array_equal(image.read(1), np.moveaxis(TZCYX[1], 1, -1) + 1)
    assert "2 of 9 time points" in image.notes[0]


def test_micromanager_channel_that_skips_frames_and_no_calibration(tmp_path):
    planes = {(c, 0, t, 0): PLANES[c] for c, t in np.ndindex(2, 4) if not (c and t % 2)}
    write_micromanager(tmp_path / "a_MMStack.ome.tif", planes, step_um=0, Frames=4, Channels=2)
    image = open_image(tmp_path / "a_MMStack.ome.tif")
    assert (image.sizes["T"], image.pixel_size_um["X"]) == (4, None)
    assert not image.plane(t=3)[..., 1].any()
    assert "2 of 8 planes were never stored" in image.notes[0]


def test_lsm(tmp_path):
    channels = {"Ch1": (0, 0, 255), "Ch2": (255, 0, 0)}
    write_lsm(tmp_path / "a.lsm", TZCYX, {"Z": 2, "Y": 0.2, "X": 0.1}, channels)
    image = open_image(tmp_path / "a.lsm")
    assert (image.n_scenes, image.pixel_size) == (1, pytest.approx((2, 0.2, 0.1)))
    assert dict(zip(image.channel_names, image.channel_colours, strict=True)) == channels
    assert np.array_equal(image.read(1), np.moveaxis(TZCYX[1], 1, -1))


@pytest.mark.parametrize(
    ("description", "resolution", "unit", "size"),
    [
        ("ImageJ=1.53t\nunit=micron", 4, "none", (1, 0.25, 0.25)),
        ("ImageJ=1.53t\nunit=nm\nzunit=um", 0.01, "none", (1, 0.1, 0.1)),
        ("ImageJ=1.53t\nunit=cm", 20_000, "centimeter", (None, 0.5, 0.5)),
        ("ImageJ=1.53t\nunit=um\nspacing=3", 20_000, "centimeter", (3, 0.5, 0.5)),
        ("ImageJ=1.11a\nunit=um", 4, "none", (None, 0.25, 0.25)),
        ("ImageJ=1.53t", 1, "none", (None, None, None)),
    ],
)
def test_imagej_steps(tmp_path, description, resolution, unit, size):
    options = {"resolution": (resolution, resolution), "resolutionunit": unit, "metadata": None}
    text = f"{description}\nimages=5\nslices=5\n"
    tifffile.imwrite(tmp_path / "a.tif", PLANES[:5], description=text, **options)
    assert open_image(tmp_path / "a.tif").pixel_size == pytest.approx(size)


def test_a_fourth_sample_is_a_channel_or_has_a_note(tmp_path):
    path, last = tmp_path / "a.tif", np.moveaxis(PLANES[:4], 0, -1)
    tifffile.imwrite(path, last.astype(np.uint8), photometric="rgb", extrasamples=[0])
    assert open_image(path).sizes["C"] == 4
    tifffile.imwrite(path, PLANES[:4], photometric="rgb", planarconfig="separate")
    assert np.array_equal(open_image(path).plane(), last)
    tifffile.imwrite(path, last.astype(np.uint8), photometric="rgb")
    image = open_image(path, axes="YXC")
    assert image.is_rgb
    assert "alpha" in image.notes[0]


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        (34682, "[Scan]\r\nPixelWidth=2.5e-009\r\nPixelHeight=2.5e-009\r\n"),
        (34680, "[EScan]\r\nPixelWidth=2.5e-009\r\nPixelHeight=2.5e-009\r\n"),
        (34118, "0\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 2.5 nm\r\n"),
        (34118, "AP_PIXEL_SIZE\r\nPixel Size = 9 nm\r\nAP_WIDTH\r\nWidth = 0.125 µm\r\n"),
    ],
)
def test_electron_microscopes(tmp_path, tag, text):
    tags = [(tag, "s", 0, text.encode("latin-1"), True)]
    tifffile.imwrite(tmp_path / "a.tif", PLANES[0], metadata=None, extratags=tags)
    assert open_image(tmp_path / "a.tif").pixel_size == pytest.approx((None, 0.0025, 0.0025))


@pytest.mark.parametrize(("state", "step"), [("on", 0.65), ("off", None)])
def test_metaseries(tmp_path, state, step):
    calibration = {"state": state, "x": 0.65, "y": 0.65, "units": "um"}
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for z in 10, 13:
            values = {f"spatial-calibration-{k}": v for k, v in calibration.items()}
            values["z-position"] = z
            entries = "".join(f'<prop id="{k}" value="{v}"/>' for k, v in values.items())
            text = f"<MetaData><PlaneInfo>{entries}</PlaneInfo></MetaData>"
            file.write(PLANES[0], description=text, software="MetaSeries", metadata=None)
    assert open_image(tmp_path / "a.tif").pixel_size == (3, step, step)


def test_metamorph_stack(tmp_path):
    path = tmp_path / "a.stk"
    # Entries 3 to 6 are a flag, and offsets to the steps along X and Y and to their unit.
    end = 20_000
    entries = (3, 1, 4, end, 5, end, 6, end + 8)
    planes = (3, 2, 2460000, 1, 2460000, 1, 3, 2, 2460000, 2, 2460000, 2)
    tags = [(33628, 4, 8, entries, True), (33629, 5, 6, planes, True)]
    tifffile.imwrite(path, PLANES[0], metadata=None, extratags=tags)
    data = path.read_bytes()
    for code, kind, written, meant in (33628, 4, 8, 4), (33629, 5, 6, 2):  # counted in records
        data = data.replace(*(struct.pack("<HHI", code, kind, n) for n in (written, meant)))
    tail = struct.pack("<III", 13, 20, 3) + b"um\0"
    path.write_bytes((data + PLANES[1].tobytes()).ljust(end, b"\0") + tail)
    image = open_image(path)
    assert image.pixel_size == pytest.approx((1.5, 0.65, 0.65))
    assert np.array_equal(image.read()[..., 0], PLANES[:2])


def test_qptiff_channels(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.qptiff") as file:
        for name, colour in ("DAPI", "0,0,255"), ("CD8", "255,0,0"):
            text = f"<Description><Name>{name}</Name><Color>{colour}</Color></Description>"
            file.write(PLANES[0], description=text, software="PerkinElmer-QPI", metadata=None)
    image = open_image(tmp_path / "a.qptiff")
    assert image.channel_names == ("DAPI", "CD8")
    assert image.channel_colours == ((0, 0, 255), (255, 0, 0))
