"""The report, the workbook and the zip, reopened with readers that did not write them."""

import io
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.analysis import tables
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.household import analyse_households
from core.analysis.project import Project
from core.analysis.settings import Settings
from core.analysis.steps import analyse
from core.analysis.table import Table
from core.data.dataset import Dataset, Roles
from core.data.household_roles import propose_choices
from core.data.households import HouseholdTable, load_families
from core.errors import InputError, Stopped
from core.export import bundle, workbook
from core.export.contents import Contents
from core.export.figures import chart_files
from core.export.files import File, write_files
from core.export.report_document import Document
from core.figures.models import effect_chart
from core.monitor import Monitor

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
ODD = ["=1+1", "<b>", r"$\x$", "*a*", "<r>&</r>", "bell\x07ring"]
SHOWN = [*ODD[:-1], "bell ring"]
QUICK = Settings(most_clusters=2, replicates=3, resamples=20)


def areas(rows, predictors=("<b>", r"$\x$", "bell\x07ring")):
    """Only `<b>` matters: the response falls by 2 for each unit. The odd names are the highest."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 10, (rows, 3)), columns=["<b>", r"$\x$", "bell\x07ring"])
    table["=1+1"] = 40 - 2 * table["<b>"] + rng.normal(size=rows)
    table = table.sort_values("=1+1", ascending=False, ignore_index=True)
    table["name"] = [*ODD, *(f"Area {k}" for k in range(rows - len(ODD)))]
    table["code"] = 7400000 + np.arange(rows)
    roles = Roles("code", "name", ("=1+1",), predictors)
    return Dataset(table, roles, None, np.full(rows, -1), "*a*.csv")


@pytest.fixture(scope="module")
def contents():
    analysis = replace(analyse(areas(120), QUICK), given_names=("=1+1", "<b>\x07"))
    return Contents(Project(areas=analysis))


@pytest.fixture(scope="module")
def families():
    table = HouseholdTable(load_families().data[::12].reset_index(drop=True), "a.csv")
    return table, analyse_households(table, propose_choices(table))


def text_of(element):
    return "".join(piece.text or "" for piece in element.iter(f"{WORD}t"))


def report_of(contents):
    """Its paragraphs, the rows of all its tables, and its header."""
    archive = zipfile.ZipFile(io.BytesIO(bundle.report_file(contents).make()))
    body, header = (
        ElementTree.parse(archive.open(f"word/{n}.xml")) for n in ("document", "header1")
    )
    rows = [list(map(text_of, row.iter(f"{WORD}tc"))) for row in body.iter(f"{WORD}tr")]
    return list(map(text_of, body.iter(f"{WORD}p"))), rows, text_of(header)


def workbook_of(contents):
    return openpyxl.load_workbook(io.BytesIO(bundle.workbook_file(contents).make()))


def frame_of(book, title):
    (sheet,) = (sheet for sheet in book if sheet["A1"].value == title)
    header, *rows = sheet.iter_rows(min_row=4, values_only=True)
    return pd.DataFrame(rows, columns=header).iloc[:, : len(list(filter(None, header)))]


def test_the_workbook_has_every_number_of_every_table(contents):
    book = workbook_of(contents)
    for table in contents.areas.tables.values():
        found = frame_of(book, table.title)
        assert found.shape == table.frame.shape
        for position, (_, column) in enumerate(table.frame.items()):
            if column.dtype.kind == "f":
                np.testing.assert_allclose(found.iloc[:, position].astype(float), column)
    assert all(sheet.freeze_panes == "A5" for sheet in book.worksheets[1:])
    assert str(contents.project.areas.verdict) in [cell.value for cell in book["Contents"]["A"]]


def test_names_and_codes_stay_text_in_the_workbook(contents):
    book = workbook_of(contents)
    data = frame_of(book, "The table as analysed")
    assert list(data["name"][:6]) == SHOWN
    assert data["code"][0] == frame_of(book, "Priority list")["Key"].min() == "7400000"
    assert list(frame_of(book, "The groups")["Group"]) == ["=1+1", "<b> "]
    assert not any(c.data_type == "f" for sheet in book for row in sheet.iter_rows() for c in row)


def test_a_table_too_long_for_a_sheet_runs_on(contents, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 100)
    book = workbook_of(contents)
    pieces = [frame_of(book, f"The table as analysed{end}") for end in ("", " (continued)")]
    assert list(pd.concat(pieces)["code"]) == [str(7400000 + k) for k in range(120)]


def test_the_report_tells_the_planted_effect_and_the_pages_numbers(contents):
    analysis = contents.project.areas
    paragraphs, rows, header = report_of(contents)
    (sentence,) = (text for text in paragraphs if text.startswith("Where <b> is"))
    words = sentence.replace(",", "").split()
    assert "=1+1 is lower by" in sentence
    assert float(words[11]) == pytest.approx(2 * (float(words[3]) - float(words[6])), rel=0.1)
    assert paragraphs.index(sentence) < paragraphs.index("Priority areas and maps")
    assert str(analysis.verdict) in paragraphs
    assert set(SHOWN) <= {row[1] for row in rows}
    mse = tables.fit_table(analysis).frame["MSE"][0]
    assert ["All areas", "=1+1", "120", f"{mse:.2f}"] in [row[:4] for row in rows]
    assert header == ""


def test_an_interval_that_excludes_zero_is_not_rounded_to_zero():
    document = Document("", "", "")
    document.table(Table("", "", pd.DataFrame({"90% to": [-0.002, 1.79, 5.11]})))
    archive = zipfile.ZipFile(io.BytesIO(document.content()))
    body = ElementTree.fromstring(archive.read("word/document.xml"))
    assert list(map(text_of, body.iter(f"{WORD}tc"))) == ["90% to", "-0.002", "1.79", "5.11"]


def test_no_association_is_told_without_its_interval(contents):
    analysis = replace(contents.project.areas, uncertainty=None)
    paragraphs = report_of(Contents(Project(areas=analysis)))[0]
    assert not any(text.startswith("Where <b> is") for text in paragraphs)


@pytest.mark.parametrize("rows", [12, 83_000])
def test_a_table_without_predictors_or_boundaries_gets_a_short_report(rows):
    dataset = areas(rows, ())
    analysis = AreaAnalysis(dataset, QUICK, fit_areas(dataset, QUICK))
    paragraphs, lines, _ = report_of(Contents(Project(areas=analysis)))
    assert analysis.fit.refusal in paragraphs
    assert ["1", "=1+1", "High; =1+1 among the highest"] in [
        [*line[:2], line[-1]] for line in lines
    ]
    assert len(lines) < 60


def test_a_chart_with_odd_names_is_sound_in_every_format(contents):
    png, svg, pdf = (f.make() for f in chart_files(effect_chart(contents.project.areas, "=1+1")))
    assert png.startswith(b"\x89PNG") and pdf.startswith(b"%PDF")
    assert ElementTree.fromstring(svg).tag.endswith("svg")


def test_a_household_report_is_labelled_and_has_the_odds_ratios(families):
    contents = Contents(Project(households=families[1]))
    paragraphs, rows, header = report_of(contents)
    at_risk = (families[0].data["At risk of stunting"] == "Yes").sum()
    assert any(text.startswith(f"{at_risk:,} of ") for text in paragraphs)
    assert any(f"{families[1].study.odds_ratios['odds ratio'].iloc[0]:.2f}" in row for row in rows)
    assert "SYNTHETIC" in header
    assert all("SYNTHETIC" in sheet["A2"].value for sheet in workbook_of(contents))


def test_household_rows_are_exported_only_on_request(families):
    table, analysis = families
    for file in bundle.project_files(Project(households=analysis)):
        if file.name.endswith((".csv", ".txt")):
            assert b"SYNTHETIC-0" not in file.make()
    files = bundle.project_files(Project(households=analysis, household_rows=table))
    (rows,) = (file for file in files if file.path == "tables/synthetic_household_rows.csv")
    assert len(pd.read_csv(io.BytesIO(rows.make()))) == len(table.data)


def test_the_zip_and_the_folder_hold_the_same_distinct_files(contents, tmp_path):
    files = [file.made() for file in bundle.project_files(contents.project)]
    archive = zipfile.ZipFile(io.BytesIO(bundle.archive(contents, files).make()))
    written = write_files(files, tmp_path)
    assert len({str(path).casefold() for path in written}) == len(archive.namelist())
    assert all((tmp_path / name).read_bytes() == archive.read(name) for name in archive.namelist())
    priority = pd.read_csv(archive.open("tables/priority_list.csv"))
    assert "'=1+1" in set(priority["Area"])


def test_writing_can_be_stopped_and_names_a_folder_that_it_cannot_use(tmp_path):
    files = [File("a.txt", lambda: b"a", folder="tables")]
    with pytest.raises(Stopped):
        write_files(files, tmp_path, Monitor(cancel=lambda: True))
    (tmp_path / "tables").write_text("a file in the way")
    with pytest.raises(InputError, match="cannot be written"):
        write_files(files, tmp_path)
