"""Real ratings, which the project does not ship."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """A folder that holds ml-latest-small/ and movietweetings/, as their makers publish them."""
    if not (folder := os.environ.get("BAYESREC_TEST_DATA")):
        pytest.skip("set BAYESREC_TEST_DATA to a folder with ml-latest-small/ and movietweetings/")
    return Path(folder)
