"""The GIS files, reopened without GDAL."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapefile
import shapely
from shapely.geometry import shape

from core.analysis.settings import Settings
from core.analysis.steps import analyse
from core.analysis.tables import membership_table
from core.data.draft import Draft
from core.export.gis import gis_files
from core.figures.clusters import map_layers
from core.figures.print_map import map_bytes

QUICK = Settings(most_clusters=2, replicates=19, resamples=10)
NAMES = ["=1+1", "<b>", "</script><script>document.title='run'</script>", "$x$", "*a*", "Ñusa"]


def awkward_province():
    """Rows in reverse, one off the map, one unmeasured, and names that clash or look like code."""
    dataset = Draft.of_sample().dataset()
    columns = dict(zip(dataset.roles.predictors, ["fid", "CLUSTER", *NAMES[:4]], strict=True))
    table = dataset.table[::-1].reset_index(drop=True).rename(columns=columns)
    table.loc[: len(NAMES) - 1, "Area"] = NAMES
    table.loc[20, "Stunting"] = np.nan
    polygon = dataset.polygon[::-1].copy()
    polygon[30] = -1
    roles = replace(dataset.roles, predictors=tuple(columns.values()))
    return replace(dataset, table=table, polygon=polygon, roles=roles)


@pytest.fixture(scope="module")
def analysis():
    return analyse(awkward_province(), QUICK)


def read_geopackage(content):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        frame = pd.read_sql("select * from synthetic_results", database)
    return frame, shapely.from_wkb([blob and blob[40:] for blob in frame["geom"]])


def read_geojson(content):
    features = json.loads(content)["features"]
    shapes = [f["geometry"] and shape(f["geometry"]) for f in features]
    return pd.DataFrame(f["properties"] for f in features), shapes


def read_shapefile(content):
    files = zipfile.ZipFile(io.BytesIO(content))
    parts = {p: io.BytesIO(files.read(f"synthetic_results.{p}")) for p in ("shp", "shx", "dbf")}
    reader = shapefile.Reader(**parts)
    key = pd.read_csv(files.open("field_names.csv"), index_col="Field")["Full name"]
    frame = pd.DataFrame(record.as_dict() for record in reader.records())
    shapes = [shape(one) if one.points else None for one in reader.shapes()]
    return frame.set_axis(key[frame.columns], axis=1), shapes


READERS = {
    "results.gpkg": read_geopackage,
    "results.geojson": read_geojson,
    "results_shapefile.zip": read_shapefile,
}


@pytest.mark.parametrize("name", READERS)
def test_the_numbers_of_the_page_lie_on_the_original_polygons(analysis, name):
    frame, shapes = READERS[name](gis_files(analysis)[name]())
    dataset, placed = analysis.dataset, analysis.dataset.polygon >= 0
    originals = dataset.boundaries.geometry.to_numpy()
    assert shapely.equals(shapes[:-1], originals).all()
    found, page = frame.iloc[dataset.polygon[placed]], membership_table(analysis).frame[placed]
    assert found["Area"].tolist() == page["Area"].tolist()
    assert found["Key"].astype(str).tolist() == found["Boundary Code"].tolist()
    assert found[analysis.noun].fillna("").tolist() == page[analysis.noun].fillna("").tolist()
    for column in page.select_dtypes("floating"):
        np.testing.assert_allclose(found[column].astype(float), page[column], atol=1e-12)
    np.testing.assert_allclose(found["CLUSTER_2"], dataset.table["CLUSTER"][placed])
    residuals = map_layers(analysis)["Residual Wasting"]().values[placed]
    np.testing.assert_allclose(found["Residual Wasting"].astype(float), residuals, atol=1e-12)
    np.testing.assert_allclose(found["Wasting"] - found["Expected Wasting"], residuals, atol=1e-12)
    gap = frame.iloc[dataset.polygon[20]]
    assert pd.isna(gap["Stunting"]) and frame["Estimated Stunting"].count() == 1
    assert gap["Estimated Stunting"] == analysis.geography.estimates["Estimate"].item()
    assert gap["Note on estimated Stunting"].startswith("Estimated, not measured")
    assert set(frame["Verdict"]) == {analysis.verdict.headline}
    assert (frame["In the table"] == "no").sum() == 1


@pytest.mark.parametrize("name", READERS)
def test_a_row_without_a_boundary_keeps_its_results(analysis, name):
    frame, shapes = READERS[name](gis_files(analysis)[name]())
    last, dataset = frame.iloc[-1], analysis.dataset
    assert shapes[-1] is None and frame["On the map"].tolist() == ["yes"] * 222 + ["no"]
    assert (last["Area"], last["In the table"]) == (dataset.names[30], "yes")
    assert last["Wasting"] == pytest.approx(dataset.table["Wasting"][30])
    assert last[analysis.noun] == analysis.cluster_of_row[30]


def test_maps_and_gis_files_need_no_model(analysis):
    dataset = analysis.dataset
    bare = analyse(replace(dataset, roles=replace(dataset.roles, predictors=())), QUICK)
    layers = map_layers(bare)
    assert list(layers) == ["Observed Stunting", "Observed Wasting", "Stunting by Wasting"]
    assert b"<svg" in map_bytes(bare.dataset, layers["Stunting by Wasting"](), "svg")
    assert read_geojson(gis_files(bare)["results.geojson"]())[0]["Wasting"].count() == 222


def test_every_map_that_rests_on_clusters_carries_the_verdict(analysis):
    layers = map_layers(analysis)
    for name in analysis.cluster_names:
        assert analysis.verdict.headline in layers[f"Membership of {name}"]().caption
