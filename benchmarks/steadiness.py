"""One server under eight users at once, and its memory over 50 analyses one after another."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.actions import LAUNCH, REST_SECONDS, upload
from benchmarks.nation import write_nation
from core.analysis.warmup import warm_up
from tests.browser import conftest as user
from tests.browser.test_steadiness import USERS, begin, follow

ANALYSES = 50


def visitor(browser: Browser, server: user.Server, number: int, rows: int) -> Page:
    page = browser.new_context(base_url=server.url).new_page()
    begin(page, number, rows + number)
    return page


def megabytes(server: user.Server) -> str:
    return f"{server.process.memory_info().rss / 2**20:,.0f} MB"


def page_changes(page: Page) -> str:
    times = []
    for title in ("Explore", "Upload") * 4:
        start = time.perf_counter()
        user.go_to(page, title)
        times.append(time.perf_counter() - start - REST_SECONDS)
    return f"median {np.median(times):.1f} s, longest {max(times):.1f} s"


def crowd(browser: Browser, server: user.Server) -> None:
    onlooker, *pages = (visitor(browser, server, number, 222) for number in range(USERS + 1))
    print(f"| Page change, server idle | {page_changes(onlooker)} |")
    start = time.perf_counter()
    for page in pages:
        follow(page, "Number of clusters")
    for page in pages:  # Real users' browsers would draw their charts on their own machines.
        page.locator(".js-plotly-plot .point").first.wait_for(timeout=600_000)
    print(f"| Page change, eight analyses running | {page_changes(onlooker)} |")
    for page in pages:
        page.get_by_text("The data support 2 distinct clusters.").wait_for(timeout=600_000)
    print(f"| All eight verdicts, 222 areas each | {time.perf_counter() - start:.0f} s |")
    for page in (onlooker, *pages):
        page.context.close()


def queue(browser: Browser, server: user.Server, folder: Path) -> None:
    files = write_nation(3_000, folder)
    for number in range(1, ANALYSES + 1):
        page = browser.new_context(base_url=server.url).new_page()
        user.open_page(page, "upload")
        if number == 1:
            print(f"| Memory before anyone uploads | {megabytes(server)} |")
        for uploader, path in enumerate(files):
            upload(page, uploader, path)
        follow(page, "Map")
        page.get_by_role("heading", name="Membership of each area").wait_for(timeout=600_000)
        page.context.close()  # in the middle of the check, which must then stop by itself
        if number in (1, 10, 25, ANALYSES):
            print(f"| Memory after {number} of them | {megabytes(server)} |", flush=True)
    time.sleep(15)
    print(f"| Memory once everyone has left | {megabytes(server)} |")


def main() -> None:
    warm_up()
    print("| measure | result |\n| --- | --- |")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=user.FLAGS
        )
        command = [*LAUNCH, "--no-browser", "--port={port}"]
        with user.serve(command, Path(folder)) as server:
            crowd(browser, server)
        # A visit is kept for one second after its tab closes, in place of 15 minutes.
        os.environ["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = "1"
        with user.serve(command, Path(folder)) as server:
            queue(browser, server, Path(folder))


if __name__ == "__main__":
    main()
