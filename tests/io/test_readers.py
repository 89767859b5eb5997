import struct
import subprocess
import sys
import zlib

import imagecodecs
import mrcfile
import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image as Picture

from segapp import SegappError, open_image

RNG = np.random.default_rng(0)
PLANE = RNG.integers(0, 255, (40, 50), np.uint8)
RGB = RNG.integers(0, 255, (40, 50, 3), np.uint8)
TZCYX = RNG.integers(0, 4000, (2, 3, 2, 40, 50), np.uint16)


def assert_holds_tzcyx(image):
    assert image.sizes == {"T": 2, "C": 2, "Z": 3, "Y": 40, "X": 50}
    assert np.array_equal(image.read(1), np.moveaxis(TZCYX[1], 1, -1))
    region = image.plane(t=1, z=2, y=slice(5, 30), x=slice(17, None))
    assert np.array_equal(region, np.moveaxis(TZCYX[1, 2, :, 5:30, 17:], 0, -1))


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"ome": True, "compression": "zstd", "tile": (16, 16)},
        {"byteorder": ">"},
        {"bigtiff": True, "compression": "lzw"},
    ],
)
def test_tiff_dialects(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", TZCYX, metadata={"axes": "TZCYX"}, **options)
    assert_holds_tzcyx(open_image(tmp_path / "a.tif"))


@pytest.mark.parametrize(
    ("unit", "size"),
    [("micron", 0.25), ("um", 0.25), ("\\u00B5m", 0.25), ("nm", 0.00025), ("", None)],
)
def test_imagej_units_cover_z_too(tmp_path, unit, size):
    metadata = {"axes": "TZCYX", "unit": unit, "spacing": 0.25}
    tifffile.imwrite(tmp_path / "a.tif", TZCYX, imagej=True, resolution=(4, 4), metadata=metadata)
    assert open_image(tmp_path / "a.tif").pixel_size == pytest.approx((size,) * 3)


@pytest.mark.parametrize(
    ("resolution", "unit", "size"),
    [(72, "inch", None), (600, "inch", None), (20_000, "centimeter", 0.5)],
)
def test_print_resolution_is_no_calibration(tmp_path, resolution, unit, size):
    tifffile.imwrite(tmp_path / "a.tif", PLANE, resolution=(resolution,) * 2, resolutionunit=unit)
    assert open_image(tmp_path / "a.tif").pixel_size_um["X"] == size


def test_unnamed_pages_are_assumed_z_until_told(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", TZCYX[0, :, 0], photometric="minisblack", metadata=None)
    image = open_image(tmp_path / "a.tif")
    assert (image.sizes["Z"], image.is_rgb) == (3, False)
    assert "taken as Z" in image.notes[0]
    told = open_image(tmp_path / "a.tif", axes="tyx", pixel_size_um=0.3)
    assert (told.sizes["T"], told.notes, told.pixel_size_um["Y"]) == (3, (), 0.3)


def test_ome_series_pyramids_names_and_colours(tmp_path):
    channels = {"Name": ["DAPI", "GFP"], "Color": [65535, 16711935]}
    metadata = {"axes": "CYX", "Channel": channels, "PhysicalSizeX": 80, "PhysicalSizeXUnit": "nm"}
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        for scene in TZCYX[0]:
            file.write(scene, metadata=metadata, subifds=1, tile=(16, 16))
            file.write(scene[:, ::2, ::2], subfiletype=1, tile=(16, 16))
    image = open_image(tmp_path / "a.ome.tif", scene=2)
    assert (image.n_scenes, image.level_shapes) == (3, [(40, 50), (20, 25)])
    assert image.channel_names == ("DAPI", "GFP")
    assert image.channel_colours == ((0, 0, 255), (0, 255, 0))
    assert image.pixel_size_um["X"] == pytest.approx(0.08)
    assert np.array_equal(image.plane()[..., 1], TZCYX[0, 2, 1])
    assert np.array_equal(image.plane(level=1, y=slice(3, 9))[..., 1], TZCYX[0, 2, 1, 6:18:2, ::2])
    with pytest.raises(SegappError, match="no scene 3"):
        open_image(tmp_path / "a.ome.tif", scene=3)


def test_ome_set_opens_from_any_file_and_names_a_missing_one(tmp_path):
    root = '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}">{}</OME>'  # noqa: E501
    planes = "".join(
        f'<TiffData FirstZ="{z}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="z{z}.ome.tif">urn:uuid:{z}</UUID></TiffData>'
        for z in range(3)
    )
    full = (
        '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" SizeX="50" '
        f'SizeY="40" SizeZ="3" SizeC="1" SizeT="1">{planes}</Pixels></Image>'
    )
    pointer = '<BinaryOnly MetadataFile="z0.ome.tif" UUID="urn:uuid:0"/>'
    for z in range(3):
        text = root.format(z, pointer if z else full)
        tifffile.imwrite(tmp_path / f"z{z}.ome.tif", RGB[..., z], description=text, metadata=None)
    assert np.array_equal(
        open_image(tmp_path / "z2.ome.tif").read()[..., 0], np.moveaxis(RGB, 2, 0)
    )
    (tmp_path / "z1.ome.tif").unlink()
    with pytest.raises(SegappError, match=r"z1\.ome\.tif is missing"):
        open_image(tmp_path / "z0.ome.tif")


def test_slide_thumbnail_and_label_are_no_scenes(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.svs") as file:
        options = {"metadata": None, "photometric": "rgb"}
        file.write(RGB, tile=(16, 16), description="Aperio Image Library\nx|MPP = 0.499", **options)
        file.write(RGB[::4, ::4], description="Aperio Image Library\nthumb", **options)
        file.write(RGB[:9, :9], description="Aperio Image Library\nlabel", subfiletype=1, **options)
    image = open_image(tmp_path / "a.svs")
    assert (image.n_scenes, image.pixel_size_um["X"], image.is_rgb) == (1, 0.499, True)


def test_a_palette_is_colour_except_in_imagej(tmp_path):
    table = RNG.integers(0, 255, (3, 256), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", PLANE, colormap=table * 257)
    tifffile.imwrite(tmp_path / "b.tif", PLANE, colormap=table * 257, imagej=True)
    assert np.array_equal(open_image(tmp_path / "a.tif").plane(), table.T[PLANE])
    assert np.array_equal(open_image(tmp_path / "b.tif").plane()[..., 0], PLANE)


def test_min_is_white_and_cmyk_read_as_displayed(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", PLANE > 99, photometric="miniswhite")
    assert np.array_equal(open_image(tmp_path / "a.tif").plane()[..., 0], PLANE <= 99)
    Picture.fromarray(RGB).convert("CMYK").save(tmp_path / "b.tif")
    assert np.array_equal(open_image(tmp_path / "b.tif").plane(), RGB)


@pytest.mark.parametrize("name", ["a.png", "a.BMP", "a.tif"])
def test_alpha_is_dropped(tmp_path, name):
    Picture.fromarray(np.dstack([RGB, PLANE])).save(tmp_path / name)
    assert np.array_equal(open_image(tmp_path / name).plane(), RGB)


def test_sixteen_bit_colour_png_keeps_its_depth(tmp_path):
    deep = RGB.astype(np.uint16) * 251
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(deep))
    assert np.array_equal(open_image(tmp_path / "a.png").plane(), deep)


def test_jpeg_is_turned_as_its_exif_says(tmp_path):
    exif = Picture.Exif()
    exif[0x0112] = 6
    Picture.fromarray(PLANE).save(tmp_path / "a.jpg", exif=exif, quality=100)
    plane = open_image(tmp_path / "a.jpg").plane()[..., 0]
    np.testing.assert_allclose(plane.astype(int), np.rot90(PLANE, -1), atol=3)


def test_mrc_is_calibrated_in_angstrom(tmp_path):
    mrcfile.write(tmp_path / "a.mrc", TZCYX[0, :, 0], voxel_size=(2, 3, 5))
    image = open_image(tmp_path / "a.mrc")
    assert image.pixel_size == pytest.approx((5e-4, 3e-4, 2e-4))
    assert np.array_equal(image.plane(z=1)[..., 0], TZCYX[0, 1, 0])


@pytest.mark.parametrize("version", [2, 3])
def test_ome_zarr(tmp_path, version):
    axes = [{"name": a} | ({"unit": "nanometer"} if a in "yx" else {}) for a in "tzcyx"]
    scale = [{"type": "scale", "scale": [1, 1, 1, 500, 500]}]
    pyramid = {"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": scale}]}
    metadata = {"multiscales": [pyramid], "omero": {"channels": [{"label": "a"}, {"label": "b"}]}}
    attributes = metadata if version == 2 else {"ome": metadata}
    root = zarr.create_group(tmp_path / "a.zarr", zarr_format=version, attributes=attributes)
    root.create_array("0", data=TZCYX)
    image = open_image(tmp_path / "a.zarr")
    assert_holds_tzcyx(image)
    assert (image.pixel_size, image.channel_names) == ((None, 0.5, 0.5), ("a", "b"))


def test_czi_scenes_colour_and_calibration(tmp_path):
    czi = pytest.importorskip("pylibCZIrw.czi")
    with czi.create_czi(str(tmp_path / "µ 細.czi")) as file:
        file.write(np.ascontiguousarray(RGB[..., ::-1]), location=(-70, 9), scene=0)
        file.write(np.ascontiguousarray(RGB[::-1, :, ::-1]), location=(-70, 9), scene=1)
        file.write_metadata(scale_x=2e-7, scale_y=2e-7)
    image = open_image(tmp_path / "µ 細.czi", scene=1)
    assert (image.n_scenes, image.is_rgb) == (2, True)
    assert image.pixel_size_um["X"] == pytest.approx(0.2)
    assert np.array_equal(image.plane(x=slice(4, 20)), RGB[::-1, 4:20])


@pytest.mark.parametrize("share", [0.002, 0.4, 0.9])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.tif", lambda path: tifffile.imwrite(path, TZCYX, imagej=True)),
        (
            "a.tif",
            lambda path: tifffile.imwrite(
                path, TZCYX[0, :, 0], photometric="minisblack", compression="zlib", metadata=None
            ),
        ),
        ("a.tif", lambda path: tifffile.imwrite(path, RGB, compression="jpeg")),
        ("a.png", lambda path: Picture.fromarray(RGB).save(path)),
        ("a.jpg", lambda path: Picture.fromarray(RGB).save(path)),
        ("a.mrc", lambda path: mrcfile.write(path, TZCYX[0, 0])),
    ],
)
def test_a_cut_off_file_is_named(tmp_path, name, write, share):
    path = tmp_path / name
    write(path)
    path.write_bytes(path.read_bytes()[: max(8, int(share * path.stat().st_size))])
    with pytest.raises(SegappError, match=f"{name}.*cut off"):
        open_image(path).read()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tif", b"", "empty"),
        ("a.nd2", b"some notes", "not an image"),
        ("a.txt", b"some notes", "not an image"),
        ("a.tif", b"\x89PNG\r\n", "holds a PNG"),
        ("a.lif", b"\x70\0\0\0\x01", "cut off"),
        ("a.nd2", b"\xda\xce\xbe\x0a\x01", "cut off"),
        ("a.tif", None, "no such file"),
    ],
)
def test_other_bad_files_are_explained(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SegappError, match=f"{name}.*{cause}"):
        open_image(tmp_path / name)


def test_a_header_past_the_limit_is_refused(tmp_path):
    png = bytearray(imagecodecs.png_encode(PLANE))
    png[16:24] = struct.pack(">II", 90_000, 90_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(SegappError, match="limit"):
        open_image(tmp_path / "a.png")
    tifffile.imwrite(tmp_path / "a.tif", PLANE, compression="zlib", metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(2**31, dtype=4)
    with pytest.raises(SegappError, match="limits"):
        open_image(tmp_path / "a.tif")


def test_only_the_reader_in_use_is_imported(disc_file):
    script = "import segapp, sys; segapp.open_image(sys.argv[1]).plane(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, disc_file], text=True).split()
    assert "tifffile" in modules
    assert not {"nd2", "liffile", "mrcfile", "zarr", "pylibCZIrw", "numba", "PySide6"} & set(
        modules
    )
