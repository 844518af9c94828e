"""The results joined to the boundaries as they were read, for QGIS and its like."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.table import area_columns
from core.data.dataset import attributes
from core.export.files import csv_bytes, zip_bytes
from core.figures.estimates import ESTIMATED
from core.figures.layers import boundaries_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_RESERVED = ("fid", "geom", "geometry")
_SHAPEFILE_LETTERS = 10


def gis_files(analysis: AreaAnalysis) -> dict[str, Callable[[], bytes]]:
    """Each file's maker by its name; none without boundaries."""
    if analysis.dataset.boundaries is None:
        return {}
    return {
        "results.gpkg": partial(_one_file, analysis, "GPKG"),
        "results.geojson": partial(
            _one_file, analysis, "GeoJSON", RFC7946="YES", COORDINATE_PRECISION="15"
        ),
        "results_shapefile.zip": partial(_shapefile, analysis),
    }


def joined_results(analysis: AreaAnalysis) -> GeoDataFrame:
    """The polygons in the order of the boundary file, then the rows that have none."""
    dataset, boundaries = analysis.dataset, boundaries_of(analysis.dataset)
    placed = dataset.polygon >= 0
    rows = pd.concat([values.rename(name) for name, values in _fields(analysis)], axis=1)
    feature = np.where(placed, dataset.polygon, len(boundaries) + np.cumsum(~placed) - 1)
    features = pd.RangeIndex(len(boundaries) + (~placed).sum())
    results = rows.set_axis(feature).reindex(features)
    results.isetitem(list(results).index("Area"), [*dataset.polygon_names, *dataset.names[~placed]])
    flags = {"In the table": features.isin(feature), "On the map": features < len(boundaries)}
    notes = pd.DataFrame({name: np.where(flag, "yes", "no") for name, flag in flags.items()})
    if analysis.verdict:
        notes["Verdict"] = analysis.verdict.headline
    if dataset.synthetic:
        notes["Data"] = "Synthetic, not a real place"
    # Nullable types keep whole-number codes whole beside the rows that have no boundary.
    own = attributes(boundaries).convert_dtypes().add_prefix("Boundary ")
    frame = pd.concat([results, notes, own], axis=1)
    frame.columns = pd.Index(_distinct(frame.columns))
    return frame.set_geometry(boundaries.geometry.reindex(features).to_numpy(), crs=boundaries.crs)


def _fields(analysis: AreaAnalysis) -> Iterator[tuple[str, pd.Series]]:
    """Names with a value for each row of the table. Users' names may repeat one of ours."""
    dataset = analysis.dataset
    yield from area_columns(dataset).convert_dtypes().items()
    if found := analysis.clustering:
        yield analysis.noun, analysis.cluster_of_row
        for name, membership in zip(analysis.cluster_names, found.membership.T, strict=True):
            yield f"Membership of {name}", analysis.per_row(membership)
    if analysis.stability:
        yield "Stays in resamples", analysis.per_row(analysis.stability.stays)
    for r, response in enumerate(dataset.roles.responses):
        yield response, dataset.values[response]
        if analysis.groups:
            yield f"Expected {response}", analysis.per_row(analysis.expected[r])
            yield f"Residual {response}", analysis.per_row(analysis.residuals[r])
    if analysis.geography and analysis.geography.comparison:
        made = analysis.geography.estimates.dropna(subset="Estimate").set_index("Row")
        for response, rows in made.groupby("Response", sort=False):
            rows = rows.assign(Note=(f"{ESTIMATED}. " + rows["Note"]).str.strip())
            rows = rows.reindex(dataset.table.index)
            yield f"Estimated {response}", rows["Estimate"]
            yield f"Typical error of estimated {response}", rows["Typical error"]
            yield f"Note on estimated {response}", rows["Note"]
    for column in dataset.roles.needed_columns[len(dataset.roles.responses) :]:
        yield column, dataset.table[column]


def _distinct(names: Iterable[str], letters: int = 200) -> list[str]:
    """Names that differ even without regard to case, as GIS formats demand."""
    taken, distinct = set(_RESERVED), []
    for name in names:
        endings = (f"_{number}" if number > 1 else "" for number in count(1))
        tries = (name[: letters - len(ending)] + ending for ending in endings)
        distinct.append(next(one for one in tries if one.casefold() not in taken))
        taken.add(distinct[-1].casefold())
    return distinct


def _short(name: str) -> str:
    """Ten plain letters at most, shared out between the first words and the last."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = [word for word in re.findall(r"[a-z0-9]+", plain.lower()) if word not in ("of", "in")]
    if not words or words[0][0].isdigit():
        words.insert(0, "x")
    if len(whole := "_".join(words)) <= _SHAPEFILE_LETTERS:
        return whole
    return "_".join([word[:3] for word in words[:-1][:2]] + words[-1:])


def _description(analysis: AreaAnalysis) -> str:
    dataset = analysis.dataset
    sentences = ["Results from Gizi Atlas, with one feature for each polygon."]
    if analysis.groups:
        sentences.append("Expected values and residuals come from the model for all areas.")
    if analysis.verdict:
        sentences.append(str(analysis.verdict))
    if absent := (dataset.polygon < 0).sum():
        sentences.append(
            f"Rows without a boundary ({absent:,} of {len(dataset.table):,}) come last, as "
            "features without geometry."
        )
    return " ".join(sentences)


def _layer_name(analysis: AreaAnalysis) -> str:
    return "synthetic_results" if analysis.dataset.synthetic else "results"


def _one_file(analysis: AreaAnalysis, driver: str, **options: str) -> bytes:
    buffer = io.BytesIO()
    options["DESCRIPTION"] = _description(analysis)
    frame = joined_results(analysis)
    frame.to_file(buffer, driver=driver, layer=_layer_name(analysis), layer_options=options)
    return buffer.getvalue()


def _shapefile(analysis: AreaAnalysis) -> bytes:
    frame = joined_results(analysis)
    names = list(attributes(frame))
    short = _distinct(map(_short, names), _SHAPEFILE_LETTERS)
    with TemporaryDirectory() as folder:
        renamed = frame.rename(columns=dict(zip(names, short, strict=True)))
        renamed.to_file(Path(folder, f"{_layer_name(analysis)}.shp"), encoding="UTF-8")
        files = {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}
    files["field_names.csv"] = csv_bytes(pd.DataFrame({"Field": short, "Full name": names}))
    files["about.txt"] = _description(analysis).encode("utf-8-sig")
    return zip_bytes(files)
