"""A phrase sent through a JACK port, under the MIDI clock of a real Ardour, is recorded whole."""

import subprocess
from statistics import median

from websockets.sync.client import connect

from ardour import Ardour
from served import ask, receive, send, serving, until

RECORD = """
set_tempo(180)
local track = new_track("Keys")
report("ready", true)
wait_for("bridge")
record(track, function()
  wait_for_beat(1)
  report("rolling", true)
  wait_for("finished")
  wait_for_beat(current_beat() + 1)
end)
report("notes", notes_of(track))
"""


def test_ardour_records_the_phrase_whole(jack, tmp_path):
    with Ardour(tmp_path, RECORD, env=jack, config={"send-midi-clock": 1}) as ardour:
        ardour.reported("ready")
        wiring = ["--jack", "--in", "MIDI Clock out", "--out", "Keys/midi_in"]
        with serving(*wiring, stdin=subprocess.DEVNULL) as served, connect(served.url) as socket:
            next(line for line in served.process.stdout if line.startswith("Clock:"))
            options = {"parts": "melody", "bars": 4, "seed": 1, "polyphony": 1, "grid": "1/8", "density": 5}
            clip = ask(socket, type="generate", options=options, include=["clip"])[-2]["clip"]
            ardour.tell("bridge")
            ardour.reported("rolling")
            send(socket, type="ports.play", clip=clip)
            assert receive(socket) == {"event": "cued", "id": None, "rolling": True}
            assert until(socket, lambda event: event["event"] != "launched")[-1]["how"] == "finished"
            ardour.tell("finished")
            recorded = sorted(ardour.reported("notes"))

    written = clip["tracks"][0]["notes"]
    assert len(written) > 4
    assert sorted(note[2:] for note in recorded) == sorted(note[2:] for note in written)
    # A loaded machine may hold up any one note, but not most of them.
    delay = median(heard[0] - note[0] for heard, note in zip(recorded, written, strict=True))
    assert delay > 3 and abs(delay - 4 * round(delay / 4)) < 0.125
    assert median(abs(heard[1] - note[1]) for heard, note in zip(recorded, written, strict=True)) < 0.125
