import re
import shutil

import pytest

from core import read_table
from core.data import sample
from core.locations import ROOT
from tests.conftest import FIXTURES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample.TABLE, "districts.csv")
    shutil.copy(sample.BOUNDARIES, "districts.zip")
    shutil.copy(FIXTURES / "version_1.gizi", "analysis.gizi")
    table = read_table(sample.TABLE).data.rename(columns={"Area": "village"})
    table.to_excel("districts.xlsx", sheet_name="2024", index=False)
    names = {}
    for example in examples(page):
        exec(example, names)
    assert set(names) > {"__builtins__"}


def test_every_link_leads_somewhere_and_every_page_is_in_the_readme():
    targets = {
        (page, (page.parent / target).resolve())
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [pair for pair in targets if not pair[1].exists()] == []
    assert {target for page, target in targets if page == PAGES[0]} >= set(PAGES[1:])
