import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, open_project, read_boundaries, read_table
from core.analysis import findings
from core.analysis.data_tables import data_tables
from core.analysis.household import analyse_households
from core.analysis.household_findings import household_findings
from core.analysis.household_tables import household_tables
from core.analysis.project import Project, repeat
from core.analysis.settings import Settings
from core.analysis.steps import analyse
from core.analysis.tables import model_tables
from core.data import sample
from core.data.draft import Draft
from core.data.household_roles import propose_choices
from core.data.households import load_families
from core.data.matching import propose_plan
from core.data.preparation import CorrectCell, JoinTable, PickPeriod, Rescale, SetAside
from core.export.saved import INDEX, save_project
from core.launcher import main
from tests.conftest import FIXTURES

QUICK = Settings(most_clusters=3, replicates=19, resamples=10)


def named(content, name):
    file = io.BytesIO(content)
    file.name = name
    return file


def long_table(*years):
    """Seventy of the sample's areas for each year, one of them misspelt and none with a code."""
    table = read_table(sample.TABLE).data[::3][:70].drop(columns=["Code", "Setting"])
    table.loc[0, "Area"] += "e"
    table.loc[6, "Wasting"] = np.nan
    parts = [
        table.assign(Year=y, Wasting=(table["Wasting"] * 10 + y - 2023).round()) for y in years
    ]
    return named(pd.concat(parts).to_csv(index=False).encode(), "synthetic_long.csv")


def build_project():
    """Every kind of thing that can be saved. tests/fixtures/version_1.gizi was made from it."""
    draft = Draft().with_table(read_table(long_table(2022, 2023)))
    draft = draft.with_step(PickPeriod("Year", "2023")).with_step(Rescale("Wasting", 0.1))
    other = read_table(sample.TABLE).data[["Area", "Setting"]][3:]
    plan = propose_plan(draft.data, other)
    draft = draft.with_step(JoinTable(other, "synthetic_setting.csv", plan, ("Setting",)))
    names = draft.data["Area"]
    draft = draft.with_step(SetAside(("Area",), (names[9],)))
    draft = draft.with_step(CorrectCell(("Area",), names[4], "Stunting", 11.5))
    draft = draft.with_boundaries(read_boundaries(sample.BOUNDARIES))
    draft = draft.with_plan(draft.plan.confirming(draft.joined.pairs(draft.joined.suggestions)))
    draft = draft.with_roles(
        predictors=("Low birth weight", "Anaemia in pregnancy", "Child vitamin A", "Setting"),
        weight="Children measured",
    )
    areas = replace(analyse(draft.dataset(), QUICK, 2), given_names=("=1+1", "Coast"))
    families = load_families()
    families = replace(families, data=families.data[:1500])
    return Project(draft, areas, analyse_households(families, propose_choices(families)))


@pytest.fixture(scope="module")
def project():
    return build_project()


@pytest.fixture(scope="module")
def saved(project):
    return save_project(project)


def frames(project):
    areas = project.areas
    tables = [*model_tables(areas), *data_tables(areas.dataset)]
    own = {f"household {t.name}": t.frame for t in household_tables(project.households)}
    return {table.name: table.frame for table in tables} | own


def test_opening_gives_the_same_results_without_refitting(project, saved, monkeypatch):
    before = frames(project)
    monkeypatch.delattr("core.mars.path.forward_pass")
    monkeypatch.delattr("core.household.logistic.Regression.newton")
    opened = open_project(named(saved, "a.gizi"))
    after = frames(opened)
    assert list(after) == list(before)
    for name, frame in before.items():
        pd.testing.assert_frame_equal(after[name], frame, check_exact=True, obj=name)
    assert findings.summary(opened.areas) == findings.summary(project.areas)
    assert household_findings(opened.households) == household_findings(project.households)
    assert opened.areas.dataset.boundaries.equals(project.areas.dataset.boundaries)
    assert opened.areas.dataset.fingerprint == project.areas.dataset.fingerprint
    assert (opened.draft.plan, opened.areas.settings) == (project.draft.plan, QUICK)
    np.testing.assert_array_equal(opened.draft.dataset().polygon, project.areas.dataset.polygon)


def test_the_file_holds_open_formats_and_no_household(saved):
    archive = zipfile.ZipFile(io.BytesIO(saved))
    assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "npy", "parquet"}
    assert not any(b"SYNTHETIC-" in archive.read(name) for name in archive.namelist())
    households = open_project(named(saved, "a.gizi")).households
    means = households.areas.means
    assert households.study.held_out.empty
    assert means.loc[means["rows"] < 25, "observed"].isna().all()


def test_a_version_1_file_opens_whole():
    opened = open_project(FIXTURES / "version_1.gizi")
    expected, found = json.loads((FIXTURES / "version_1.json").read_text()), frames(opened)
    assert opened.areas.cluster_names == ["=1+1", "Coast"]
    assert [type(step).__name__ for step in opened.draft.steps] == expected["steps"]
    assert opened.areas.dataset.polygon.tolist() == expected["polygon"]
    assert opened.areas.evidence.p_values == expected["p values"]
    for name, column, values in expected["columns"]:
        np.testing.assert_allclose(found[name][column], np.array(values, dtype=float), rtol=1e-9)
    risk = opened.households.study.risk(one_family(opened))
    assert risk == pytest.approx(expected["risk"])


def one_family(project):
    variables = project.households.study.spline.components.coding.variables
    return pd.DataFrame({v.name: [v.categories[0] if v.categories else v.mean] for v in variables})


def rewritten(saved, change):
    source, buffer = zipfile.ZipFile(io.BytesIO(saved)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, change(content) if name == INDEX else content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda saved: saved[: len(saved) // 2], "is damaged"),
        (lambda saved: saved[:5000] + bytes(40) + saved[5040:], "is damaged"),
        (lambda saved: sample.BOUNDARIES.read_bytes(), "not an analysis"),
        (lambda s: rewritten(s, lambda j: j.replace(b'"Roles"', b'"Popen"')), "is damaged"),
        (lambda s: rewritten(s, lambda j: j.replace(b'"version": 1', b'"version": 2')), "newer"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_in_words(saved, spoil, cause):
    with pytest.raises(InputError, match=cause):
        open_project(named(spoil(saved), "a.gizi"))


def test_next_years_table_keeps_steps_matches_and_settings_but_not_corrections(project, saved):
    later = repeat(open_project(named(saved, "a.gizi")), long_table(2022, 2023, 2024))
    before, after = project.areas.dataset, later.areas.dataset
    assert set(after.table["Year"]) == {2024}
    np.testing.assert_allclose(after.table["Wasting"], before.table["Wasting"] + 0.1, atol=0.11)
    assert after.table["Stunting"][4] != before.table["Stunting"][4] == 11.5
    assert "Not repeated on this table" in after.notes[0]
    assert (after.polygon == before.polygon).all() and after.polygon[0] >= 0
    assert (later.areas.settings, after.roles) == (QUICK, before.roles)
    assert not later.areas.given_names


def test_the_command_writes_the_export_of_a_saved_analysis(project, saved, tmp_path, capsys):
    (tmp_path / "a.gizi").write_bytes(saved)
    command = ["run", str(tmp_path / "a.gizi"), "--out", str(tmp_path / "out")]
    main(command)
    printed = capsys.readouterr()
    (file,) = (tmp_path / "out").rglob("*memberships.csv")
    written = pd.read_csv(file).filter(like="Membership of").dropna()
    np.testing.assert_allclose(written, project.areas.clustering.membership)
    assert {".docx", ".xlsx", ".gizi", ".gpkg", ".png"} <= {p.suffix for p in tmp_path.rglob("*")}
    assert project.areas.verdict.headline in printed.out
    assert "%" in printed.err
    with pytest.raises(SystemExit, match="already holds files"):
        main(command)


def test_the_command_names_what_a_new_table_lacks(saved, tmp_path):
    (tmp_path / "a.gizi").write_bytes(saved)
    pd.read_csv(long_table(2024)).drop(columns="Child vitamin A").to_csv(tmp_path / "new.csv")
    arguments = [tmp_path / "a.gizi", "--table", tmp_path / "new.csv", "--out", tmp_path / "out"]
    with pytest.raises(SystemExit, match="no column “Child vitamin A”"):
        main(["run", *map(str, arguments)])
