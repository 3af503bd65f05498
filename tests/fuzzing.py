"""Runs seeded, odd inputs under a cap on processor time and memory. FUZZ=20 makes twenty times as many."""

import os
import signal
import traceback
import tracemalloc
from collections import Counter
from contextlib import contextmanager
from random import Random

from descant import DescantError

SECONDS, MEGABYTES = 5, 64  # for one input, which is small; far more than any needs
_LONGEST_REFUSAL = 2500


class Overrun(BaseException):
    """No handler in the code under test may take it for a damaged file."""


def seeded(count):
    return map(Random, range(count * int(os.environ.get("FUZZ", 1))))


def nested(kind, depth=2000):
    value = 1
    for _ in range(depth):
        value = [value] if kind is list else {"a": value}
    return value


@contextmanager
def capped(megabytes=MEGABYTES):
    def stop(*_):
        raise Overrun(f"more than {SECONDS} s")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    tracemalloc.start()
    try:
        yield
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    if peak > megabytes * 1e6:
        raise Overrun(f"{peak / 1e6:,.0f} MB")


def fuzz(use, inputs, megabytes=MEGABYTES):
    """Each input must be used, or refused in one short line. Counts both, so that a test can see that both happen."""
    outcomes, faults = Counter(), {}
    for number, given in enumerate(inputs):
        try:
            with capped(megabytes):
                outcomes[_outcome(use, given)] += 1
        except (Exception, Overrun) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            faults.setdefault(fault, f"{fault}: {error!s:.200}\n  on input {number}: {_shown(given)}")
    assert not faults, "\n".join(faults.values())
    return outcomes


def _outcome(use, given):
    try:
        use(given)
    except DescantError as error:
        assert len(str(error).splitlines()) == 1, f"a refusal of several lines: {error!r}"
        assert len(str(error)) < _LONGEST_REFUSAL, f"a refusal of {len(str(error)):,} characters: {error}"
        return "refused"
    return "used"


def _shown(given):
    try:
        return f"{given!r:.300}"
    except RecursionError:
        return "too deep to show"
