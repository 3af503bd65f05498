"""Ratings on the Elo scale: the Bradley-Terry model, fitted to all votes at once, whatever their order."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

AVERAGE = 1500
ENOUGH_VOTES = 30
WIDEST_MARGIN = 150
_POINTS = 400 / math.log(10)  # for one unit of log-odds
_PRIOR_POINTS = 300  # how far from the rest a contestant is thought to lie, before any vote
_95_PERCENT = 1.96


class Tally(NamedTuple):
    """Votes between two contestants."""

    first: str
    second: str
    votes: int
    score: float  # of the first: 1 for a win, and a half for a tie


class Rating(NamedTuple):
    id: str
    elo: float
    margin: float  # half of the 95% interval
    votes: int

    @property
    def provisional(self) -> bool:
        return self.votes < ENOUGH_VOTES or self.margin > WIDEST_MARGIN


def rate(tallies: Iterable[Tally]) -> list[Rating]:
    """The best first."""
    if not (tallies := sorted(tallies)):
        return []
    ids = sorted({name for tally in tallies for name in tally[:2]})
    sides = np.zeros((len(tallies), len(ids)))
    for row, tally in zip(sides, tallies, strict=True):
        row[[ids.index(tally.first), ids.index(tally.second)]] = 1, -1
    votes, scores = np.array([tally[2:] for tally in tallies], float).T

    strengths, prior = np.zeros(len(ids)), (_POINTS / _PRIOR_POINTS) ** 2
    for _ in range(100):  # Newton's method, which needs about ten
        odds = 1 / (1 + np.exp(-sides @ strengths))
        covariance = np.linalg.inv(sides.T * (votes * odds * (1 - odds)) @ sides + prior * np.eye(len(ids)))
        step = covariance @ (sides.T @ (scores - votes * odds) - prior * strengths)
        strengths += step / max(longest := np.abs(step).max(), 1)
        if longest < 1e-9:
            break

    # Only differences are known. They are taken from an average weighted by votes, which a newcomer barely moves.
    counts = votes @ np.abs(sides)
    centred = np.eye(len(ids)) - counts / counts.sum()
    elos = AVERAGE + _POINTS * centred @ strengths
    margins = _95_PERCENT * _POINTS * np.sqrt(np.diag(centred @ covariance @ centred.T))
    ratings = map(Rating, ids, elos.tolist(), margins.tolist(), map(int, counts))
    return sorted(ratings, key=lambda rating: -rating.elo)
