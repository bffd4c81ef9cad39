"""Lines and points on two axes, as SVG. A series takes its colour from its name's CSS class."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from app.report.labels import LINE_HEIGHT, Box, label_centres
from app.report.markup import tag

WIDTH, HEIGHT = 520, 340
LEFT, RIGHT, TOP, BOTTOM = 62, WIDTH - 24, 14, HEIGHT - 56
MOST_MARKED = 20  # a longer series is a bare line


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[float, float]]


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def around(cls, label: str, values: Sequence[float]) -> Axis:
        """From one round number to another, in at most about six steps."""
        low, high = min(values), max(values)
        least_step = max(high - low, 0.01 * abs(high), 1e-6) / 6
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= least_step)
        first = math.floor(low / step)
        ticks = [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return cls(label, ticks[0], ticks[-1], {tick: f"{tick:.{decimals}f}" for tick in ticks})

    @classmethod
    def of_powers(cls, label: str, exponents: Sequence[float]) -> Axis:
        """For values that are logarithms to base 10."""
        low, high = math.floor(min(exponents)), math.floor(max(exponents)) + 1
        return cls(label, low, high, {n: f"{10.0**n:g}" for n in range(low, high + 1)})

    @classmethod
    def of_groups(cls, label: str, names: Sequence[str]) -> Axis:
        """For values that are positions in `names`."""
        return cls(label, -0.4, len(names) - 0.6, dict(enumerate(names)))

    def place(self, value: float, start: int, end: int) -> float:
        return start + (end - start) * (value - self.low) / (self.high - self.low)


def plot(series: Sequence[Series], x: Axis, y: Axis, *, diagonal: bool = False) -> Element:
    """A series of one point is labelled in place."""
    marks = list(_grid(x, y))
    if diagonal:
        marks.append(tag("line", x1=LEFT, y1=BOTTOM, x2=RIGHT, y2=TOP, class_="ideal"))
    drawn = {
        name: [(x.place(a, LEFT, RIGHT), y.place(b, BOTTOM, TOP)) for a, b in points]
        for name, points in sorted(series, key=lambda each: -each.points[0][1])
    }
    lone = {name: placed[0] for name, placed in drawn.items() if len(placed) == 1}
    labels = label_centres(lone, Box(LEFT, 0, WIDTH, BOTTOM + LINE_HEIGHT / 2))
    for name, placed in drawn.items():
        path = " ".join(f"{a:.1f},{b:.1f}" for a, b in placed)
        group = tag("g", tag("title", name), tag("polyline", points=path), class_=f"series {name}")
        if len(placed) <= MOST_MARKED:
            group.extend([tag("circle", cx=a, cy=b, r=3 if placed[1:] else 5) for a, b in placed])
        if name in labels:
            a, b = labels[name]
            group.append(tag("text", name, x=a, y=b + 4, text_anchor="middle"))
        marks.append(group)
    label = f"{y.label} against {x.label.lower()}"
    return tag("svg", *marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=label)


def _grid(x: Axis, y: Axis) -> Iterator[Element]:
    for value, text in x.ticks.items():
        at = x.place(value, LEFT, RIGHT)
        yield tag("line", x1=at, x2=at, y1=TOP, y2=BOTTOM)
        for n, line in enumerate(text.splitlines()):
            yield tag("text", line, x=at, y=BOTTOM + 17 + n * LINE_HEIGHT, text_anchor="middle")
    for value, text in y.ticks.items():
        at = y.place(value, BOTTOM, TOP)
        yield tag("line", x1=LEFT, x2=RIGHT, y1=at, y2=at)
        yield tag("text", text, x=LEFT - 7, y=at + 4, text_anchor="end")
    yield tag("text", x.label, x=(LEFT + RIGHT) / 2, y=HEIGHT - 7, text_anchor="middle")
    turned = f"translate(12 {(TOP + BOTTOM) // 2}) rotate(-90)"
    yield tag("text", y.label, transform=turned, text_anchor="middle")
