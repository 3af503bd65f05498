"""The voters here are simulated, so their true preferences are known."""

from itertools import combinations
from random import Random

import numpy as np
import pytest

from descant_bridge.arena.ratings import AVERAGE, ENOUGH_VOTES, Tally, rate

TRUTH = {"best": 250, "good": 100, "fair": 0, "twin": 0, "poor": -200}


def simulated(rng, each, truth=TRUTH, ties=0.0):
    """`each` votes between every pair. `ties` is the share of them between equals."""
    tallies = []
    for first, second in combinations(truth, 2):
        expected = 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400))
        tie = 4 * ties * expected * (1 - expected)
        wins, draws, _ = rng.multinomial(each, [expected - tie / 2, tie, 1 - expected - tie / 2])
        tallies.append(Tally(first, second, each, wins + draws / 2))
    return tallies


def misses(ratings):
    """Each rating's error, in units of its own margin."""
    average = np.average([TRUTH[r.id] for r in ratings], weights=[r.votes for r in ratings])
    return [abs(r.elo - AVERAGE - (TRUTH[r.id] - average)) / r.margin for r in ratings]


@pytest.mark.parametrize("ties", [0, 0.3])
def test_many_votes_recover_the_true_ratings(ties):
    ratings = rate(simulated(np.random.default_rng(0), 5000, ties=ties))
    assert {r.id: r.elo - AVERAGE + np.mean([*TRUTH.values()]) for r in ratings} == pytest.approx(TRUTH, abs=8)
    assert [ratings[at].id for at in (0, 1, -1)] == ["best", "good", "poor"]
    assert not any(rating.provisional for rating in ratings)


@pytest.mark.parametrize(("each", "ties", "most"), [(1, 0, 0.995), (8, 0, 0.975), (100, 0, 0.97), (8, 0.3, 0.995)])
def test_the_intervals_hold_the_truth_as_often_as_they_say(each, ties, most):
    rng = np.random.default_rng(1)
    covered = np.array([misses(rate(simulated(rng, each, ties=ties))) for _ in range(400)]) < 1
    assert 0.93 < covered.mean() < most


def test_a_tie_is_half_a_win_and_400_points_are_odds_of_ten():
    assert [rating.elo for rating in rate([Tally("x", "y", 50, 25)])] == [AVERAGE] * 2
    better, worse = rate([Tally("x", "y", 110_000, 100_000)])
    assert better.elo - worse.elo == pytest.approx(400, abs=0.1)


def test_neither_the_order_of_the_votes_nor_the_side_counts():
    tallies = simulated(np.random.default_rng(2), 7)
    turned = [Tally(second, first, votes, votes - score) for first, second, votes, score in tallies]
    Random(0).shuffle(turned)
    assert [rating[1:] for rating in rate(turned)] == [pytest.approx(rating[1:]) for rating in rate(tallies)]


def test_few_votes_are_called_provisional_and_a_clean_sweep_stays_finite():
    assert rate([]) == []
    for votes in (1, ENOUGH_VOTES - 1):
        winner, loser = rate([Tally("x", "y", votes, votes)])
        assert AVERAGE < winner.elo < 2000
        assert winner.provisional
        assert loser.provisional


def test_groups_that_never_met_stay_provisional_however_many_votes_they_have():
    assert all(rating.provisional for rating in rate([Tally("a", "b", 9000, 5000), Tally("x", "y", 9000, 3000)]))


def test_a_newcomer_leaves_the_others_as_they_were_and_then_finds_its_place():
    rng = np.random.default_rng(3)
    tallies = simulated(rng, 60)
    before = {rating.id: rating for rating in rate(tallies)}
    after = {rating.id: rating for rating in rate([*tallies, Tally("new", "fair", 1, 1)])}
    assert after.pop("new").provisional
    assert {name: rating[1:3] for name, rating in after.items()} == {
        name: pytest.approx(rating[1:3], abs=2) for name, rating in before.items()
    }
    later = [tally for name in TRUTH for tally in simulated(rng, 60, {"new": 450, name: TRUTH[name]})]
    first, *_ = rate([*tallies, *later])
    assert (first.id, first.provisional) == ("new", False)
