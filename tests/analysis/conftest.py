from dataclasses import replace

import pytest

from core.data.draft import Draft


@pytest.fixture(scope="session")
def province():
    return Draft.of_sample().dataset()


def first_rows(dataset, count):
    return replace(dataset, table=dataset.table[:count], polygon=dataset.polygon[:count])
