import io
from dataclasses import replace

import pandas as pd
import pytest

from assets.sample.make_families import make_families
from core.data import sample
from core.data.household_order import natural_order
from core.data.household_roles import carried_over, moved, offer_columns, propose_choices
from core.data.households import (
    Category,
    HouseholdChoices,
    HouseholdTable,
    Predictor,
    family_template,
    labelled,
    load_families,
    select_rows,
)
from core.data.tables import read_table
from core.errors import InputError


def households_in(content):
    return HouseholdTable(read_table(io.BytesIO(content)).data, "families.csv")


def table_of(**columns):
    return households_in(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize(
    "order",
    [
        ["Under 20", "20-24", "25-34", "35 or more"],
        ["< 2 tahun", "2-3 tahun", "> 3 tahun"],
        ["0-4999", "5000-9999", "10000-14999", "more 14999"],
        ["< Rp 500.000", "Rp 500.000 - 1.000.000", "> Rp 1.000.000"],
        ["Tidak sekolah", "SD", "SMP", "SMA", "Perguruan Tinggi"],
        ["Pra-sejahtera", "KS I", "KS II", "KS III"],
        ["Poor", "Fair", "Good", "Vgood"],
        ["0.5-1.0", "1.125-2.0", "3-4"],
    ],
)
def test_categories_are_ordered_by_their_meaning(order):
    assert natural_order(sorted(order)) == natural_order(order[::-1]) == order


@pytest.mark.parametrize(
    "values",
    [
        ["Piped", "River", "Well"],
        ["Zone 1", "Zone 2", "Zone 3"],
        ["6-11 months", "1-2 years", "3-4 years"],
        ["Low", "High", "Unknown"],
        ["< -3", "-3 to -2", "> -2"],
    ],
)
def test_no_order_is_invented(values):
    assert natural_order(values) is None


def test_identifiers_are_not_offered_and_codes_take_their_words_as_labels():
    table = table_of(
        serial=range(500, 560),
        name=[f"Family {k}" for k in range(60)],
        water_code=[2, 0, 1] * 20,
        water=["River", "Piped", "Well"] * 20,
        berisiko=["Ya", "Tidak", "tidak", "ya "] * 15,
    )
    choices = propose_choices(table)
    assert offer_columns(table).identifiers == ["serial", "name"]
    assert choices.response == "berisiko"
    assert [(p.column, p.labels) for p in choices.predictors] == [
        ("water_code", ["Piped", "Well", "River"])
    ]
    assert select_rows(table, choices).y.tolist() == [True, False, False, True] * 15


def test_a_response_coded_one_and_two_is_left_to_the_user():
    table = table_of(water=["a", "b"] * 10, risk=[1, 1, 2, 2] * 5)
    with pytest.raises(InputError, match="which values of “risk” mean at risk"):
        select_rows(table, propose_choices(table))


def test_labels_merge_codes_and_a_missing_code_becomes_a_gap():
    codes = Category("01", "Safe"), Category("02", "Safe"), Category("9", "9", missing=True)
    read = labelled(pd.Series([1, 2, 9, 0, None]), Predictor("water", "nominal", codes))
    assert read.astype(object).fillna("gap").tolist() == ["Safe", "Safe", "gap", "0", "gap"]


def test_every_row_left_out_is_counted_once():
    table = table_of(
        risk=["Yes", None, "Unsure", "No", "No", "No", "Yes"],
        water=["a", None, "b", "b", "a", None, "b"],
        wt=[1, 0, 1, 0, None, 2, 3],
    )
    water = (Predictor("water", "nominal"),)
    choices = HouseholdChoices("risk", ("Yes",), ("Unsure",), water, weight="wt")
    kept = select_rows(table, choices)
    assert kept.frame.index.tolist() == [0, 5, 6]
    assert [note[-4:] for note in kept.notes] == ["(2).", "(2)."]
    assert select_rows(table, replace(choices, drop_incomplete=True)).weight.tolist() == [1, 3]


def test_ordinal_text_without_an_order_is_refused():
    table = table_of(risk=["Yes", "No"] * 3, floor=["Tile", "Earth", "Wood"] * 2)
    choices = HouseholdChoices("risk", ("Yes",), predictors=(Predictor("floor", "ordinal"),))
    with pytest.raises(InputError, match="its order lacks"):
        select_rows(table, choices)


def test_a_corrected_file_keeps_the_edits():
    old, new = (table_of(risk=["Yes", "No"] * n, floor=["Tile", "Earth"] * n) for n in (9, 10))
    first = propose_choices(old)
    edited = replace(first, predictors=(moved(first.predictors[0], "Tile", 0),))
    assert carried_over(edited, old, new).predictors[0].labels == ["Tile", "Earth"]


def test_the_sample_is_what_its_script_makes_and_stays_synthetic_when_uploaded():
    made = make_families(pd.read_csv(sample.TABLE))
    assert made.to_csv(index=False, lineterminator="\n").encode() == family_template()
    assert len(load_families().data) == 23_150
    assert households_in(family_template()).synthetic
