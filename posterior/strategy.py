"""The ways to order a list. Kept apart from `ranking.py` so that naming one compiles nothing."""

from typing import Literal

Strategy = Literal["best", "safe", "explore", "rating"]
