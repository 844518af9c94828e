"""The `gizi` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from core import __version__
from core.errors import InputError
from core.locations import ROOT


def main(arguments: Sequence[str] | None = None) -> None:
    """Open the dashboard, or run an analysis without it."""
    parser = argparse.ArgumentParser(prog="gizi", description="Open the Gizi Atlas dashboard.")
    parser.add_argument("--version", action="version", version=f"Gizi Atlas {__version__}")
    parser.add_argument(
        "--port", type=_port, help="port to listen on (default: the first free one from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    run = parser.add_subparsers(dest="command").add_parser(
        "run",
        help="write an analysis's full export without a browser",
        description="Write the full export of a saved analysis, or repeat it on a new table.",
    )
    run.add_argument("analysis", help="a saved analysis (.gizi), or the word sample")
    run.add_argument("--table", type=Path, help="a new table to repeat the analysis on")
    run.add_argument(
        "--out", type=Path, required=True, help="a new or empty folder for the results"
    )
    run.add_argument("--overwrite", action="store_true", help="write into a folder that has files")
    run.add_argument(
        "--decimal-comma", action="store_true", help="write CSV files with semicolons and 12,5"
    )
    options = parser.parse_args(arguments)
    if options.command:
        _run(options)
    else:
        _serve(options)


def _run(options: argparse.Namespace) -> None:
    from core.command import run

    for stream in (sys.stdout, sys.stderr):  # names may hold letters that a console lacks
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        run(options.analysis, options.table, options.out, options.overwrite, options.decimal_comma)
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename} cannot be written ({error.strerror}); choose another folder.")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


def _serve(options: argparse.Namespace) -> None:
    """Streamlit reads its settings from the folder beside `app.py`."""
    from streamlit.web.cli import main as streamlit

    from core.analysis.warmup import start_warm_up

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
