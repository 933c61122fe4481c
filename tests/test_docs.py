import re
from pathlib import Path

import pytest

import napari_handshadow

ROOT = Path(__file__).parent.parent


def test_the_api_pages_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert names["removal"].matte.min() < 0.9


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or heading in anchors_of(target), (file, heading)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_public_name_loads_and_is_on_the_api_page():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    for name in napari_handshadow.__all__:
        assert getattr(napari_handshadow, name).__name__ == name
        assert re.search(rf"\b{name}\b", page), name
