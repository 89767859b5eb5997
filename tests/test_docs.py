import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import segapp
from segapp.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "sample_images", tmp_path / "sample_images")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in EXAMPLE.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(text, names)
        elif kind == "toml":
            Path("example.toml").write_text(text, "utf-8")
            layers = segapp.analyze("sample_images/nuclei.tif", "example.toml")
            assert all(result.labels.any() for result in layers.values())
        else:
            for example in text.split("$ segapp ")[1:]:
                command, *shown = example.splitlines()
                assert main(shlex.split(command)) == 0
                printed = capsys.readouterr().out.replace("\\", "/")
                assert all(line in printed for line in shown), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", ["settings", "api"])
def test_a_generated_page_is_up_to_date(name):
    script = runpy.run_path(str(ROOT / f"docs/write_{name}_page.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), f"Run docs/write_{name}_page.py"


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert {*re.findall(r"^### (\w+)$", page, re.M), "__version__"} == set(segapp.__all__)


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\(([\w-]+\.md)", (ROOT / "docs/README.md").read_text("utf-8"))
    assert {*listed, "README.md"} == {page.name for page in PAGES}
