"""What a model must pass before it goes live by itself.

It is compared with a bias model on its own held-out ratings, and not with the live model, which
has seen them. A model that is not finite never gets this far: it cannot be saved.
"""

import math
from typing import Any

from posterior.scale import Scale

MARGIN = 0.01  # where biases are all there is to find, a sound model can be a little behind
NEGLIGIBLE = 0.05  # an error below this share of the scale passes, whatever the baseline's


def objection(report: dict[str, Any], scale: Scale) -> str | None:
    """Why the model should not be served, or None.

    On n ratings, the log of the ratio of two RMSEs has a standard error of about √((1 − ρ²) / n),
    where ρ is the correlation of the two models' errors. A sound model's ρ with the bias model is
    0.8 or more, so the allowance of 2 / √n is over three standard errors.
    """
    if not (metrics := report["metrics"]):  # too few ratings to hold any out
        return None
    rmse, baseline, n = (
        metrics["rmse"],
        metrics["baselines"]["bias"]["rmse"],
        metrics["test_ratings"],
    )
    if rmse <= max(
        baseline * (1 + MARGIN + 2 / math.sqrt(n)), NEGLIGIBLE * (scale.high - scale.low)
    ):
        return None
    return (
        f"Its RMSE on {n:,} held-out ratings is {rmse:.4f}, and a bias model's is {baseline:.4f}."
    )
