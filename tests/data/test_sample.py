import numpy as np
import pandas as pd
import shapely

from assets.sample.make_sample import write_sample
from core.data import sample
from core.data.boundaries import read_boundaries
from core.data.draft import Draft
from core.data.tables import read_table


def test_the_script_reproduces_the_committed_files(tmp_path):
    write_sample(tmp_path)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / sample.TABLE.name), pd.read_csv(sample.TABLE)
    )
    made = read_boundaries(tmp_path / sample.BOUNDARIES.name).data
    np.testing.assert_allclose(
        made.bounds, Draft.of_sample().dataset().boundaries.bounds, atol=1e-3
    )


def test_the_sample_is_a_whole_province_labelled_synthetic():
    dataset = Draft.of_sample().dataset()
    assert dataset.synthetic and all("synthetic" in name for name in sample.sample_files())
    assert sorted(dataset.polygon) == list(range(222)) and dataset.complete.all()
    assert dataset.table["District"].nunique() == 17
    assert shapely.coverage_is_valid(dataset.boundaries.geometry.to_numpy())


def test_the_sample_has_the_scale_of_the_papers_table_1():
    dataset = Draft.of_sample().dataset()
    values = dataset.table[dataset.roles.model_columns]
    means = [15.01, 4.34, 3.53, 43.68, 52, 85.82, 74.13, 86.51]
    deviations = [11.85, 5.07, 3.35, 37.4, 26.12, 30.48, 25.19, 18.89]
    np.testing.assert_allclose(values.mean(), means, rtol=0.05)
    np.testing.assert_allclose(values.std(), deviations, rtol=0.15)


def test_the_template_shows_a_weight_and_a_category_without_preselecting_them():
    uploaded = Draft().with_table(read_table(sample.TABLE)).dataset()
    assert uploaded.roles == Draft.of_sample().dataset().roles
    assert list(uploaded.table)[3:] == [
        *uploaded.roles.needed_columns,
        "Children measured",
        "Setting",
    ]
