import io
import zipfile

import openpyxl
from playwright.sync_api import expect

from tests.browser.conftest import fetch_download, go_to, load_sample, wait_until_idle


def exported_zip(page):
    """It waits for the checks, and then for every figure."""
    expect(page.get_by_role("button", name="Download everything")).to_be_visible(timeout=240_000)
    return zipfile.ZipFile(io.BytesIO(fetch_download(page, "Download everything")[1]))


def test_the_zip_holds_the_report_and_the_workbook_that_the_page_offers(page):
    load_sample(page)
    go_to(page, "Export")
    assert fetch_download(page, "Save this analysis")[0] == "synthetic_analysis.gizi"
    archive = exported_zip(page)
    for label in ("Download the report", "Download the workbook"):
        name, content = fetch_download(page, label)
        assert archive.read(name) == content
    findings = openpyxl.load_workbook(io.BytesIO(content))["Contents"]["A"]
    verdict = "The data support 2 distinct clusters."
    expect(page.get_by_text(verdict)).to_be_visible()
    assert any(verdict in (cell.value or "") for cell in findings)

    page.get_by_text("Maps", exact=True).click()
    wait_until_idle(page)
    with page.expect_download() as single:
        page.get_by_role("button", name="PDF").first.click()
    assert single.value.path().read_bytes().startswith(b"%PDF")
