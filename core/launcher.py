"""The `gizi` command."""

import argparse
from collections.abc import Sequence

from core import __version__
from core.locations import ROOT


def main(arguments: Sequence[str] | None = None) -> None:
    """Open the dashboard. Streamlit reads its settings from the folder beside `app.py`."""
    parser = argparse.ArgumentParser(prog="gizi", description="Open the Gizi Atlas dashboard.")
    parser.add_argument("--version", action="version", version=f"Gizi Atlas {__version__}")
    parser.add_argument(
        "--port", type=_port, help="port to listen on (default: the first free one from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    options = parser.parse_args(arguments)

    from streamlit.web.cli import main as streamlit

    from core.analysis.jobs import start_warm_up

    command = ["run", str(ROOT / "app.py")]
    if options.port is not None:
        command.append(f"--server.port={options.port}")
    if options.no_browser:
        command.append("--server.headless=true")
    start_warm_up()
    streamlit(command, prog_name="gizi")


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


if __name__ == "__main__":
    main()
