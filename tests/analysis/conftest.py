from dataclasses import replace

import pytest

from core.data.sample import load_sample


@pytest.fixture(scope="session")
def province():
    return load_sample()


def first_rows(dataset, count):
    return replace(dataset, table=dataset.table[:count], polygon=dataset.polygon[:count])
