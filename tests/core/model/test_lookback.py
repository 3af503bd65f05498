import numpy as np
import pytest

from descant.model.fields import BarFields, GridNote, PartFields, duration_bins
from descant.model.lookback import EVENTS, HOLD, MELODY_STEP_FIELDS, REST, Line, event_logits
from descant.model.stream import Bar


def bars(*notes, count=1, ticks=24):
    """Notes are a tick, a pitch and beats."""
    notes = [GridNote(tick, 0, pitch, int(duration_bins(beats)), 20, 4) for tick, pitch, beats in notes]
    return [
        Bar(start, BarFields(ticks), [PartFields()], [note for note in notes if start <= note.tick < start + ticks])
        for start in range(0, count * ticks, ticks)
    ]


def test_a_passage_becomes_its_top_line_on_sixteenths():
    passage = bars((0, 60, 2), (0, 67, 0.5), (10, 64, 4), (23, 65, 0.04), count=2)
    events = [event for (event,) in Line().encode(passage).drawn]
    assert events == [67, HOLD, REST, 64, HOLD, HOLD, HOLD, HOLD, 65, *[REST] * 7]


def test_a_step_is_told_what_stood_there_one_and_two_bars_before():
    steps, told, _ = Line().encode(bars((3, 60, 0.25), (27, 62, 0.25), (51, 62, 0.25), count=3))
    assert (told[1], told[9], told[17]) == ((REST, REST), (60, REST), (62, 60))
    after = dict(zip(MELODY_STEP_FIELDS, steps[18], strict=False))
    assert (after["event"], after["repeated"], after["sixteenth"]) == (62, 1, 2)


@pytest.mark.parametrize("ticks", [1, 14, 96])
def test_every_field_stays_inside_its_table(ticks):
    steps = Line().encode(bars((0, 127, 16), count=5, ticks=ticks)).steps
    assert (np.array(steps)[:, :-2] < list(MELODY_STEP_FIELDS.values())).all()


def test_the_chance_of_repeating_goes_to_the_repeated_event():
    weights = np.exp(event_logits(np.zeros((2, EVENTS + 2), np.float32), np.array([[60, REST], [HOLD, HOLD]])))
    assert weights[0, [60, 61, REST]] == pytest.approx([2, 1, 2])
    assert weights[1, [60, HOLD]] == pytest.approx([1, 3])
