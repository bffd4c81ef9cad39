"""What a rating model leaves for serving: draws of the item side, and the users' prior."""

from dataclasses import dataclass
from functools import cached_property

from posterior.arrays import Floats
from posterior.conditional import Precisions


@dataclass(frozen=True)
class Factors:
    """Every servable model takes this form. Arrays over items have one more row, the last, for
    an item that nobody has rated. `conditional.py` explains designs, vectors and widths.

    Factors rotate from draw to draw, so they cannot be averaged. The *mean basis* stands in: a
    user with the conditional mean m_s under draw s has the coordinates c = mean_s(m_s P_s), and
    the expected scores `basis @ c`.
    """

    designs: Floats  # (items + 1, draws, width)
    item_roots: Floats  # (items + 1, draws): square roots of the items' noise weights
    item_noise: Floats  # (items + 1,): the mean of 1 / weight
    noise_precisions: Floats  # (draws,): τ
    weight_shape: float | None  # a user's noise weight is Gamma(a, a); None: it is 1
    prior_links: Floats  # (draws, features, width): a user's prior mean is features @ link
    prior_precisions: Floats  # (draws, dim, dim)
    basis: Floats  # (items + 1, basis width)
    projections: Floats  # (draws, width, basis width): P_s
    rater_shifts: Floats  # (items + 1,): how much more than others its raters like it, a priori

    @cached_property
    def precisions(self) -> Precisions:
        return Precisions.per_row(self.prior_precisions)
