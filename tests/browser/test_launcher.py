import sys

import pytest
from playwright.sync_api import expect

from core.launcher import main
from core.locations import ROOT
from tests.browser.conftest import open_page, serve


@pytest.fixture
def server(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [sys.executable, "-m", "core.launcher", "--port", "{port}", "--no-browser"]
    with serve(command, tmp_path) as running:
        yield running


def test_from_any_folder_the_command_serves_the_themed_dashboard_on_localhost(page, server):
    open_page(page)
    button = page.get_by_role("button", name="Upload your data")
    expect(button).to_have_css("background-color", "rgb(15, 107, 102)")
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)
    log = server.log.read_text(errors="replace")
    assert server.url in log
    assert "Network URL" not in log


@pytest.mark.parametrize("port", ["0", "70000", "web"])
def test_an_impossible_port_is_refused_in_words(port, capsys):
    with pytest.raises(SystemExit):
        main(["--port", port])
    assert "from 1 to 65535" in capsys.readouterr().err
