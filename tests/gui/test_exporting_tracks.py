import tifffile

from tests.io.test_track_exports import FILM, lineage, rows


def test_tracks_are_exported_in_both_formats(user, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", FILM, imagej=True, metadata={"axes": "TYX"})
    user.open(tmp_path / "a.tif", mode="objects")
    user.menu("Export tracks", tmp_path / "t")
    user.menu("Export tracks", tmp_path / "res", "Cell Tracking Challenge folder (*)")
    assert len(rows(tmp_path / "t.csv")) == 9
    assert len(lineage(tmp_path / "res")) == 3
