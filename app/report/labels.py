"""Where to write the names of points, so that they cover neither a point nor each other."""

from collections.abc import Mapping
from typing import NamedTuple

LETTER_WIDTH, LINE_HEIGHT = 7, 13
CLEARANCE = 7  # around a point's centre
FURTHEST = 6  # lines above or below a point

type Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, half_width: float, half_height: float) -> Box:
        x, y = centre
        return cls(x - half_width, y - half_height, x + half_width, y + half_height)

    def meets(self, other: Box) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: Box) -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


def label_centres(points: Mapping[str, Point], frame: Box) -> dict[str, Point]:
    """Beside each point if there is room, or else in the nearest free line above or below."""
    taken = [Box.around(point, CLEARANCE - 1, CLEARANCE - 1) for point in points.values()]
    centres = {}
    for name, (x, y) in points.items():
        half = len(name) * LETTER_WIDTH / 2
        aside = half + CLEARANCE
        places = [(x + aside, y), (x - aside, y)] + [
            (x + across, y + way * lines * (LINE_HEIGHT + 1))
            for lines in range(1, FURTHEST + 1)
            for across in (0, half, -half)
            for way in (-1, 1)
        ]
        boxes = {place: Box.around(place, half, LINE_HEIGHT / 2) for place in places}
        free = (
            place
            for place, box in boxes.items()
            if frame.holds(box) and not any(map(box.meets, taken))
        )
        centres[name] = next(free, places[0])
        taken.append(boxes[centres[name]])
    return centres
