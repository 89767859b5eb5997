"""Our reader of CZI, held to Zeiss's own library."""

import struct
import sys

import imagecodecs
import numpy as np
import pytest

from segapp import SegappError, open_image

czi = pytest.importorskip("pylibCZIrw.czi")
ZSTD = "zstd0:", "zstd1:", "zstd1:PreProcess=HiLoByteUnpack"


def noise(shape, dtype):
    return np.random.default_rng(0).integers(1, 60_000, shape).astype(dtype)


def zeiss_reads(path):
    with czi.open_czi(str(path)) as file:
        return file.read()[..., ::-1]


def write_blocks(path, *blocks, compression=0):
    """Zeiss's library writes neither pyramids nor JPEG XR. A block is pixels, Y, X and shrink."""
    body, entries = bytearray(544), b""
    for number, (pixels, y, x, shrink) in enumerate(blocks):
        rows, columns, samples = pixels.shape
        kind = (pixels.itemsize - 1) + (3 if samples == 3 else 0)
        entry = struct.pack("<2siqii6xi", b"DV", kind, len(body), 0, compression, 4)
        for axis in (
            (b"X", x, columns * shrink, columns),
            (b"Y", y, rows * shrink, rows),
            (b"C", 0, 1, 1),
            (b"M", number, 1, 1),
        ):
            entry += struct.pack("<4sii4xi", *axis)
        data = pixels[..., ::-1].tobytes()
        if compression == 4:
            data = imagecodecs.jpegxr_encode(pixels.squeeze(), level=1.0)
            data = data.replace(b"\x76\x8d\xc9\x0d", b"\x76\x8d\xc9\x0c")  # ZEN says BGR, not RGB
        head = (struct.pack("<iiq", 0, 0, len(data)) + entry).ljust(256, b"\0")
        body += segment(b"ZISRAWSUBBLOCK", head + data)
        entries += entry
    body[:544] = segment(b"ZISRAWFILE", struct.pack("<i48xq452x", 1, len(body)))
    directory = struct.pack("<i124x", len(blocks)) + entries
    path.write_bytes(body + segment(b"ZISRAWDIRECTORY", directory))
    return path


def segment(kind, contents):
    return struct.pack("<16sqq", kind, len(contents), len(contents)) + contents


@pytest.mark.parametrize("compression", ["uncompressed:", *ZSTD])
@pytest.mark.parametrize(("dtype", "samples"), [("u1", 1), ("u2", 1), ("u2", 3), ("f4", 1)])
def test_an_overlapping_mosaic_with_a_gap(tmp_path, compression, dtype, samples):
    for name, options in ("a.czi", compression), ("plain.czi", None):
        with czi.create_czi(str(tmp_path / name), compression_options=options) as file:
            places = (-20, 5), (15, 9), (-9, 30)
            for tile, place in zip(noise((3, 31, 42, samples), dtype), places, strict=True):
                file.write(tile, location=place)
    image, expected = open_image(tmp_path / "a.czi"), zeiss_reads(tmp_path / "plain.czi")
    assert np.array_equal(image.plane(), expected)
    assert np.array_equal(image.plane(y=slice(7, 40), x=slice(30, 51)), expected[7:40, 30:51])


@pytest.mark.parametrize(("dtype", "samples"), [("u1", 1), ("u2", 1), ("u1", 3), ("u2", 3)])
def test_jpeg_xr(tmp_path, dtype, samples):
    pixels = noise((40, 50, samples), dtype)
    path = write_blocks(tmp_path / "a.czi", (pixels, 0, 0, 1), compression=4)
    assert np.array_equal(open_image(path).plane(), pixels)
    if sys.platform != "win32":  # Zeiss's decoder crashes under Wine
        assert np.array_equal(zeiss_reads(path), pixels)


@pytest.mark.parametrize("shrinks", [(), (2,), (2, 4, 8), (3, 9)])
def test_a_coarse_level_comes_from_the_pyramid(tmp_path, shrinks):
    layers = {s: noise((2304 // s + (s > 1), 2304 // s, 1), "u1") for s in (1, *shrinks)}
    path = write_blocks(tmp_path / "a.czi", *((p, -9, 5, s) for s, p in layers.items()))
    assert np.array_equal(open_image(path).plane(), layers[1])
    best = max(shrink for shrink in layers if shrink <= 4)
    places = np.arange(576) * 4 // best
    assert np.array_equal(open_image(path, level=1).plane(), layers[best][places][:, places])


@pytest.mark.parametrize("share", [0.01, 0.4, 0.99])
def test_a_cut_off_file_is_named(tmp_path, share):
    path = write_blocks(tmp_path / "a.czi", (noise((40, 50, 1), "u1"), 0, 0, 1))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(SegappError, match=r"a\.czi.*cut off"):
        open_image(path).read()


def test_an_unknown_compression_says_what_to_do(tmp_path):
    path = write_blocks(tmp_path / "a.czi", (noise((4, 5, 1), "u1"), 0, 0, 1), compression=104)
    with pytest.raises(SegappError, match="Export it from ZEN"):
        open_image(path)
