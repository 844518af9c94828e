from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data.checks import data_problems
from core.data.dataset import Dataset, Roles
from core.data.draft import Draft
from core.data.reading import Reading
from core.data.roles import check_roles, propose_roles
from core.data.tables import read_table
from core.errors import InputError

ROLES = Roles("code", "name", ("y",), ("x",))


@pytest.fixture
def dataset(squares):
    table = pd.DataFrame(
        {
            "code": ["11", "12", "13", "14"],
            "province": ["North", "South", "South", "South"],
            "name": ["Bima", "Bima", "Muna", None],
            "y": [1, 2, np.nan, 4],
            "x": [5, 6, np.nan, 9],
        }
    )
    return Dataset(
        table, ROLES, squares(name=["BIMA", "Wolio"]), np.array([-1, 0, -1, -1]), "t.csv"
    )


def test_every_row_and_polygon_has_its_own_label(dataset):
    assert dataset.names.tolist() == ["Bima (North)", "Bima (South)", "Muna", "14"]
    assert dataset.polygon_names.tolist() == ["Bima (South)", "Wolio"]


def test_rows_with_gaps_are_listed(dataset):
    assert dataset.complete.tolist() == [True, True, False, True]
    assert dataset.left_out.to_numpy().tolist() == [["Muna", "y, x"]]


def test_the_fingerprint_follows_values_and_roles_only(dataset):
    same = replace(dataset, boundaries=None, table=dataset.table.assign(name="Other"))
    swapped = replace(dataset, roles=Roles("code", "name", ("x",), ("y",)))
    edited = replace(dataset, table=dataset.table.assign(x=[5, 6, np.nan, 8]))
    assert same.fingerprint == dataset.fingerprint
    assert len({dataset.fingerprint, swapped.fingerprint, edited.fingerprint}) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"responses": ()}, "1 to 4 responses"),
        ({"predictors": ("y",)}, "two roles"),
        ({"responses": ("province",)}, "holds text"),
        ({"weight": "province"}, "holds text"),
        ({"weight": "x"}, "two roles"),
        ({"predictors": ("z",)}, "no column"),
    ],
)
def test_unusable_roles_are_refused(dataset, change, cause):
    with pytest.raises(InputError, match=cause):
        check_roles(dataset.table, replace(ROLES, **change))


def test_roles_are_preselected_from_indonesian_headers():
    rng = np.random.default_rng(0)
    short, thin, water, other = rng.uniform(1, 40, (4, 30))
    table = pd.DataFrame(
        {
            "No": range(1, 31),
            "Kode": [str(7400 + i) for i in range(30)],
            "Kecamatan": [f"Kecamatan {i}" for i in range(30)],
            "Tahun": 2022,
            "Jumlah balita pendek": (short * 30).round(),
            "Balita pendek (%)": short,
            "Balita kurus (%)": thin,
            "BB/U kurang": other,
            "Indeks": short + thin,
            "Air bersih": water,
        }
    )
    assert propose_roles(table) == Roles(
        "Kode", "Kecamatan", ("Balita pendek (%)", "Balita kurus (%)"), ("Air bersih",)
    )


def test_underweight_is_not_preselected_for_the_indian_districts(real_data):
    roles = propose_roles(read_table(real_data / "areas/india_nfhs5_districts.csv").data)
    assert (roles.key, roles.name) == ("geo_id", "district")
    assert roles.responses == ("stunting", "wasting")
    assert len(roles.predictors) == 17 and "underweight" not in roles.predictors


def test_slips_are_pointed_out_and_kept():
    sample = Draft.of_sample().dataset()
    assert {problem.kind for problem in data_problems(sample)} == {"Above 100%"}
    table = sample.table.copy()
    table.loc[0, "Stunting"], table.loc[1, "Wasting"] = 213, -99
    found = dict(data_problems(replace(sample, table=table)))
    assert f"{sample.names[0]} (213)" in found["Impossible"]
    assert f"{sample.names[1]} (-99)" in found["Negative"]


def test_a_corrected_table_keeps_the_choices_and_the_map():
    sample = Draft.of_sample().dataset()
    draft = Draft.of_sample().with_roles(predictors=["Low birth weight"])
    reversed_rows = sample.table[::-1].reset_index(drop=True)
    result = draft.with_table(Reading(reversed_rows, (), "new.csv")).dataset()
    assert result.roles.predictors == ("Low birth weight",)
    assert result.synthetic
    assert result.polygon.tolist() == sample.polygon[::-1].tolist()


def test_an_own_table_leaves_the_sample_behind(dataset):
    result = Draft.of_sample().with_table(Reading(dataset.table, (), "t.csv"))
    assert result.boundaries is None and not result.synthetic
