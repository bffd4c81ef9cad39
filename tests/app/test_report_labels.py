from itertools import combinations

from app.report.labels import LETTER_WIDTH, LINE_HEIGHT, Box, label_centres


def test_the_names_of_crowded_points_cover_nothing():
    frame = Box(62, 0, 520, 290)
    points = {
        "mlp": (364, 241),
        "bpmf-plain": (376, 246),
        "pmf": (343, 249),
        "vabmf": (440, 249),
        "bpmf": (402, 269),
        "linear": (496, 284),
    }
    labels = [
        Box.around(centre, len(name) * LETTER_WIDTH / 2, LINE_HEIGHT / 2)
        for name, centre in label_centres(points, frame).items()
    ]
    dots = [Box.around(point, 5, 5) for point in points.values()]
    assert len(labels) == len(points)
    assert all(map(frame.holds, labels))
    assert not any(a.meets(b) for a, b in combinations(labels, 2))
    assert not any(label.meets(dot) for label in labels for dot in dots)
