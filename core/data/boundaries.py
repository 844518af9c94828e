"""Read boundaries from a shapefile, a GeoPackage or GeoJSON.

GDAL picks a driver from a file's content, and some drivers follow paths and URLs. So it is shown
only copies, under names of our choosing, whose first bytes prove them a shapefile or GeoPackage.
GeoJSON, whose `crs` member may be a link, never reaches it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import pyogrio
import shapely
from charset_normalizer import from_bytes
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, network
from pyproj.exceptions import ProjError

from core.data.archives import SHAPEFILE_PARTS, gather_files
from core.data.dataset import polygon_labels
from core.data.reading import Question, Reading, Source, listed, quoted
from core.errors import InputError

MAX_POLYGONS = 200_000
PROJECTIONS = {
    f"UTM zone {zone}{half} (EPSG:{base + zone})": str(base + zone)
    for zone in range(46, 55)
    for half, base in (("N", 32600), ("S", 32700))
} | {"Web Mercator (EPSG:3857)": "3857"}

_CODE_PAGES = {"utf_8": b"UTF-8", "cp1252": b"1252"}
_DAMAGED = "{name} is damaged or is not the kind of file that its name says; export it again."
_READ_ERRORS = (DataSourceError, DataLayerError, ProjError, shapely.errors.ShapelyError)
_CONTENT_ERRORS = (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError)

Layers = dict[str, Callable[[], gpd.GeoDataFrame]]


def read_boundaries(
    sources: Source | Sequence[Source], layer: str | None = None, crs: str | None = None
) -> Reading[gpd.GeoDataFrame]:
    """Read valid, flat polygons in EPSG:4326 from one or several paths or open binary files.

    Raises `Question`, an `InputError`, where there are several layers and `layer` names none, and
    where the file lacks a usable projection and `crs`, an EPSG code, gives none.
    """
    files = gather_files(sources)
    with TemporaryDirectory(prefix="gizi-") as folder:
        name = listed(files)
        try:
            layers = _find_layers(files, Path(folder))
            name = _choose(layers, layer)
            return _tidy(layers[name](), name, crs)
        except InputError:
            raise
        except _READ_ERRORS + _CONTENT_ERRORS as error:
            raise InputError(_DAMAGED.format(name=name)) from error


def _find_layers(files: dict[str, bytes], folder: Path) -> Layers:
    layers: Layers = {}
    shapefiles: dict[str, dict[str, bytes]] = {}
    for number, (name, content) in enumerate(files.items()):
        path = PurePosixPath(name)
        suffix = path.suffix.lower()
        if suffix in SHAPEFILE_PARTS:
            stem = str(path.with_suffix(""))
            stem = next((seen for seen in shapefiles if seen.lower() == stem.lower()), stem)
            shapefiles.setdefault(stem, {})[suffix] = content
        elif suffix == ".gpkg":
            layers |= _geopackage_layers(name, content, folder / f"{number}.gpkg")
        elif suffix == ".geojson" or re.search(rb'"Feature(Collection)?"', content):
            layers[name] = partial(_read_geojson, content)
    whole = {stem: parts for stem, parts in shapefiles.items() if ".shp" in parts}
    for stem, parts in (whole if whole or layers else shapefiles).items():
        layers[f"{stem}.shp"] = partial(_read_shapefile, stem, parts, folder)
    return layers


def _choose(layers: Layers, layer: str | None) -> str:
    if not layers:
        raise InputError(
            "No boundaries were found; give a shapefile (zipped, or its .shp, .shx, .dbf and .prj "
            "parts together), a GeoPackage or a GeoJSON file."
        )
    if len(layers) == 1:
        return next(iter(layers))
    if layer is None or layer not in layers:
        raise Question(
            f"There are several layers ({listed(layers)}); choose the one with your areas.",
            "layer",
            {name: name for name in layers},
        )
    return layer


def _read_shapefile(stem: str, parts: dict[str, bytes], folder: Path) -> gpd.GeoDataFrame:
    if lacking := [stem + suffix for suffix in (".shp", ".dbf") if suffix not in parts]:
        raise InputError(
            f"The shapefile is incomplete without {listed(lacking)}; give all of its parts "
            "together, or one zip that holds them."
        )
    if not parts[".shp"].startswith(b"\0\0\x27\x0a"):
        raise InputError(_DAMAGED.format(name=f"{stem}.shp"))
    notes = []
    if ".shx" not in parts:
        parts = parts | {".shx": _shape_index(parts[".shp"])}
        notes.append(f"{stem}.shx is missing, and was rebuilt from {stem}.shp.")
    shapes, records = (len(parts[".shx"]) - 100) // 8, int.from_bytes(parts[".dbf"][4:8], "little")
    _check_count(records, f"{stem}.shp")
    if shapes != records:
        raise InputError(
            f"The parts of {stem}.shp do not belong together, as there are {shapes:,} shapes but "
            f"{records:,} rows of attributes; export the shapefile again."
        )
    if ".cpg" not in parts and parts[".dbf"][29:30] == b"\0":  # Nor does the .dbf name an encoding.
        text = parts[".dbf"][int.from_bytes(parts[".dbf"][8:10], "little") : -1]
        if decoded := from_bytes(text, cp_isolation=list(_CODE_PAGES), threshold=1).best():
            parts = parts | {".cpg": _CODE_PAGES[decoded.encoding]}
    for suffix, content in parts.items():
        (folder / f"layer{suffix}").write_bytes(content)
    frame = pyogrio.read_dataframe(folder / "layer.shp", max_features=MAX_POLYGONS + 1)
    frame.attrs["notes"] = notes
    return frame


def _shape_index(shp: bytes) -> bytes:
    """The .shx part: the .shp's header, then each record's offset and length in 16-bit words."""
    entries: list[bytes] = []
    offset = 100
    while offset + 8 <= len(shp) and len(entries) <= MAX_POLYGONS:
        length = shp[offset + 4 : offset + 8]
        entries.append((offset // 2).to_bytes(4, "big") + length)
        offset += 8 + 2 * int.from_bytes(length, "big")
    return shp[:24] + (50 + 4 * len(entries)).to_bytes(4, "big") + shp[28:100] + b"".join(entries)


def _geopackage_layers(name: str, content: bytes, path: Path) -> Layers:
    if not content.startswith(b"SQLite format 3\0") or content[68:70] != b"GP":
        raise InputError(_DAMAGED.format(name=name))
    path.write_bytes(content)
    found = [
        layer
        for layer, kind in pyogrio.list_layers(path)
        if kind and not re.search("Point|Line", kind)
    ]
    read = partial(pyogrio.read_dataframe, path, max_features=MAX_POLYGONS + 1)
    return {
        name if len(found) == 1 else f"{name}: {layer}": partial(read, layer=layer)
        for layer in found
    }


def _read_geojson(content: bytes) -> gpd.GeoDataFrame:
    document = json.loads(content)
    features = [{"properties": {}} | feature for feature in document.get("features", [document])]
    frame = gpd.GeoDataFrame.from_features(features)
    if "id" not in frame and all("id" in feature for feature in features):
        frame["id"] = [feature["id"] for feature in features]
    code = re.search(r"EPSG:[\d.]*:?(?<=:)(\d+)", json.dumps(document.get("crs")))
    return frame.set_crs(int(code[1]) if code else 4326)


def _check_count(polygons: int, name: str) -> None:
    if polygons > MAX_POLYGONS:
        raise InputError(
            f"{name} has more than the limit of {MAX_POLYGONS:,} polygons; keep only your region."
        )


def _tidy(frame: gpd.GeoDataFrame, name: str, crs: str | None) -> Reading[gpd.GeoDataFrame]:
    _check_count(len(frame), name)
    for column in frame.columns[frame.dtypes == "object"]:
        frame[column] = frame[column].astype("str")
    labels, notes = polygon_labels(frame), list(frame.attrs.pop("notes", []))
    shapes = shapely.force_2d(frame.geometry.to_numpy())
    broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    for i in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        shapes[i] = shapely.union_all([part for part in shapes[i].geoms if part.area > 0])
    usable = shapely.area(shapes) > 0
    if not usable.any():
        raise InputError(f"{name} holds no polygons; give a layer of areas, not points or lines.")
    if (broken & usable).any():
        notes.append(f"Faulty outlines were repaired: {listed(labels[broken & usable])}.")
    if not usable.all():
        notes.append(f"Shapes without an area were set aside: {listed(labels[~usable])}.")
    frame = frame.set_geometry(shapes, crs=frame.crs)[usable].reset_index(drop=True)
    if crs is not None:
        frame = frame.set_crs(_projection(crs), allow_override=True)
        notes.append(f"{name} was read in the projection that you gave, {frame.crs.name}.")
    elif frame.crs is None or not (frame.crs.is_geographic or frame.crs.is_projected):
        frame = frame.set_crs(4326, allow_override=True)
        notes.append(f"{name} names no projection and was read as longitude and latitude.")
    elif frame.crs.is_projected and (np.abs(frame.total_bounds) <= [180, 90, 180, 90]).all():
        notes.append(
            f"{name} names the projection {frame.crs.name}, in which it would be under 400 metres "
            "wide, so it was read as longitude and latitude."
        )
        frame = frame.set_crs(4326, allow_override=True)
    network.set_network_enabled(False)  # A projection may name a grid to download.
    frame = frame.to_crs(4326)
    if not (np.abs(frame.total_bounds) <= [360, 90.001, 360, 90.001]).all():
        raise Question(
            f"The coordinates of {name} are not longitude and latitude, and its projection is "
            "missing or wrong; add the shapefile's .prj part, or give the projection's EPSG code.",
            "crs",
            PROJECTIONS,
        )
    return Reading(frame, tuple(notes), PurePosixPath(name).name)


def _projection(code: str) -> CRS:
    """Only a number is passed on, since a projection in words may name files to open."""
    number = re.fullmatch(r"(?:EPSG\W*)?(\d{4,6})", str(code).strip(), re.IGNORECASE)
    with suppress(ProjError):
        if number and ((crs := CRS.from_epsg(number[1])).is_geographic or crs.is_projected):
            return crs
    raise Question(
        f"{quoted(str(code))} is not the EPSG code of a projection; give a number such as 32751.",
        "crs",
        PROJECTIONS,
    )
