from pathlib import Path

import pytest

from segapp.batch.conditions import Subject, conditions_of
from segapp.core.arrangement import Arrangement
from segapp.core.errors import FileError
from segapp.core.source import Source

NAMES = "x_A01.tif", "x_B02.tif"
BY_WELL = [
    {"well": "A01", "drug": "DMSO", "dose µM": "0"},
    {"well": "B02", "drug": "Taxol, new", "dose µM": "0.5"},
]
PLAIN = 'well,drug,dose µM\nA01,DMSO,0\nB02,"Taxol, new",0.5\n'


@pytest.fixture
def read(tmp_path):
    def conditions(text, names=NAMES, pattern="", tell=pytest.fail, scene=""):
        sheet = tmp_path / "sheet.csv"
        sheet.write_bytes(text if isinstance(text, bytes) else text.encode())
        subjects = [Subject(Source(Path("/data", name), title=name), scene) for name in names]
        return conditions_of(subjects, Arrangement(pattern=pattern, sheet=sheet), tell)

    return conditions


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode("cp1252"),
        "well\tdrug\tdose µM\r\nA1\tDMSO\t0\r\nB2\tTaxol, new\t0,5\r\n".encode("utf-16"),
        "sep=;\r\nWell ID ; drug;dose µM;;\r\n a1;DMSO ;0;;\r\n;;\r\nB 2;Taxol, new;0,5\r\n;;\r\n",
        "Plate 3, May;;;\n\n;Well;drug;dose µM\n;A1;DMSO;0\n;B2;Taxol, new;0,5\n;H12;other;1",
        '"","well","drug","dose µM"\n"1","A01","DMSO",0\n"2", "B02" , "Taxol, new" ,"0,5"\n',
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == BY_WELL


@pytest.mark.parametrize(
    "cell", ["x_A01.tif", "X_a01", "data/x_A01.TIF", r"D:\lab\x_A01.tif", "./x_A01.tiff"]
)
@pytest.mark.parametrize("heading", ["File name", "picture"])
def test_a_file_is_known_with_or_without_suffix_and_folder(read, cell, heading):
    assert read(f"drug,{heading}\nDMSO,{cell}\nTaxol,x_B02\n") == [
        {"drug": "DMSO"},
        {"drug": "Taxol"},
    ]


def test_folders_fields_and_scenes_tell_images_apart(read):
    twins, drugs = ("p1/A01.tif", "p2/A01.tif"), ["a", "b"]
    by_file = read("file,drug\nC:/e/p2/A01,b\np1/A01.tif,a", twins)
    by_fields = read("Plate,row,column,drug\nP1,A,1,a\np2,1,1,b", twins, "{plate}/{well}")
    assert [own["drug"] for own in by_file] == [own["drug"] for own in by_fields] == drugs
    assert read(PLAIN, ["plate.zarr"], scene="B/2/0") == BY_WELL[1:]
    with pytest.raises(FileError, match="line 2, fits both"):
        read("file,drug\nA01.tif,a", twins)


@pytest.mark.parametrize("cell", ["-1 250,25", "−1.250,25", "-1,250.25", "-1'250.25"])
def test_a_number_is_written_in_one_way(read, cell):
    assert read(f"well;dose\nA1;{cell}", NAMES[:1])[0]["dose"] == "-1250.25"


def test_an_image_without_a_row_is_named(read):
    told = []
    assert read("well,drug\nA1,DMSO", tell=told.append)[1] == {"well": "B02", "drug": ""}
    assert told == ["sheet.csv has no row for x_B02.tif, so those cells are empty."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("well,drug\nA1,a\nB2,b\nA01,c", "lines 2 and 4 are both for A01"),
        ("file,well\nx_A01,A2\nx_B02,B2", "'well' is 'A02' for x_A01.tif"),
        ("well,drug,Drug\nA1,a,b", "two columns called 'drug'"),
        ("well,dose\nA1,0,5", "line 2: '5' stands in a column without a heading"),
        ("well\tcells\nA1\t1,000", "'1,000' under 'cells' may be"),
        ("well;cells\nA1;1.000\nB2;0,5", "'1.000' under 'cells' may be"),
        ("well,drug\nA1-A6,a", "'A1-A6' is no well"),
        ("well,drug\nC3,a", "No row of"),
        ("mouse,drug\n7,a", "No column of"),
        ('well,drug\nA1,"a\nB2,b\n', "quote left open"),
        ("", "no sample sheet"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_an_unclear_sheet_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(FileError, match=cause):
        read(text, pattern="*_{well}")
