"""The masks that the model's stream needs, checked on the steps that the decoding loop really sends."""

from itertools import pairwise

import pytest

from descant.model.engine import Engine
from descant.model.fields import DRUM_DURATION, STEP_FIELDS
from descant.model.stream import BAR, CUE, GIVEN, NOTE
from descant.options import parse_options
from descant.writing.compose import compose
from sketches import messy

KIND, PITCH, DURATION, POSITION, TRACK, TICKS = map(
    list(STEP_FIELDS).index, ("kind", "pitch", "duration", "position", "track", "bar_ticks")
)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("continue", {"bars": 3}),
        ("accompany", {"add": "chords,drums"}),
        ("vary", {"amount": 0.7}),
        ("fill", {"range": 3}),
    ],
)
def test_steps_stay_in_order_even_when_the_draw_is_noise(task, options, seed):
    steps = []

    class Recording(Engine):
        def run(self, new, lanes, wanted):
            steps.extend(new)
            return super().run(new, lanes, wanted)

    options = parse_options(task, options | {"temperature": 5, "min_p": 0, "seed": seed})
    compose(task, messy(seed)[0], options, make_engine=Recording)

    sizes = list(STEP_FIELDS.values())
    assert all(0 <= value < size for step in steps for value, size in zip(step, sizes, strict=False))
    bars, cued = [], set()
    drawn = [step for step in steps if step[KIND] != GIVEN]
    for at, step in enumerate(drawn):
        if step[KIND] == CUE:
            cued.add(step[TRACK])
        elif step[KIND] == BAR:
            bars.append((cued, []))
            cued = set()
        elif report := next((later for later in drawn[at + 1 : at + 20] if later[KIND] in (NOTE, BAR)), None):
            assert step[POSITION] < step[TICKS]
            assert report[PITCH] <= 128 or report[DURATION] == DRUM_DURATION + 1
            bars[-1][1].append((step[POSITION], step[TRACK], report[PITCH]))
    assert len(bars) > 2
    for cued, notes in bars[:-1]:
        assert all(before < after for before, after in pairwise(notes))
        assert cued <= {track for _, track, _ in notes}
