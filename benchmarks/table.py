"""Every task, model and style, on four kinds of clip, through the library, the command, the websocket and the page."""

import base64
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from websockets.sync.client import connect

import descant
from benchmarks.browser_rig import tab_engine
from benchmarks.harness import DESCANT, ROOT, SHARED, ms, side_by_side, timed
from descant import Clip, DescantError
from descant.model.style import shipped_styles
from descant.model.weights import DEFAULT_MODEL, shipped_models
from descant.music.editing import excerpt
from descant.music.passages import lead_track

sys.path.append(str(ROOT / "tests"))  # for the real server that the tests use

from served import ask, serving

COLUMNS = ("Job", "One bar", "Dense piano", "16 tracks", "8 bars", "80 bars")
_SECONDS_A_CELL, _MOST_ROUNDS = 0.4, 5  # of the library's time
Ask = Callable[..., list[dict[str, Any]]]


def rows() -> Iterator[str]:
    chromium = shutil.which("chromium")
    if not chromium or not SHARED.is_dir():
        yield "| not run: it needs Chromium, and the songs in ../shared |"
        return
    clips = _clips()
    yield _row("Notes in the clip", [f"{sum(len(track.notes) for track in clip.tracks):,}" for clip, _ in clips])
    with (
        tempfile.TemporaryDirectory() as folder,
        serving() as served,
        connect(served.url, max_size=None) as socket,
        tab_engine(chromium, "wasm") as tab,
    ):
        for label, task, options in _jobs():
            cells = []
            for clip, bars in clips:
                clip.save(path := Path(folder, "clip.mid"))
                sized = {"seed": 1, **options, **_size(task, clip, bars)}
                cells.append(_cell(task, sized, path, partial(ask, socket), tab.ask))
            yield _row(label, cells)


def _jobs() -> Iterator[tuple[str, str, Mapping[str, object]]]:
    for task in ("continue", "generate", "accompany", "fill", "vary", "humanize"):
        yield task, task, {}
    for model in sorted(shipped_models().keys() - {DEFAULT_MODEL}):
        yield f"continue, `{model}`", "continue", {"model": model}
    for style in shipped_styles():
        yield f"continue, `{style}`", "continue", {"style": style}


def _size(task: str, clip: Clip, bars: int) -> dict[str, object]:
    """`bars` are written anew; accompany, vary and humanize take the whole clip."""
    parts = ",".join((track.role or "chords") for track in clip.tracks[:12])
    sizes: dict[str, dict[str, object]] = {
        "continue": {"bars": bars},
        "generate": {"bars": bars, "parts": parts},
        "accompany": {"add": "bass"},
        "fill": {"range": f"{1 + bars // 4}-{bars // 4 + max(bars // 2, 1)}"},
    }
    return sizes.get(task, {})


def _clips() -> list[tuple[Clip, int]]:
    """Chosen by rule from music that no model or style was tuned on, each with the bars to write."""
    songs = [descant.load(path) for path in sorted(SHARED.glob("music/songs/*.mid"))]
    pianos = (replace(song, tracks=[track]) for song in songs for track in song.tracks if track.program == 0)
    piano = max(pianos, key=lambda clip: len(clip.tracks[0].notes))
    band = min(songs, key=lambda song: abs(len(song.tracks) - 16))
    lines = (replace(song, tracks=[track]) for song in songs if (track := lead_track(song)))
    tune = max(
        (line for line in lines if descant.inspect(line)["meter"] == [4, 4]),
        key=lambda line: len({note.onset // 4 for note in line.tracks[0].notes}),
    )
    start = tune.tracks[0].notes[8].onset // 4 * 4
    bar, usual, tenfold = ((excerpt(tune, start, start + 4 * bars), bars) for bars in (1, 8, 80))
    return [bar, (piano, 8), (band, 8), usual, tenfold]


def _cell(task: str, options: Mapping[str, object], path: Path, *askers: Ask) -> str:
    """Each interface takes a MIDI file and gives one back."""
    output, function = path.with_name("out.mid"), getattr(descant, {"continue": "extend"}.get(task, task))
    sources = [] if task == "generate" else [path]
    request = {"type": task, "options": options, "include": ["midi"]}
    if sources:
        request["midi"] = base64.b64encode(path.read_bytes()).decode()

    def library() -> None:
        function(*map(descant.load, sources), **options).save(output)

    def answered(asker: Ask) -> None:
        if (last := asker(**request)[-1])["event"] != "done":
            raise RuntimeError(last)

    try:
        rounds = min(round(_SECONDS_A_CELL / timed(library)), _MOST_ROUNDS)
    except DescantError:
        return "refused"
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = partial(subprocess.run, [DESCANT, task, *sources, "-o", output, *flags], check=True, capture_output=True)
    calls = [library, command, *(partial(answered, asker) for asker in askers)]
    alone, started, socket, tab = side_by_side(*calls, rounds=rounds) if rounds else map(timed, calls)
    return f"**{ms(alone)}** {started - alone:+.2f} s, {socket / alone:.1f}×, {tab / alone:.1f}×"


def _row(label: str, cells: list[str]) -> str:
    return f"| {label} | {' | '.join(cells)} |"
