import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from benchmarks.nfhs import TABLE

FIXTURES = Path(__file__).with_name("fixtures")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def skip_unless_ci(reason):
    """What may be absent on a contributor's machine must be there in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GIZI_REAL_DATA")
    if not folder or not Path(folder).is_dir():
        skip_unless_ci("GIZI_REAL_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def nfhs(real_data):
    return pd.read_csv(real_data / TABLE)
