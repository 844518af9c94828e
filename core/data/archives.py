"""Collect the files of a boundary layer, whether they come loose or zipped."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from core.data.reading import Source, file_bytes, file_name
from core.errors import InputError

MAX_UNPACKED_BYTES = 2**30
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
LAYER_SUFFIXES = (*SHAPEFILE_PARTS, ".gpkg", ".geojson", ".json")


def gather_files(sources: Source | Sequence[Source]) -> dict[str, bytes]:
    """The content of each file that may belong to a layer, by name. Nothing is written to disk."""
    files: dict[str, bytes] = {}
    for source in _with_siblings(sources):
        name = file_name(source)
        if name.lower().endswith(LAYER_SUFFIXES):
            files[name] = file_bytes(source)
        elif name.lower().endswith(".zip"):
            room = MAX_UNPACKED_BYTES - sum(map(len, files.values()))
            files |= _unzip(file_bytes(source), name, room)
    return files


def _with_siblings(sources: Source | Sequence[Source]) -> Sequence[Source]:
    if not isinstance(sources, str | Path):
        return sources if isinstance(sources, Sequence) else [sources]
    path = Path(sources)
    if path.suffix.lower() != ".shp" or not path.is_file():
        return [path]
    return [
        sibling
        for sibling in sorted(path.parent.iterdir())
        if sibling.stem.lower() == path.stem.lower() and sibling.suffix.lower() in SHAPEFILE_PARTS
    ]


def _unzip(content: bytes, name: str, room: int) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if _is_wanted(member.filename)]
            if sum(member.file_size for member in members) > room:
                raise InputError(
                    f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB; "
                    "zip only the layer that you need."
                )
            files = {}
            for member in members:
                # Only these two methods unpack no further than the size that is asked for.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError(member.compress_type)
                with archive.open(member) as file:
                    files[member.filename] = file.read(member.file_size)
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(
            f"{name} is damaged, has a password or is not an ordinary zip; unpack it yourself and "
            "give the files inside."
        ) from error


def _is_wanted(name: str) -> bool:
    """macOS adds a hidden `._` twin of every file that it zips."""
    return name.lower().endswith(LAYER_SUFFIXES) and not PurePosixPath(name).name.startswith("._")
