import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.data.draft import Draft
from core.data.sample import TABLE
from core.figures.layers import Layer
from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    choose_many,
    click,
    fetch_download,
    go_to,
    load_sample,
    open_page,
)


def test_the_sample_is_explored_with_the_numbers_of_its_template(page):
    open_page(page)
    templates = zipfile.ZipFile(io.BytesIO(fetch_download(page, "Download templates")[1]))
    table = pd.read_csv(templates.open("synthetic_province.csv"))

    load_sample(page)
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    expect(page.get_by_text(f"Stunting averages {table['Stunting'].mean():.1f}")).to_be_visible()
    assert_map_drawn(
        page, Layer.of_column(Draft.of_sample().dataset(), "Stunting").colours.values()
    )

    choose(page, "Column to map", "Wasting")
    go_to(page, "Home")
    go_to(page, "Explore")
    expect(page.locator(".legendtitletext")).to_have_text("Wasting")
    assert_map_drawn(page)

    click(page, "Scatter plots", role="tab")
    expect(page.locator(".scatterlayer .point")).to_have_count(222 * 6 * 2)
    click(page, "Correlations and VIF", role="tab")
    expect(page.locator(".heatmaplayer")).to_contain_text(
        f"{table['Stunting'].corr(table['Wasting']):.2f}"
    )
    click(page, "Descriptive statistics", role="tab")
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(1)
    name, content = fetch_download(page, "Download as CSV")
    described = pd.read_csv(io.BytesIO(content), index_col="Variable")
    assert name.startswith("synthetic")
    assert described["Mean"].tolist() == pytest.approx(table[described.index].mean().tolist())


def test_a_weight_and_a_category_chosen_on_upload_are_explored(page):
    load_sample(page)
    go_to(page, "Upload")
    expect(page.get_by_text("choose it as the weight")).to_be_visible()
    choose(page, "Weight (optional)", "Children measured")
    choose_many(page, "Predictors", ["Setting", "Low birth weight"])
    go_to(page, "Explore")
    table = pd.read_csv(TABLE)
    mean = np.average(table["Stunting"], weights=table["Children measured"])
    expect(page.get_by_text(f"Children measured, it averages {mean:.1f}")).to_be_visible()
    click(page, "Scatter plots", role="tab")
    expect(page.locator(".xtick", has_text="urban")).to_have_count(2)
    click(page, "Correlations and VIF", role="tab")
    expect(page.locator(".ytick", has_text="Setting = urban")).to_be_visible()
