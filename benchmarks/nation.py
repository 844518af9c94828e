"""A synthetic country of any size, as the two files that an analyst would upload."""

import zipfile
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely

from benchmarks.planted import NOISE, true_means

COLUMNS = ["Sanitation", "Clean water", "Immunisation", "Literacy", "Antenatal care", "Clean fuel"]
SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstw" for vowel in "aeiou"]


def write_nation(areas: int, folder: Path, seed: int = 7) -> tuple[Path, Path]:
    """A table with two planted, partly regional clusters, and a zipped shapefile of wavy cells."""
    rng = np.random.default_rng([seed, areas])
    frame = shapely.box(70, -30, 90, -20)  # open ocean
    places = rng.uniform(frame.bounds[:2], frame.bounds[2:], (areas, 2))
    cells = shapely.voronoi_polygons(shapely.multipoints(places), extend_to=frame, ordered=True)
    width = (frame.area / areas) ** 0.5
    cells = shapely.segmentize(shapely.intersection(shapely.get_parts(cells), frame), width / 8)
    shapes = shapely.transform(
        cells, lambda xy: xy + 0.04 * width * np.sin(14 * xy[:, ::-1] / width)
    )

    X = rng.uniform(0, 100, (areas, len(COLUMNS))).round(1)
    labels = (np.sin(places[:, 0] / 2) + rng.normal(size=areas) > 0).astype(int)
    Y = true_means("two", X)[labels, :, np.arange(areas)] + 2 * NOISE * rng.normal(size=(areas, 2))
    digits = np.unravel_index(rng.choice(len(SYLLABLES) ** 4, areas, False), (len(SYLLABLES),) * 4)
    names = ["".join(parts).title() for parts in np.array(SYLLABLES)[np.transpose(digits)]]
    keys = pd.DataFrame({"Code": [f"S{k:06}" for k in range(areas)], "Area": names})

    table, boundaries = folder / f"synthetic_{areas}.csv", folder / f"synthetic_{areas}.zip"
    values = pd.DataFrame(
        np.hstack([Y.clip(0).round(1), X]), columns=["Stunting", "Wasting", *COLUMNS]
    )
    keys.join(values).to_csv(table, index=False)
    geopandas.GeoDataFrame(keys, geometry=shapes, crs=4326).to_file(folder / f"layer_{areas}.shp")
    with zipfile.ZipFile(boundaries, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part in folder.glob(f"layer_{areas}.*"):
            archive.write(part, part.name)
    return table, boundaries
