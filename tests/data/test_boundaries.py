import io
import tempfile
import zipfile

import numpy as np
import pytest
import shapely

from core.data import archives, boundaries
from core.data.boundaries import read_boundaries
from core.data.reading import Question
from core.errors import InputError


@pytest.fixture
def layer(squares):
    return squares(code=["01", "02"], name=["Muná", "Wolio"])


def upload(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def parts(layer, folder, without=()):
    layer.to_file(folder / "areas.shp")
    return {p.name: p.read_bytes() for p in folder.glob("areas.*") if p.suffix not in without}


def loose(files):
    return [upload(name, content) for name, content in files.items()]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return upload("areas.zip", content.getvalue())


def assert_is_layer(result):
    assert result.data.crs.to_epsg() == 4326
    assert result.data["code"].tolist() == ["01", "02"]
    assert result.data["name"].tolist() == ["Muná", "Wolio"]
    np.testing.assert_allclose(result.data.total_bounds, [122, -4, 124, -3])


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "geojson"])
@pytest.mark.parametrize("crs", [4326, 32751])
def test_every_format_and_projection_gives_longitude_and_latitude(layer, tmp_path, suffix, crs):
    layer.to_crs(crs).to_file(tmp_path / f"areas.{suffix}")
    assert_is_layer(read_boundaries(tmp_path / f"areas.{suffix}"))


def test_loose_parts_and_a_zip_from_a_mac_read_alike(layer, tmp_path):
    files = parts(layer, tmp_path)
    assert_is_layer(read_boundaries(loose(files)))
    nested = {f"maps/{name.upper()}": content for name, content in files.items()}
    assert_is_layer(read_boundaries(zipped(nested | {"__MACOSX/maps/._AREAS.SHP": b"x"})))


@pytest.mark.parametrize("suffix", [".shp", ".dbf"])
def test_a_missing_part_is_named(layer, tmp_path, suffix):
    with pytest.raises(InputError, match=f"without areas{suffix}"):
        read_boundaries(loose(parts(layer, tmp_path, without=[suffix])))


def test_only_longitude_and_latitude_do_without_a_projection(layer, tmp_path):
    result = read_boundaries(loose(parts(layer, tmp_path, without=[".prj"])))
    assert_is_layer(result)
    assert "no projection" in result.notes[0]
    files = loose(parts(layer.to_crs(32751), tmp_path, without=[".prj"]))
    with pytest.raises(Question, match=r"\.prj") as asked:
        read_boundaries(files)
    assert_is_layer(read_boundaries(files, crs=asked.value.answers["UTM zone 51S (EPSG:32751)"]))
    assert_is_layer(read_boundaries(files, crs="epsg: 32751"))
    for wrong in ("UTM", "999999", "4326"):
        with pytest.raises(Question):
            read_boundaries(files, crs=wrong)


def test_a_missing_index_is_rebuilt_and_named(layer, tmp_path):
    result = read_boundaries(loose(parts(layer, tmp_path, without=[".shx"])))
    assert_is_layer(result)
    assert "areas.shx" in result.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_survive_a_missing_code_page(layer, tmp_path, encoding):
    layer.to_file(tmp_path / "areas.shp", encoding=encoding)
    (tmp_path / "areas.cpg").unlink()
    assert_is_layer(read_boundaries(tmp_path / "areas.shp"))


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "geojson"])
def test_too_many_polygons_are_refused(layer, tmp_path, monkeypatch, suffix):
    layer.to_file(tmp_path / f"areas.{suffix}")
    monkeypatch.setattr(boundaries, "MAX_POLYGONS", 1)
    with pytest.raises(InputError, match="limit of 1 polygons"):
        read_boundaries(tmp_path / f"areas.{suffix}")


def test_parts_of_different_shapefiles_are_refused(layer, tmp_path):
    files = parts(layer, tmp_path) | {"areas.dbf": parts(layer.head(1), tmp_path)["areas.dbf"]}
    with pytest.raises(InputError, match="do not belong together"):
        read_boundaries(loose(files))


def test_faulty_shapes_are_repaired_or_set_aside_by_name(layer, tmp_path):
    bow_tie = shapely.Polygon([(0, 0, 5), (2, 2, 5), (2, 0, 5), (0, 2, 5)])
    result = read_boundaries(loose(parts(layer.set_geometry([bow_tie, None], crs=4326), tmp_path)))
    (shape,) = result.data.geometry
    assert shape.is_valid and not shape.has_z and shape.area == 2
    assert "Muná" in result.notes[0] and "Wolio" in result.notes[1]


def test_points_are_not_boundaries(layer, tmp_path):
    with pytest.raises(InputError, match="no polygons"):
        read_boundaries(loose(parts(layer.set_geometry(layer.representative_point()), tmp_path)))


def test_several_layers_are_asked_about(layer, tmp_path):
    path = tmp_path / "all.gpkg"
    layer.head(1).to_file(path, layer="province")
    layer.to_file(path, layer="districts")
    with pytest.raises(Question) as asked:
        read_boundaries(path)
    assert_is_layer(read_boundaries(path, layer=asked.value.answers["all.gpkg: districts"]))


@pytest.mark.parametrize("name", ["areas.shp", "areas.gpkg", "areas.geojson", "areas.vrt"])
def test_a_file_that_points_at_another_is_not_followed(layer, tmp_path, name):
    files = parts(layer, tmp_path) if name == "areas.shp" else {}
    layer.to_file(tmp_path / "other.gpkg")
    files[name] = (
        '<OGRVRTDataSource><OGRVRTLayer name="other">'
        f"<SrcDataSource>{tmp_path / 'other.gpkg'}</SrcDataSource>"
        "</OGRVRTLayer></OGRVRTDataSource>"
    ).encode()
    with pytest.raises(InputError, match="damaged|No boundaries"):
        read_boundaries(loose(files))


def test_a_zip_that_is_damaged_or_unpacks_too_large_is_refused(monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        read_boundaries(upload("areas.zip", b"not a zip"))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_boundaries(zipped({"areas.shp": bytes(1001)}))


def test_nothing_is_left_on_disk(layer, tmp_path, monkeypatch):
    files = parts(layer, tmp_path)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert_is_layer(read_boundaries(zipped({f"../{n}": content for n, content in files.items()})))
    with pytest.raises(InputError):
        read_boundaries(loose(files | {"areas.shp": files["areas.shp"][:50]}))
    assert not list(scratch.iterdir())
