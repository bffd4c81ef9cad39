"""Has the chain settled? Factors rotate, so the evidence is the scores of some fixed pairs."""

import numpy as np

from posterior.arrays import Floats


def convergence(traces: Floats) -> dict[str, float]:
    """Summaries over the columns of a (sweeps, quantities) array.

    `r_hat` compares the chain's two halves (split R̂, Gelman et al., 2013); it is the value that
    95% of the quantities stay under, and near 1 in a settled chain. `effective_draws` is their
    median effective sample size, by summing autocorrelations up to the first negative one.
    """
    half = len(traces) // 2
    halves = np.stack([traces[:half], traces[-half:]]).astype(np.float64)
    within = halves.var(axis=1).mean(axis=0) + 1e-20
    r_hat = np.sqrt(1 + halves.mean(axis=1).var(axis=0, ddof=1) / within)

    spectrum = np.fft.rfft(traces - traces.mean(axis=0), 2 * len(traces), axis=0)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2, axis=0)[: len(traces)]
    correlations = covariances[1:] / (covariances[0] + 1e-20)
    lag_sum = (correlations * np.cumprod(correlations > 0, axis=0)).sum(axis=0)
    return {
        "r_hat": round(float(np.quantile(r_hat, 0.95)), 3),
        "effective_draws": round(float(np.median(len(traces) / (1 + 2 * lag_sum))), 1),
    }
