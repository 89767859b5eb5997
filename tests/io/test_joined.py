import numpy as np
import pytest
import tifffile

import segapp
from tests.pictures import discs

PIXELS = np.arange(3 * 4 * 5 * 6, dtype=np.uint16).reshape(3, 4, 5, 6)


def written(folder, arrays, **options):
    paths = [folder / f"{number}.tif" for number in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        tifffile.imwrite(path, array, **options)
    return paths


def test_files_join_along_any_axis(tmp_path):
    options = {"imagej": True, "resolution": (2, 2), "metadata": {"axes": "ZYX", "unit": "um"}}
    paths = written(tmp_path, PIXELS, **options)
    channels, film = segapp.open_image(paths), segapp.open_image(paths, along="T")
    assert np.array_equal(channels.read(z=slice(1, 3)), np.moveaxis(PIXELS, 0, -1)[1:3])
    assert np.array_equal(film.read(2, x=slice(2, 4))[..., 0], PIXELS[2, ..., 2:4])
    assert (channels.pixel_size_um["X"], channels.is_rgb) == (0.5, False)
    with pytest.raises(segapp.SegappError, match="4 steps along Z of its own"):
        segapp.open_image(paths, along="Z")
    stack = segapp.open_image(written(tmp_path, PIXELS[0]), along="Z")
    assert np.array_equal(stack.read()[..., 0], PIXELS[0])


def test_a_later_frame_is_opened_only_when_it_is_read(tmp_path):
    paths = written(tmp_path, [PIXELS[0, 0], PIXELS[0, 1, :3], PIXELS[0, 2].astype(float)])
    film = segapp.open_image(paths, along="T")
    assert np.array_equal(film.plane(0)[..., 0], PIXELS[0, 0])
    with pytest.raises(segapp.SegappError, match=r"1\.tif does not fit .* Y = 3, not Y = 5"):
        film.plane(1)
    with pytest.raises(segapp.SegappError, match=r"2\.tif does not fit .*float64"):
        film.plane(2)


def test_no_member_is_overwritten(tmp_path):
    paths = written(tmp_path, [discs()[0]] * 2)
    with pytest.raises(segapp.SegappError, match="overwrite the input"):
        segapp.save_labels(paths[1], segapp.segment(paths, mode="objects"))


def test_a_gate_knows_the_names_given_to_red_green_and_blue():
    recipe = {"mode": "objects", "gates": {"on": {"column": "GFP_mean", "above": 0}}}
    colour = np.dstack([discs()[0]] * 3)
    assert segapp.analyze(colour, recipe, channel_names=["RFP", "GFP", "DAPI"]).summary()[
        "on_count"
    ]


def test_a_tinted_picture_is_one_channel(tmp_path):
    grey = discs()[0]
    paths = written(tmp_path, [grey[..., None] * np.uint8(tint) for tint in ([0, 0, 1], [0, 1, 0])])
    assert np.array_equal(segapp.open_image(paths).plane(), np.dstack([grey, grey]))


def test_names_come_from_the_keyword_or_else_the_recipe(tmp_path):
    grey = discs()[0]
    paths = written(tmp_path, [np.zeros_like(grey), grey])
    recipe = {"channel_names": ["GFP", "DAPI"], "mode": "objects", "channels": ["DAPI"]}
    assert len(segapp.analyze(paths, recipe).measure()["GFP_mean"]) == 5
    swapped = segapp.analyze(paths[::-1], recipe, channel_names=["DAPI", "RFP"])
    assert len(swapped.measure()["RFP_mean"]) == 5
    for names, cause in (["a"], "number is 1"), (["a", "A"], "Two"), (["1", "b"], "bare number"):
        with pytest.raises(segapp.SegappError, match=cause):
            segapp.open_image(paths, channel_names=names)


def test_names_in_another_order_than_the_files_are_pointed_out(tmp_path):
    metadata = {"axes": "CYX", "Channel": {"Name": ["GFP", "DAPI"]}}
    tifffile.imwrite(path := tmp_path / "a.ome.tif", PIXELS[0, :2], metadata=metadata)
    assert segapp.open_image(path, channel_names=["", "DNA"]).channel_names == ("GFP", "DNA")
    assert "Check the order" in segapp.open_image(path, channel_names=["DAPI", "GFP"]).notes[0]


@pytest.mark.parametrize("axes", ["TYX", "CYX"])
def test_axes_that_would_take_the_rows_for_the_files_are_refused(tmp_path, axes):
    paths = written(tmp_path, PIXELS[0])
    with pytest.raises(segapp.SegappError, match=r"joined as YXC.*along='T'"):
        segapp.segment_series(paths, axes=axes)
    assert segapp.open_image(paths, axes="YXT").sizes["T"] == 4
