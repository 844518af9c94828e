from playwright.sync_api import expect

from tests.browser.conftest import choose, choose_many, click, open_page, wait_until_idle
from tests.browser.test_upload import upload
from tests.data.test_table_formats import xlsx


def test_answers_add_up_and_a_reading_can_be_corrected(page):
    rows = [["Rates by area"], [], ["area", "children", "stunting"]]
    rows += [["Wolio", "1.033", 21.5], ["Muna", 878, "belum"], ["Bima", 950, 9.5]]
    book = xlsx([["Read me"]], Rates=[*rows, ["Total Jaya", 400, 12.5]])
    open_page(page, "upload")
    upload(page, 0, {"rates.xlsx": book.getvalue()})
    click(page, "Rates")
    click(page, "It means 1033 (decimal comma)")
    expect(page.get_by_text("sheet Rates, has 3 rows and 3 columns")).to_be_visible()
    page.get_by_text("Check how it was read").click()
    wait_until_idle(page)
    choose_many(page, "Set-aside rows to keep after all", ["Total Jaya"])
    expect(page.get_by_text("has 4 rows and 3 columns")).to_be_visible()
    choose(page, "Sheet", "Sheet")
    expect(page.get_by_text("no rows of data below a header")).to_be_visible()
    upload(page, 0, {"scan.pdf": b"%PDF-1.4"})
    expect(page.get_by_text("scan.pdf is not a table")).to_be_visible()
    expect(page.get_by_text("has 4 rows and 3 columns")).to_be_visible()
