"""A DAW with Descant's installed scripts at work in it: real Ardour, and stand-ins for REAPER and Live.

Each is opened on a project, and has `select(track, index)`, `snapshot()` and `undo_steps()`. Those with dialogs have
`act(task, *answers)`, which fills in one dialog for each answer, cancels the next, and gives the messages shown.
"""

import threading
from contextlib import contextmanager


def clip(start, stop, notes, **more):
    """Its notes count from its own start. `more` may have muted, channel and `loop`, a length."""
    return {"start": start, "stop": stop, "notes": notes, "muted": False, "channel": 1} | more


def project(tracks, bpm=100, meter=(4, 4), muted=(), **more):
    """`tracks` has each track's clips by its name. The first clip of the first is selected."""
    listed = [{"name": name, "clips": clips, "muted": name in muted} for name, clips in tracks.items()]
    return {"tracks": listed, "bpm": bpm, "meter": meter} | more


@contextmanager
def ticking(tick):
    """Calls `tick` as a DAW's timer would."""
    ended = threading.Event()

    def run():
        while not ended.wait(0.01):
            tick()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
