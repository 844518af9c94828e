"""Make the synthetic sample: a fictional province of 222 areas, in an empty part of the ocean.

Run `python assets/sample/make_sample.py` to write the table and the zipped shapefile beside this
script. Every name, outline and value is invented.
"""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from contourpy import contour_generator
from scipy import ndimage, stats
from scipy.cluster.vq import kmeans2

SEED = 4
AREAS, DISTRICTS = 222, 17
SIZE = 480  # The terrain is a square of this many pixels a side.
ORIGIN, DEGREES = (84.0, -9.0), 3.2
SYLLABLES = (
    "Ba Be Da Ka Ke La Le Lo Ma Me Mo Na Pa Ra Sa Se Ta Te To Wa Wo Ti Lu Su",
    "la li lo ma mbe na ndo ngi ra re ru si ta ve wa wu",
    "dori han kei lau lemi mora nai ngka nua rai ren sai sewa tui wai ya",
)
# Ridges of land as (x0, y0, x1, y1, half-width), in shares of the square.
RIDGES = [
    (0.17, 0.80, 0.36, 0.66, 0.105),
    (0.36, 0.66, 0.56, 0.62, 0.130),
    (0.56, 0.66, 0.76, 0.82, 0.052),
    (0.40, 0.58, 0.33, 0.33, 0.070),
    (0.58, 0.58, 0.67, 0.44, 0.062),
    (0.54, 0.27, 0.74, 0.19, 0.058),
    (0.85, 0.55, 0.87, 0.43, 0.036),
    (0.15, 0.44, 0.17, 0.38, 0.030),
    (0.37, 0.15, 0.39, 0.15, 0.028),
    (0.87, 0.27, 0.88, 0.28, 0.020),
]


@dataclass(frozen=True)
class Province:
    """`terrain` is above zero on land. `centres` are in pixels, ordered by `district`."""

    terrain: np.ndarray
    centres: np.ndarray
    district: np.ndarray


def smooth_noise(rng: np.random.Generator, *scales: float) -> np.ndarray:
    """A random field with unit variance and detail at each scale, strongest at the largest."""
    layers = [ndimage.gaussian_filter(rng.normal(size=(SIZE, SIZE)), scale) for scale in scales]
    field = sum(s**0.75 * stats.zscore(z, axis=None) for s, z in zip(scales, layers, strict=True))
    return stats.zscore(field, axis=None)


def at(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(field, points.T[::-1], order=1, mode="nearest")


def make_province() -> Province:
    rng = np.random.default_rng([SEED, 0])
    pixels = np.stack(np.meshgrid(np.arange(SIZE), np.arange(SIZE)), axis=-1).astype(float)
    height = np.full((SIZE, SIZE), -np.inf)
    for x0, y0, x1, y1, width in RIDGES:
        offset, along = pixels / SIZE - (x0, y0), np.array([x1 - x0, y1 - y0])
        nearest = np.clip(offset @ along / (along @ along), 0, 1)[..., None] * along
        height = np.maximum(height, width - np.linalg.norm(offset - nearest, axis=-1))
    terrain = height + 0.019 * smooth_noise(rng, 14, 6, 2.5, 1.2)
    land = pixels[terrain > 0]
    # Areas are small where people are many: along the coast and around a few towns.
    people = np.exp(0.9 * smooth_noise(rng, 22) - 14 * terrain)[terrain > 0]
    homes = rng.choice(land, 12_000, p=people / people.sum(), replace=False)
    centres = kmeans2(homes, homes[:AREAS], iter=6, minit="matrix")[0]
    centres = np.array([land[np.square(land - c).sum(axis=1).argmin()] for c in centres])
    seats, district = kmeans2(centres, DISTRICTS, iter=30, minit="++", rng=rng)
    district = np.argsort(np.argsort(seats[:, 0] - seats[:, 1]))[district]
    order = np.lexsort((centres[:, 0], district))
    return Province(terrain, centres[order], district[order])


def make_names(province: Province) -> pd.DataFrame:
    rng = np.random.default_rng([SEED, 1])
    drawn = ("".join(rng.choice(part.split()) for part in SYLLABLES) for _ in range(2 * AREAS))
    names = np.array(list(dict.fromkeys(drawn)))
    district = pd.Series(province.district)
    within = district.groupby(district).cumcount()
    return pd.DataFrame(
        {
            "Code": ((9901 + district) * 1000 + 10 * (within + 1)).astype(str),
            "Area": names[:AREAS],
            "District": names[AREAS + district],
        }
    )


def planted_clusters(province: Province) -> np.ndarray:
    """0 or 1 for each area: mostly a matter of region, partly of chance."""
    rng = np.random.default_rng([SEED, 2])
    south_east = stats.zscore(province.centres @ [0.6, -0.8])
    region = at(smooth_noise(rng, 24), province.centres)
    leaning = south_east + 0.7 * region + 0.55 * rng.normal(size=AREAS)
    return (leaning > np.quantile(leaning, 0.55)).astype(int)


def make_survey() -> tuple[np.ndarray, np.ndarray]:
    """The children measured in each area, and its setting. Towns tend to have more children."""
    rng = np.random.default_rng([SEED, 5])
    size = stats.norm.ppf(stats.rankdata(rng.normal(size=AREAS)) / (AREAS + 1))
    children = np.exp(4.9 + 0.92 * size).round().astype(int)
    return children, np.where(size + rng.normal(size=AREAS) > 0.95, "urban", "rural")


def make_table(province: Province) -> pd.DataFrame:
    rng = np.random.default_rng([SEED, 3])

    def draw(distribution: stats.rv_continuous) -> np.ndarray:
        """Values with the given distribution, a little alike among neighbours."""
        score = 0.5 * at(smooth_noise(rng, 16), province.centres) + rng.normal(size=AREAS)
        return distribution.ppf(stats.rankdata(score) / (AREAS + 1)).clip(0).round(1)

    def hinge(values: np.ndarray) -> np.ndarray:
        return np.maximum(values, 0)

    low_weight = draw(stats.gamma(1.1, scale=3.25))
    anaemia = draw(stats.beta(0.36, 0.47, scale=100))
    breastfed = draw(stats.beta(1.4, 1.27, scale=99))
    immunised = draw(stats.t(5, 86, 25.5))
    child_vitamin = draw(stats.t(5, 74, 21))
    mother_vitamin = draw(stats.t(4, 86.5, 14.8))
    first = (
        3.6 + 1.0 * hinge(low_weight - 3) + 0.2 * hinge(50 - breastfed),
        1.1 + 0.085 * hinge(85 - immunised),
    )
    # Where anaemia is rare and vitamin A common, the second comes close to the first.
    second = (
        5.5 + 0.41 * hinge(anaemia - 20) + 0.48 * hinge(80 - child_vitamin),
        1.8 + 1.7 * hinge(low_weight - 3) + 0.29 * hinge(90 - mother_vitamin),
    )
    noise = rng.multivariate_normal([0, 0], [[3, 0.4], [0.4, 0.6]], AREAS, method="cholesky").T
    children, setting = make_survey()
    noise *= np.sqrt(0.75 + 25 / children)
    stunting, wasting = hinge(np.where(planted_clusters(province), second, first) + noise).round(2)
    values = {
        "Stunting": stunting,
        "Wasting": wasting,
        "Low birth weight": low_weight,
        "Anaemia in pregnancy": anaemia,
        "Exclusive breastfeeding": breastfed,
        "Full immunisation": immunised,
        "Child vitamin A": child_vitamin,
        "Maternal vitamin A": mother_vitamin,
        "Children measured": children,
        "Setting": setting,
    }
    return make_names(province).assign(**values)


def make_outlines(province: Province) -> np.ndarray:
    """One valid coverage: wandering borders between the centres, cut by the coast."""
    rng = np.random.default_rng([SEED, 4])
    sway = [smooth_noise(rng, 6, 2.5, 1.4) for _ in "xy"]

    def wander(points: np.ndarray) -> np.ndarray:
        return points + 1.7 * np.column_stack([at(field, points) for field in sway])

    # Reefs and skerries break the surface of the shallows.
    reefs = 0.03 * np.maximum(smooth_noise(rng, 3, 1.5) - 1.3, 0)
    shore = province.terrain + reefs + 0.003 * smooth_noise(rng, 1.4, 0.8)
    rings = [shapely.Polygon(ring) for ring in contour_generator(z=shore).lines(0.0)]
    islands = shapely.get_parts(shapely.union_all([r.simplify(0.2) for r in rings if r.area > 3]))
    land = shapely.multipolygons(islands)
    straight = shapely.voronoi_polygons(shapely.multipoints(province.centres), only_edges=True)
    borders = shapely.transform(shapely.segmentize(straight, 1.6), wander)
    lines = shapely.union_all([borders, land.boundary], grid_size=0.01)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    faces = faces[shapely.contains(land, shapely.point_on_surface(faces))]

    # Each centre takes the face it is in. The other faces join the neighbour with the longest
    # shared border, or, as islets, the nearest area.
    centres = shapely.points(wander(province.centres))
    homes = shapely.STRtree(faces).nearest(centres)
    owner = np.full(len(faces), -1)
    owner[homes] = np.arange(AREAS)
    for face in np.flatnonzero(owner < 0):
        shared = shapely.length(shapely.intersection(faces[face], faces[homes]))
        owner[face] = np.argmin(shapely.distance(faces[face], faces[homes]) - shared)
    areas = [shapely.union_all(faces[owner == area]) for area in range(AREAS)]
    return shapely.transform(areas, lambda xy: (ORIGIN + xy * DEGREES / SIZE).round(6))


def write_sample(folder: Path) -> None:
    province = make_province()
    table = make_table(province)
    table.to_csv(folder / "synthetic_province.csv", index=False, lineterminator="\n")
    layer = gpd.GeoDataFrame(make_names(province), geometry=make_outlines(province), crs=4326)
    with (
        TemporaryDirectory() as scratch,
        zipfile.ZipFile(folder / "synthetic_province_boundaries.zip", "w") as archive,
    ):
        layer.to_file(Path(scratch, "synthetic_province.shp"), DBF_DATE_LAST_UPDATE="2000-01-01")
        for part in sorted(Path(scratch).iterdir()):
            archive.writestr(zipfile.ZipInfo(part.name), part.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    write_sample(Path(__file__).parent)
