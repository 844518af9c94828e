"""A fresh server, a Chromium page that watches it, and the steps that a user takes."""

import io
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect, sync_playwright

from core.locations import ROOT
from tests.conftest import skip_unless_ci

PATIENCE_SECONDS = 180
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
STREAMLIT = [sys.executable, "-m", "streamlit", "run"]

expect.set_options(timeout=30_000)


@dataclass(frozen=True)
class Server:
    url: str
    log: Path
    process: psutil.Process


@contextmanager
def serve(command, folder):
    """Run a command that takes `{port}`, from `folder`, until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = folder / "server.log"
    with log.open("wb") as output:
        command = [str(part).replace("{port}", str(port)) for part in command]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
    try:
        until(lambda: process.poll() is not None or _listening(port), "the server to start")
        assert process.poll() is None, log.read_text(errors="replace")
        yield Server(f"http://localhost:{port}", log, psutil.Process(process.pid))
    finally:
        process.kill()
        process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until(condition, what, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.1)


def serve_script(folder, script=ROOT / "app.py"):
    return serve([*STREAMLIT, script, "--server.port={port}", "--server.headless=true"], folder)


def serve_source(folder, source):
    """A small app of a test's own, with the dashboard's settings and imports."""
    shutil.copytree(ROOT / ".streamlit", folder / ".streamlit")
    script = folder / "small_app.py"
    script.write_text(f"import sys\nsys.path.insert(0, {str(ROOT)!r})\n{source}", encoding="utf-8")
    return serve_script(folder, script)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One for all tests, each of which is a user of its own. Some modules start their own."""
    with serve_script(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        skip_unless_ci("browser tests need Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, server):
    """A blank tab. The test fails if it asks for anything beyond the server or meets a fault."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1400, "height": 1000})
    context.set_default_timeout(60_000)
    outside, logged = [], len(server.log.read_text(errors="replace"))

    def is_outside(url):
        parts = urlsplit(url)
        return parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(server.url).netloc

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context.route(is_outside, refuse)
    tab = context.new_page()
    tab.on("websocket", lambda link: is_outside(link.url) and outside.append(link.url))
    yield tab
    # The browser fetches a tab's icon itself, where a route does not see it.
    outside += filter(is_outside, tab.eval_on_selector_all("link", "all => all.map(l => l.href)"))
    context.close()
    assert not outside, f"The page asked for {outside}."
    log = server.log.read_text(errors="replace")[logged:]
    assert "Traceback" not in log, log


_AT_REST = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = '[data-testid=stProgress], [data-testid=stSkeleton], [data-stale=true]';
    const resting = app?.dataset.testScriptState === 'notRunning'
        && app.dataset.testConnectionState === 'CONNECTED'
        && app.querySelector('h1') && !app.querySelector(busy);
    if (app?.querySelector('[data-testid=stException]')) return true;
    window.restingSince = resting ? window.restingSince ?? Date.now() : null;
    return resting && Date.now() - window.restingSince > 600;
}"""


def wait_until_idle(page):
    """Wait until the script and any background job on the page have finished without a fault."""
    page.evaluate("window.restingSince = null")
    page.wait_for_function(_AT_REST, polling=50, timeout=PATIENCE_SECONDS * 1000)
    assert not page.get_by_test_id("stException").all_inner_texts()


def open_page(page, path=""):
    """Load a URL such as "explore", which begins a new visit with no data."""
    page.goto(f"/{path}")
    wait_until_idle(page)


def go_to(page, title):
    """Follow the sidebar's link with this title, keeping the visit."""
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    expect(page).to_have_title(f"{title} · Gizi Atlas")
    wait_until_idle(page)


def click(page, label, role="button"):
    page.get_by_role(role, name=label).click()
    wait_until_idle(page)


def load_sample(page):
    """Begin a visit with the sample, which ends on Explore."""
    open_page(page)
    click(page, "Try the synthetic sample")


def _widget(page, kind, label):
    labelled = page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
    return page.get_by_test_id(kind).filter(has=labelled)


def _pick(page, widget, option):
    if page.get_by_test_id("stApp").get_attribute("data-test-script-state") != "notRunning":
        wait_until_idle(page)  # A list closes if the page moves under it.
    field = widget.get_by_role("combobox")
    field.click()
    field.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def choose(page, label, option):
    """Pick an option in a select box."""
    _pick(page, _widget(page, "stSelectbox", label), option)
    wait_until_idle(page)


def choose_many(page, label, options):
    """Make these the only choices in a multiselect."""
    widget = _widget(page, "stMultiSelect", label)
    clear = widget.get_by_role("button", name="Clear all")
    if clear.count():
        clear.click()
        wait_until_idle(page)
    for option in options:
        _pick(page, widget, option)
        widget.get_by_role("combobox").blur()
        wait_until_idle(page)


def fetch_download(page, label):
    """Press a download button, and return the file's name and bytes."""
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def assert_map_drawn(page, colours=None, index=0):
    """Each colour must fill more of the map than a legend key could.

    Without `colours`, two of any kind will do, greys apart.
    """
    canvas = page.locator(".maplibregl-canvas").nth(index)
    canvas.scroll_into_view_if_needed()

    def drawn():
        picture = Image.open(io.BytesIO(page.screenshot(clip=canvas.bounding_box())))
        found = picture.convert("RGB").getcolors(picture.width * picture.height)
        filled = np.array([colour for count, colour in found if count > 400])
        if colours is None:
            return (np.ptp(filled, axis=1) > 30).sum() >= 2
        wanted = map(ImageColor.getrgb, colours)
        return all(np.abs(filled - colour).max(axis=1).min() <= 2 for colour in wanted)

    until(drawn, "the map's colours to show", seconds=45)
