import datetime
import io
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import opendocument, table, text

from core.data import workbooks
from core.data.categories import ORDINAL
from core.data.household_roles import propose_predictor
from core.data.households import HouseholdTable
from core.data.reading import Question
from core.data.tables import TableOptions, read_table
from core.errors import InputError

ROWS = [["area", "rate"], ["Wolio", 1.033], ["Muna", 2.125]]


class Percent(float):
    """A proportion in a cell that is formatted as a percentage."""


def saved(save):
    file = io.BytesIO()
    save(file)
    return file


def xlsx(rows, merged=(), **more_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for r, row in enumerate(rows, 1):
        for c, value in enumerate(row, 1):
            if isinstance(value, Percent):
                book.active.cell(r, c).number_format = "0.0%"
    for top, left, bottom, right in merged:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    for name, others in more_sheets.items():
        sheet = book.create_sheet(name)
        for row in others:
            sheet.append(row)
    return saved(book.save)


def xls(rows, merged=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet", cell_overwrite_ok=True)
    for top, left, bottom, right in merged:
        sheet.merge(top, bottom, left, right)
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            form = "0.0%" if isinstance(value, Percent) else "General"
            sheet.write(r, c, value, xlwt.easyxf(num_format_str=form))
    return saved(book.save)


def ods(rows, merged=(), repeated=1):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet")
    spans = {
        (top, left): {"numberrowsspanned": end - top + 1, "numbercolumnsspanned": right - left + 1}
        for top, left, end, right in merged
    }
    for r, row in enumerate(rows):
        line = table.TableRow(numberrowsrepeated=repeated)
        for c, value in enumerate(row or [None]):
            cell = table.TableCell(**spans.get((r, c), {}))
            if isinstance(value, str):
                cell.setAttribute("valuetype", "string")
                cell.addElement(text.P(text=value))
            elif value is not None:
                cell.setAttribute("valuetype", "percentage" if type(value) is Percent else "float")
                cell.setAttribute("value", value)
            line.addElement(cell)
        sheet.addElement(line)
    book.spreadsheet.addElement(sheet)
    return saved(book.write)


def survey(write, frame, **details):
    with tempfile.TemporaryDirectory() as folder:
        write(frame, path := Path(folder, "survey"), **details)
        return io.BytesIO(path.read_bytes())


each_workbook = pytest.mark.parametrize("write", [xlsx, xls, ods])
each_survey = pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
thousandths = st.lists(st.integers(-(10**7), 10**7), min_size=2, max_size=6)


def example(values):
    return {
        "code": [f"0{i}1" for i in range(len(values))],
        "area": [f"Muná {i}" for i in range(len(values))],
        "rate": [value / 1000 for value in values],
    }


@each_workbook
@settings(max_examples=20)
@given(values=thousandths, dressed=st.booleans(), percent=st.booleans())
def test_one_table_in_any_workbook_gives_the_same_values(write, values, dressed, percent):
    expected = example(values)
    rates = [Percent(rate / 100) if percent else rate for rate in expected["rate"]]
    rows = [list(expected), *zip(expected["code"], expected["area"], rates, strict=True)]
    if dressed:
        rows = [["Rates, 2022"], [], *rows, [None, "JUMLAH", 5], [], ["Sumber: Dinkes"]]
    assert read_table(write(rows)).data.to_dict("list") == expected


@each_survey
@settings(max_examples=20)
@given(values=thousandths)
def test_one_table_in_any_survey_file_gives_the_same_values(write, values):
    expected = example(values)
    assert read_table(survey(write, pd.DataFrame(expected))).data.to_dict("list") == expected


@each_workbook
def test_merged_names_spread_and_merged_counts_do_not(write):
    rows = [
        ["district", "clinic", "Stunting", None, None],
        [None, None, "n", "%", "staff"],
        ["Muna", "A", 1, 2.5, 9],
        [None, "B", 3, 4.5, None],
        ["Bima", "C", 5, 6.5, 7],
    ]
    data = read_table(write(rows, [(0, 0, 1, 0), (0, 2, 0, 3), (2, 0, 3, 0), (2, 4, 3, 4)])).data
    assert list(data) == ["district", "clinic", "Stunting n", "Stunting %", "staff"]
    assert data["district"].tolist() == ["Muna", "Muna", "Bima"]
    assert data["staff"].sum() == 16


def test_dates_errors_and_numeric_codes():
    day = datetime.datetime(2024, 8, 31)
    rows = [["kode", "day", "rate"], [3201190.0, day, 1.5], [3201200, day, "#DIV/0!"]]
    result = read_table(xlsx([*rows, [3201210, day, 2.5], [3201220, day, day]]))
    assert result.data.iloc[0].tolist() == ["3201190", "2024-08-31", 1.5]
    assert "row 3 (“#DIV/0!”)" in " ".join(result.notes)
    assert result.strays.to_numpy().tolist() == [[5, "rate", "2024-08-31"]]


def test_stored_numbers_do_not_settle_typed_ones():
    with pytest.raises(Question, match="1033"):
        read_table(xlsx([["area", "n"], ["A", "1.033"], ["B", 2.5]]))


def test_a_thousands_mark_stored_as_a_decimal_is_pointed_out():
    result = read_table(xlsx([["area", "n"], ["A", 1.033], ["B", 878]]))
    assert "row 2 (“1.033”)" in result.notes[0]


def test_the_sheet_is_asked_for_only_if_several_are_in_use():
    assert read_table(xlsx(ROWS, Empty=[])).sheets == ("Sheet",)
    book = xlsx(ROWS, Later=[["area", "n"], ["Bima", 5], ["Muna", 6]])
    with pytest.raises(Question) as asked:
        read_table(book)
    assert list(asked.value.answers) == ["Sheet", "Later"]
    assert read_table(book, TableOptions(sheet="Later")).data["n"].tolist() == [5, 6]


def test_a_huge_sheet_in_a_small_file_is_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    for file in (saved(book.save), ods(ROWS, repeated=10**8)):
        with pytest.raises(InputError, match="beyond the limit"):
            read_table(file)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(xlsx(ROWS))


def test_a_file_cut_short_is_refused():
    frame = pd.DataFrame({"rate": np.arange(500) / 7})
    surveys = [survey(write, frame) for write in (pyreadstat.write_sav, pyreadstat.write_dta)]
    for file in (xlsx(ROWS), xls(ROWS), ods(ROWS), *surveys):
        content = file.getvalue()
        with pytest.raises(InputError, match="damaged"):
            read_table(io.BytesIO(content[: len(content) // 3]))


@each_survey
def test_value_labels_become_categories_in_the_order_of_their_codes(write):
    frame = pd.DataFrame({"wealth": [3, 1, 2, 1], "place": [1, 2, 1, 2], "age": [20, 31, 45, 98]})
    labels = {
        "wealth": {1: "Poor", 2: "Middle", 3: "Rich"},
        "place": {1: "Bima", 2: "Bima"},
        "age": {98: "Don't know"},
    }
    file = survey(write, frame, variable_value_labels=labels)
    data = read_table(file).data
    assert data["wealth"].tolist() == ["Rich", "Poor", "Middle", "Poor"]
    assert data["wealth"].cat.categories.tolist() == ["Poor", "Middle", "Rich"]
    assert data["place"].tolist()[:2] == ["Bima (1)", "Bima (2)"]
    np.testing.assert_equal(data["age"].tolist(), [20, 31, 45, np.nan])
    codes = read_table(file, TableOptions(number_columns=("wealth",))).data["wealth"]
    assert codes.tolist() == [3, 1, 2, 1]


def test_an_ordinal_survey_variable_is_proposed_in_the_order_of_its_codes():
    file = survey(
        pyreadstat.write_sav,
        pd.DataFrame({"floor": [3, 3, 1, 2]}),
        variable_value_labels={"floor": {1: "Earth", 2: "Bamboo", 3: "Tile"}},
        variable_measure={"floor": "ordinal"},
    )
    predictor = propose_predictor(HouseholdTable(read_table(file).data, "floors.sav"), "floor")
    assert (predictor.level, list(predictor.labels)) == (ORDINAL, ["Earth", "Bamboo", "Tile"])


def test_values_declared_missing_are_missing():
    frame = pd.DataFrame({"age": [20, 99, 31]})
    spss = read_table(survey(pyreadstat.write_sav, frame, missing_ranges={"age": [99]}))
    frame = pd.DataFrame({"age": [20, "a", 31]})
    stata = read_table(survey(pyreadstat.write_dta, frame, missing_user_values={"age": ["a"]}))
    for result in (spss, stata):
        np.testing.assert_equal(result.data["age"].tolist(), [20, np.nan, 31])
    assert "“age”" in spss.notes[0]


def test_an_old_stata_file_in_single_precision():
    frame = pd.DataFrame({"rate": np.float32([21.1, 3.3])})
    file = saved(lambda target: frame.to_stata(target, write_index=False, version=114))
    assert read_table(file).data["rate"].tolist() == [21.1, 3.3]


def test_a_workbook_with_titles_two_header_rows_and_a_total(real_data):
    result = read_table(real_data / "messy/kuningan_status_gizi_puskesmas_2025.xlsx")
    assert result.data.shape == (37, 20)
    assert result.data.set_index("Puskesmas").loc["DARMA", "BB/U Sangat Kurang"] == 22
    assert result.set_aside["Line"].tolist() == [1, 2, 5, 43]


@pytest.mark.parametrize("name", ["sultra_status_gizi_kabkota", "jatim_status_gizi_long"])
def test_plain_real_workbooks_are_read_as_stored(real_data, name):
    path = real_data / f"messy/{name}.xlsx"
    expected = pd.read_excel(path, engine="openpyxl").astype(str)
    data = read_table(path).data.astype(str)
    for frame in (expected, data):
        frame.replace(r"\.0$", "", regex=True, inplace=True)
    pd.testing.assert_frame_equal(data, expected)
