"""Where the dashboard's own files lie: beside `core` in a checkout, inside it in the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_PACKAGED = _PACKAGE / "dashboard"

ROOT = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"
