"""The suites are too slow for CI, which can still see that they find what they import."""

from importlib import import_module

import pytest

from benchmarks.__main__ import PLANNED, SUITES


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_has_its_entry_point(suite):
    if needed := {"cluster": "ray", "vabmf": "torch"}.get(suite):
        pytest.importorskip(needed)
    module = import_module(f"benchmarks.{suite}")
    assert callable(module.run if suite in PLANNED else module.main)
