"""The report's plots. One is left out if no model has anything to show on it."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from app.report.markup import tag
from app.report.plot import Axis, Series, plot
from training.comparison.contest import Entry
from training.metrics import Metrics

FEWEST_IN_POINT = 20  # a share of fewer ratings than this is mostly chance
QUICKEST = 0.01  # seconds

type Points = Iterable[tuple[float, float]]


class Figure(NamedTuple):
    title: str
    caption: str
    points: Callable[[Entry], Points]
    draw: Callable[[Sequence[Series]], Element]


def figures(entries: Sequence[Entry]) -> list[Element]:
    """Popularity is left out: it is so far from the rest that it would flatten their gaps."""
    groups = [_span(group) for group in entries[0].metrics["by_user_ratings"]]
    planned = (
        Figure(
            "Accuracy against training time",
            "Lower is more accurate, and further left is quicker.",
            lambda e: [(math.log10(max(e.train_seconds, QUICKEST)), e.metrics["rmse"])],
            lambda s: plot(s, Axis.of_powers("Seconds", _xs(s)), Axis.around("RMSE", _ys(s))),
        ),
        Figure(
            "Accuracy by a user's number of ratings",
            "Under each group is its number of test ratings.",
            lambda e: enumerate(group["rmse"] for group in e.metrics["by_user_ratings"]),
            lambda s: plot(
                s, Axis.of_groups("Ratings in training", groups), Axis.around("RMSE", _ys(s))
            ),
        ),
        Figure(
            "Calibration of p_like",
            f"The dashed line is perfect. A point stands for at least {FEWEST_IN_POINT} ratings.",
            lambda e: _curve(e.metrics["p_like_curve"]),
            lambda s: _against_ideal(s, "Stated probability", "Share really liked"),
        ),
        Figure(
            "Error against stated spread",
            "Predictions in tenths by std. A long line that stays on the dashed one is best.",
            lambda e: _curve(e.metrics["std_curve"]),
            lambda s: _against_ideal(s, "Stated std", "RMSE"),
        ),
        Figure(
            "The chain's trace",
            "The sampled noise, in standardised ratings. It levels off as the chain settles.",
            lambda e: enumerate(e.diagnostics.get("trace", {}).get("noise_std", ()), 1),
            lambda s: plot(s, Axis.around("Sweep", _xs(s)), Axis.around("Noise", _ys(s))),
        ),
        Figure(
            "VABMF's rounds",
            "Each is more regularised than the last, and the best is kept.",
            lambda e: enumerate(e.diagnostics.get("trace", {}).get("held_out_error", ())),
            lambda s: plot(
                s,
                Axis.of_groups("Round", [f"{x + 1:g}" for x in _xs(s)]),
                Axis.around("Held-out squared error", _ys(s)),
            ),
        ),
    )
    shown = [entry for entry in entries if entry.name != "popularity"]
    drawn = []
    for title, caption, points, draw in planned:
        if series := [Series(entry.name, found) for entry in shown if (found := [*points(entry)])]:
            legend = tag("ul", *(tag("li", name, class_=name) for name, _ in series))
            heading = tag("figcaption", tag("h2", title), tag("p", caption))
            drawn.append(tag("figure", heading, draw(series), legend))
    return drawn


def _curve(curve: Sequence[Metrics]) -> Points:
    return ((p["stated"], p["observed"]) for p in curve if p["count"] >= FEWEST_IN_POINT)


def _against_ideal(series: Sequence[Series], stated: str, observed: str) -> Element:
    values = _xs(series) + _ys(series)
    return plot(series, Axis.around(stated, values), Axis.around(observed, values), diagonal=True)


def _xs(series: Sequence[Series]) -> list[float]:
    return [x for each in series for x, _ in each.points]


def _ys(series: Sequence[Series]) -> list[float]:
    return [y for each in series for _, y in each.points]


def _span(group: Metrics) -> str:
    ending = {None: "+", 0: ""}.get(group["to"], f"–{group['to']}")
    return f"{group['from']}{ending}\n{group['test_ratings']:,}"
