import json
from dataclasses import replace

import numpy as np
import pytest

from posterior.errors import InputError
from posterior.recommender import Recommender
from posterior.snapshot import Snapshot, SnapshotError
from tests.support.camps import ITEMS, LIKES_A
from tests.support.films import films


@pytest.fixture
def folder(camps_snapshot, tmp_path):
    camps_snapshot.save(tmp_path / "model")
    return tmp_path / "model"


def answers(snapshot):
    recommender = Recommender(snapshot)
    return recommender.predict(recommender.user(LIKES_A), recommender.rows([*ITEMS, "unseen"]))


def test_a_loaded_snapshot_gives_the_same_answers(camps_snapshot, folder):
    loaded = Snapshot.load(folder)
    np.testing.assert_equal(answers(loaded), answers(camps_snapshot))
    assert loaded.report == camps_snapshot.report


@pytest.mark.parametrize("name", ["factors.designs.npy", "items.json", "manifest.json"])
@pytest.mark.parametrize("damage", ["truncated", "missing"])
def test_a_damaged_snapshot_is_refused(folder, name, damage):
    if damage == "missing":
        (folder / name).unlink()
    else:
        (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(SnapshotError):
        Snapshot.load(folder)


def test_a_newer_format_is_refused_by_name(folder):
    (folder / "manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(SnapshotError, match=r"format 2.*Upgrade"):
        Snapshot.load(folder)


def test_a_snapshot_is_never_overwritten(camps_snapshot, folder):
    with pytest.raises(InputError, match="in use"):
        camps_snapshot.save(folder)


def test_a_model_that_is_not_finite_leaves_nothing(camps_snapshot, tmp_path):
    factors = replace(camps_snapshot.factors, basis=camps_snapshot.factors.basis * np.nan)
    with pytest.raises(FloatingPointError):
        replace(camps_snapshot, factors=factors).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_large_arrays_are_mapped_and_small_ones_copied(tmp_path):
    films().recommender.snapshot.save(tmp_path / "model")
    factors = Snapshot.load(tmp_path / "model").factors
    assert isinstance(factors.designs.base, np.memmap)
    assert factors.noise_precisions.flags.owndata
