import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    click,
    fetch_download,
    go_to,
    open_page,
    until,
    wait_until_idle,
)
from tests.browser.test_export import exported_zip
from tests.browser.test_upload import upload


def exported(page):
    with exported_zip(page) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_real_survey_goes_from_upload_to_export(page, real_data):
    path = real_data / "households" / "nhanes_2009_2012_adults.csv"
    adults = pd.read_csv(path)
    answers = adults["Diabetes"].dropna()
    headline = f"{(answers == 'Yes').sum():,} of {len(answers):,} rows"
    open_page(page, "household")
    upload(page, 0, {path.name: path.read_bytes()})
    expect(page.get_by_text("cannot be predictors: “ID”")).to_be_visible()
    choose(page, "Predictor to edit", "HealthGen")
    expect(page.get_by_text("lowest first: Poor < Fair < Good")).to_be_visible()

    def editor_opens():
        """The grid is a canvas, which gives no sign of when it is ready for a click."""
        page.locator("[data-testid=stDataFrame]:visible").last.click(position={"x": 50, "y": 52})
        page.wait_for_timeout(300)
        if not page.locator("#portal input").count():
            page.keyboard.press("Enter")
            page.wait_for_timeout(700)
        return page.locator("#portal input").count()

    until(editor_opens, "the cell's editor", seconds=20)
    page.locator("#portal input").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("lowest first: Fair < Poor < Good")).to_be_visible()
    choose(page, "Reference category", "Excellent")
    click(page, "Analyse")
    expect(page.get_by_text(headline)).to_be_visible()
    expect(page.get_by_text("response is not known are left out (9)")).to_be_visible()
    for tab in ("Association", "Components", "Spline", "Accuracy"):
        click(page, tab, role="tab")
        expect(page.get_by_test_id("stPlotlyChart").first).to_be_visible()
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.get_by_text("Flagging a risk of 49% or more")).to_be_visible()

    click(page, "Score a new list", role="tab")
    newcomers = adults.drop(columns="Diabetes").head(300).to_csv(index=False).encode()
    upload(page, -1, {"new.csv": newcomers})
    scored = pd.read_csv(io.BytesIO(fetch_download(page, "Download the list with risks")[1]))
    assert scored["ID"].equals(adults["ID"].head(300))
    assert scored.filter(like="Risk (%)").squeeze().between(0, 100).all()

    go_to(page, "Export")
    files = exported(page)
    assert headline in files["findings.txt"].decode()
    assert files["charts/household_loadings.png"].startswith(b"\x89PNG")
    shares = pd.read_csv(io.BytesIO(files["tables/household_risk_by_category.csv"])).set_index(
        "Category"
    )
    men = 100 * (answers[adults["Gender"] == "male"] == "Yes").mean()
    assert abs(shares.loc["male", "Observed at risk (%)"] - men) < 1e-9
    odds = pd.read_csv(io.BytesIO(files["tables/household_odds_ratios.csv"]))
    assert set(odds["Against"][odds["Variable"] == "HealthGen"]) == {"Excellent"}
    assert "tables/household_rows.csv" not in files
    page.get_by_text("Include each household's row and risk").click()
    wait_until_idle(page)
    assert len(pd.read_csv(io.BytesIO(exported(page)["tables/household_rows.csv"]))) == len(adults)


def test_the_families_outlast_a_change_of_areas_and_reach_the_map(page):
    open_page(page, "household")
    click(page, "Try the synthetic families")
    click(page, "By area", role="tab")
    click(page, "Load the sample province")
    expect(page.get_by_text("of 23,150 synthetic rows")).to_be_visible()
    assert_map_drawn(page)
    click(page, "Add mean risk as a column")
    expect(page.get_by_text("The area table has the column")).to_be_visible()

    go_to(page, "Export")
    with exported_zip(page) as archive:
        assert {"synthetic_findings.txt", "maps/synthetic_household_map.png"} <= set(
            archive.namelist()
        )
