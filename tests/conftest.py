import os

import numpy as np
import pytest
from hypothesis import settings as hypothesis_settings

pytest_plugins = [
    "tests.support.camps",
    "tests.support.databases",
    "tests.support.service",
    "tests.support.real_data",
]

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in os.environ:
        if name.startswith("BAYESREC_") and not name.startswith("BAYESREC_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
