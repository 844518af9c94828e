"""Every user action through the dashboard, the command and the API, on synthetic countries.

Needs the test dependencies and Chromium. Each size gets a fresh server; kernels are already cached.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.nation import write_nation
from core import FuzzyMars, MarsBC, read_boundaries, read_table, select_clusters
from core.analysis.warmup import warm_up
from core.data.draft import Draft
from core.locations import ROOT
from tests.browser import conftest as user

os.environ["PYTHONPATH"] = str(ROOT)  # the server and the command start in a scratch folder
LAUNCH = [sys.executable, "-m", "core.launcher"]
LONGEST_MS = 1_800_000
REST_SECONDS = 0.6  # for which a page must stay quiet to count as done


class Clock(dict[str, str]):
    def time(self, action: str, work: Callable[[], Any], less: float = 0.0) -> Any:
        start = time.perf_counter()
        result = work()
        taken = time.perf_counter() - start - less
        self[action] = f"{taken:.{2 if taken < 1 else 1 if taken < 10 else 0}f} s"
        print(action, self[action], file=sys.stderr, flush=True)
        return result


def through_api(clock: Clock, table: Path, boundaries: Path) -> None:
    reading = clock.time("API: `read_table`", lambda: read_table(table))
    layer = clock.time("API: `read_boundaries`", lambda: read_boundaries(boundaries))
    clock.time("API: roles and join", lambda: Draft().with_table(reading).with_boundaries(layer))
    Y, X = reading.data.iloc[:, 2:4], reading.data.iloc[:, 4:]
    clock.time("API: `MarsBC.fit`", lambda: MarsBC().fit(X, Y))
    clock.time("API: `FuzzyMars.fit`", lambda: FuzzyMars().fit(X, Y))
    clock.time("API: `select_clusters`, no check", lambda: select_clusters(X, Y, null_replicates=0))


def upload(page: Page, uploader: int, path: Path) -> None:
    with page.expect_response("**/upload_file/**"):
        page.locator("input[type=file]").nth(uploader).set_input_files(path)
    user.wait_until_idle(page)


def visit(clock: Clock, page: Page, table: Path, boundaries: Path) -> bytes:
    """One analyst from the first page to the export. Returns the saved analysis."""

    def step(action: str, work: Callable[..., object], *arguments: Any) -> None:
        clock.time(action, lambda: work(page, *arguments), REST_SECONDS)

    step("First page", user.open_page)
    step("Open Upload", user.go_to, "Upload")
    step("Upload the table", upload, 0, table)
    step("Upload and join the boundaries", upload, 1, boundaries)
    step("Open Explore", user.go_to, "Explore")
    step("Explore: correlations", user.click, "Correlations and VIF", "tab")
    step("Fit 2 to 5 clusters and check against chance", user.go_to, "Number of clusters")
    step("Resample for stability and intervals", user.go_to, "Cluster models")
    step("Cluster models: effects", user.click, "Effects", "tab")
    step("Compare on held-out areas, and map", user.go_to, "Map")
    step("Change the map's layer", user.choose, "Layer", "Observed Stunting")
    step("Open an area's card", user.choose, "Area", read_table(table).data["Area"][5])
    step("Make the report, the workbook and the zip", user.go_to, "Export")
    for title in ("Upload", "Explore", "Number of clusters", "Cluster models", "Map", "Export"):
        step(f"Return to {title}", user.go_to, title)
    clock.time("Download everything", lambda: user.fetch_download(page, "Download everything"))
    return clock.time("Save", lambda: user.fetch_download(page, "Save this analysis"))[1]


def through_dashboard(clock: Clock, browser: Browser, folder: Path, *files: Path) -> bytes:
    with user.serve([*LAUNCH, "--no-browser", "--port={port}"], folder) as server:
        with browser.new_context(base_url=server.url) as context:
            context.set_default_timeout(LONGEST_MS)
            saved = visit(clock, context.new_page(), *files)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0])
        clock["The server's peak memory"] = f"{peak / 2**20:.1f} GB"
    return saved


def measure(areas: int, browser: Browser) -> Clock:
    clock = Clock()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_nation(areas, folder)
        (saved := folder / "saved.gizi").write_bytes(
            through_dashboard(clock, browser, folder, *files)
        )
        for action, extra in {
            "Command: open and export everything": [],
            "Command: repeat on a table, and export": ["--table", str(files[0])],
        }.items():
            command = [*LAUNCH, "run", str(saved), *extra, "--out", str(folder / str(len(clock)))]
            clock.time(action, partial(subprocess.run, command, check=True, capture_output=True))
        through_api(clock, *files)
    return clock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[222, 700, 7_000, 83_000])
    warm_up()
    user.PATIENCE_SECONDS = LONGEST_MS // 1000
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=user.FLAGS
        )
        table = pd.DataFrame({f"{n:,}": measure(n, browser) for n in parser.parse_args().sizes})
    print(
        "| action | " + " | ".join(table.columns) + " |\n" + "| --- " * (1 + table.shape[1]) + "|"
    )
    for action, row in table.iterrows():
        print(f"| {action} | " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
