import numpy as np
import pytest

from posterior.recommender import Recommender
from posterior.scale import Scale
from tests.support.camps import as_ratings
from training.fit import fit
from training.options import Options
from training.synthetic import generate
from training.workers import cut_into_blocks, usable_cpus


@pytest.mark.parametrize("model", ["bpmf", "bpmf-plain"])
def test_planted_factors_are_recovered(rng, model):
    truth, noise = rng.standard_normal((300, 3)) @ rng.standard_normal((3, 200)) / 2, 0.3
    rated = rng.random(truth.shape) < 0.3
    seen = (truth + noise * rng.standard_normal(truth.shape)).clip(-6, 6)
    rows = [(str(user), str(item), seen[user, item]) for user, item in np.argwhere(rated)]
    snapshot = fit(as_ratings(rows, Scale(-6, 6)), Options(model, rank=6))

    recommender, errors = Recommender(snapshot), []
    for user in range(100):
        posterior = recommender.user({str(i): seen[user, i] for i in np.flatnonzero(rated[user])})
        unrated = np.flatnonzero(~rated[user])
        predicted = recommender.predict(posterior, recommender.rows(map(str, unrated)))
        errors.extend(predicted.rating - truth[user, unrated])
    assert np.sqrt(np.mean(np.square(errors))) < noise / 2
    found_noise = snapshot.likelihood.spread / np.sqrt(snapshot.factors.noise_precisions.mean())
    assert found_noise == pytest.approx(noise, rel=0.1)


def test_one_seed_gives_one_model_at_any_thread_count():
    ratings = generate(6_000, 500, per_user=40).ratings
    assert len(cut_into_blocks(ratings.by_user())) >= 4
    one, three, reseeded = (
        fit(ratings, Options(sweeps=10, threads=threads, seed=seed))
        for threads, seed in ((1, 0), (3, 0), (3, 1))
    )
    assert np.array_equal(one.factors.designs, three.factors.designs)
    assert one.report["metrics"] == three.report["metrics"]
    assert not np.array_equal(one.factors.designs, reseeded.factors.designs)


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_threads_respect_a_containers_quota(tmp_path, monkeypatch, files, limited):
    monkeypatch.setattr("os.process_cpu_count", lambda: 64)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == (1 if limited else 64)
