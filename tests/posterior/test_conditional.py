"""The compiled kernel against its NumPy twin, `gaussian.row_conditional`."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding
from numpy.testing import assert_allclose

from posterior.arrays import SparseRows
from posterior.conditional import Precisions, draw_rows, padded, width_for
from posterior.gaussian import row_conditional
from posterior.kernel import CACHED

N_COLUMNS = 300


class Problem:
    def __init__(self, rng, dim, counts, own_precisions=False):
        self.dim, n_rows, starts = dim, len(counts), np.r_[0, np.cumsum(counts)]
        columns = rng.integers(N_COLUMNS, size=starts[-1], dtype=np.int32)
        self.ratings = SparseRows(starts, columns, rng.standard_normal(starts[-1], "f"))
        self.design = padded(0.4 * rng.standard_normal((N_COLUMNS, dim + 1)), width_for(dim))
        self.roots, self.weights = (rng.uniform(0.5, 2, n).astype("f") for n in (N_COLUMNS, n_rows))
        self.means = padded(rng.standard_normal((n_rows, dim)), width_for(dim))
        roots = rng.standard_normal((n_rows if own_precisions else 1, dim, dim))
        matrices = roots @ roots.mT / dim + np.eye(dim)
        self.matrices = np.broadcast_to(matrices, (n_rows, dim, dim))
        self.precisions = (
            Precisions.per_row(matrices) if own_precisions else Precisions.shared(matrices[0])
        )

    def draw(self, noise):
        return draw_rows(
            self.ratings, self.design, self.roots, self.weights, self.means, self.precisions, noise
        )

    def twin(self, row):
        columns, values = self.ratings.row(row)
        design = self.design[columns].astype(float)
        return row_conditional(
            self.means[row, : self.dim],
            self.matrices[row],
            design[:, : self.dim],
            values - design[:, self.dim],
            self.weights[row] * self.roots[columns] ** 2,
        )

    def squared_error(self, row, vector):
        columns, values = self.ratings.row(row)
        return (
            self.roots[columns] ** 2 @ (values - self.design[columns] @ vector.astype(float)) ** 2
        )


@pytest.mark.parametrize("own_precisions", [False, True])
@pytest.mark.parametrize("dim", [1, 2, 7, 15, 16, 17, 31, 32, 47, 63, 101])
def test_the_kernel_matches_its_twin(rng, dim, own_precisions):
    counts = rng.permutation([0, 0, 1, 2, 3, 127, 128, 129, 1000, *rng.integers(60, size=34)])
    problem = Problem(rng, dim, counts, own_precisions)
    noise = rng.standard_normal((len(counts), dim), "f")
    draws, means, squared_errors = problem.draw(noise)
    for row, count in enumerate(counts):
        twin = problem.twin(row)
        assert_allclose(means[row, :dim], twin.mean, atol=2e-4)
        if count >= problem.precisions.short:  # the other path takes another root: see below
            assert_allclose(draws[row, :dim], twin.transform(noise[row]), atol=2e-4)
        assert_allclose(squared_errors[row], problem.squared_error(row, draws[row]), 1e-3, 2e-3)
    for vectors in (draws, means):
        assert (vectors[:, dim] == 1).all()
        assert not vectors[:, dim + 1 :].any()


@pytest.mark.parametrize("dim", [3, 16, 31])
def test_draws_have_the_twins_covariance_on_either_path(rng, dim):
    """A draw is linear in its noise, so unit vectors give the columns of a covariance root."""
    problem = Problem(rng, dim, range(20))
    answers = [problem.draw(np.tile(unit, (20, 1))) for unit in np.eye(dim, dtype="f")]
    roots = np.stack([(each.draws - each.means)[:, :dim] for each in answers], axis=2)
    for row, root in enumerate(roots):
        assert_allclose(root @ root.T, problem.twin(row).covariance, atol=1e-5)


def test_a_row_with_a_million_ratings_stays_accurate(rng):
    problem = Problem(rng, 31, [1_000_000])
    draws, means, squared_errors = problem.draw(rng.standard_normal((1, 31), "f"))
    twin = problem.twin(0)
    assert np.abs(means[0, :31] - twin.mean).max() < 0.02 * np.sqrt(
        twin.covariance.diagonal().min()
    )
    assert_allclose(squared_errors[0], problem.squared_error(0, draws[0]), rtol=1e-4)


def test_a_design_too_large_for_the_cache_gives_the_same_draws(rng):
    problem, noise = Problem(rng, 31, [0, 300, 2, 129, 5]), rng.standard_normal((5, 31), "f")
    expected = problem.draw(noise)
    problem.design = np.pad(problem.design, [(0, CACHED // 32), (0, 0)])
    for actual, wanted in zip(problem.draw(noise), expected, strict=True):
        assert (actual == wanted).all()


def test_a_precision_that_is_not_positive_is_an_error_and_not_a_nan(rng):
    problem = Problem(rng, 5, [1])
    problem.precisions = Precisions.per_row(-np.eye(5)[None])
    with pytest.raises(FloatingPointError):
        problem.draw(np.zeros((1, 5), "f"))


def test_the_kernel_is_right_without_wide_registers(tmp_path):
    host = binding.get_host_cpu_features().flatten()
    narrow = re.sub(r"\+(avx512|avx10|evex512)", r"-\1", host)
    generic = {"NUMBA_CPU_FEATURES": narrow, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "twin"]
    result = subprocess.run(command, env=os.environ | generic, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
