import numpy as np
import pytest

from posterior.errors import InputError
from posterior.scale import Scale, infer_scale


@pytest.mark.parametrize(
    "text", ["", "5", "5:1", "1:5:0", "1:5:3", "1:5:1:1", "a:b", "1:inf", "1:5:nan"]
)
def test_what_is_not_a_scale_is_refused(text):
    with pytest.raises(InputError):
        Scale.parse(text)


def test_a_rating_must_be_on_a_step():
    tenths = Scale.parse("0:1:0.1")
    assert [tenths.contains(r) for r in (0, 0.3, 1, 0.35, 1.1, np.nan)] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("ratings", "scale"),
    [
        ([2, 3, 5], "1:5:1"),
        ([3], "1:5:1"),
        ([0, 1], "0:1:1"),
        ([0, 4, 5], "0:5:1"),
        ([1, 3.5, 5], "0.5:5:0.5"),
        ([0, 7, 10], "0:10:1"),
        ([1, 2, 3, 4, 5, 6, 7], "1:7:1"),
        ([-9.32, 0.5, 9.9], "-10:10"),
        ([0, 0.25, 0.75, 1], "0:1:0.25"),
        ([1, 1.1, 4.7, 6], "1:6"),
        ([0, 0.013, 0.7], "0:1"),
        ([-2, -1, 2], "-2:2:1"),
    ],
)
def test_a_scale_is_inferred(ratings, scale):
    assert str(infer_scale(ratings)) == scale


@pytest.mark.parametrize(("scale", "liked"), [("1:5:1", [4, 5]), ("0:10:1", [8, 9, 10])])
def test_liked_means_three_quarters_up(scale, liked):
    scale = Scale.parse(scale)
    assert scale.share_from(scale.liked_from).tolist() == [each in liked for each in scale.levels]


def test_a_long_scale_is_binned_without_gaps():
    scale, ratings = Scale(0, 100, 1), np.arange(101)
    lows, highs = scale.spans[:, scale.level_of(ratings)]
    assert len(scale.levels) == 21
    assert ((lows <= ratings) & (ratings <= highs)).all()
    assert scale.share_from(75) @ scale.histogram(ratings) == pytest.approx(26)
