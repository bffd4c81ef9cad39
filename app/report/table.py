"""The figures that sum a comparison up, in the terminal and in the report."""

from collections.abc import Sequence

from training.comparison.contest import Entry

COLUMNS = {
    "rmse": "RMSE",
    "log_loss": "log loss",
    "interval_probability": "stated",
    "interval_coverage": "covered",
    "p_like_calibration_error": "p_like error",
    "std_error_correlation": "std~error",
    "ndcg_at_10": "NDCG@10",
}
HEADER = ("model", *COLUMNS.values(), "seconds")
EXPLANATION = (
    "Lower is better for RMSE, for log loss (over the scale's levels) and for the calibration "
    "error of p_like. A 90% interval is a run of whole levels, so its stated probability is over "
    "0.9, and the share of ratings covered should match it. Higher is better for the correlation "
    "of std with the error, and for NDCG@10, where a hit is a liked test rating; mlp and linear "
    "make no lists. Seconds include tuning and calibration."
)


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.metrics["rmse"])


def row(entry: Entry) -> list[str]:
    figures = (entry.metrics[name] for name in COLUMNS)
    cells = ["-" if figure is None else f"{figure:.4f}" for figure in figures]
    return [entry.name, *cells, f"{entry.train_seconds:.1f}"]
