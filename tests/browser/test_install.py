"""The wheel, and the dashboard and command that it installs, away from the checkout."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from playwright.sync_api import expect

from core.launcher import main
from core.locations import ROOT
from tests.browser.conftest import go_to, load_sample, serve


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    """The wheel unpacked where nothing can be written beside it, not even by root."""
    folder = tmp_path_factory.mktemp("site")
    zipfile.ZipFile(wheel).extractall(folder)
    for package in {path.parent for path in folder.rglob("*.py")}:
        (package / "__pycache__").touch()
    return folder


@pytest.fixture
def gizi(site, tmp_path_factory, monkeypatch):
    """The command, seeing the wheel and its dependencies but not an editable install."""
    libraries = dict.fromkeys(sysconfig.get_path(kind) for kind in ("purelib", "platlib"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), *libraries]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return [sys.executable, "-S", "-m", "core.launcher"]


@pytest.fixture
def server(gizi, tmp_path):
    with serve([*gizi, "--port", "{port}", "--no-browser"], tmp_path) as running:
        yield running


def test_the_wheel_adds_only_core_and_the_gizi_command(wheel):
    archive = zipfile.ZipFile(wheel)
    package, information = sorted({name.split("/")[0] for name in archive.namelist()})
    assert package == "core"
    assert b"gizi = core.launcher:main" in archive.read(f"{information}/entry_points.txt")
    assert not [name for name in archive.namelist() if "__pycache__" in name]


def test_a_read_only_install_exports_the_sample(gizi, site, tmp_path):
    before = set(site.rglob("*"))
    done = subprocess.run(
        [*gizi, "run", "sample", "--out", "out"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert b"The data support 2 distinct clusters." in done.stdout
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {".docx", ".xlsx", ".gizi", ".gpkg", ".html", ".pdf"} <= {path.suffix for path in files}
    assert all(path.name.startswith("synthetic") and path.stat().st_size for path in files)
    assert set(site.rglob("*")) == before


def test_the_installed_dashboard_has_its_theme_sample_and_safe_defaults(page, server):
    load_sample(page)
    go_to(page, "Home")
    button = page.get_by_role("button", name="Upload your data")
    expect(button).to_have_css("background-color", "rgb(15, 107, 102)")
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)
    sockets = server.process.net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} <= {"127.0.0.1", "::1"}
    assert any(s.status == "LISTEN" for s in sockets)


@pytest.mark.parametrize("port", ["0", "70000", "web"])
def test_an_impossible_port_is_refused_in_words(port, capsys):
    with pytest.raises(SystemExit):
        main(["--port", port])
    assert "from 1 to 65535" in capsys.readouterr().err
