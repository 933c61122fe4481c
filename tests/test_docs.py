import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_api_pages_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert names["removal"].matte.min() < 0.9


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
