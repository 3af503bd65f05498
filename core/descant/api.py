"""The library's public functions. Each takes its command's options as keywords; docs/reference.md lists them."""

from collections.abc import Iterable
from typing import Any, Protocol, overload

from descant.music.clip import Clip
from descant.music.editing import with_roles
from descant.music.grid import Grid
from descant.music.summary import summarise
from descant.options import parse_options
from descant.writing.compose import Progress, compose
from descant.writing.scoring import scoring


class _Edit(Protocol):
    @overload
    def __call__(self, clip: Clip, *, takes: None = None, progress: Progress | None = None, **options: Any) -> Clip: ...
    @overload
    def __call__(self, clip: Clip, *, takes: int, progress: Progress | None = None, **options: Any) -> list[Clip]: ...


def _write(task: str, clip: Clip | None, progress: Progress | None = None, **options: Any) -> Any:
    takes = compose(task, clip, parse_options(task, options), progress)
    return takes[0] if options.get("takes") is None else takes


def _edit(task: str, name: str, summary: str) -> _Edit:
    def edit(clip: Clip, **options: Any) -> Any:
        return _write(task, clip, **options)

    edit.__name__ = edit.__qualname__ = name
    edit.__doc__ = f"{summary} Returns a new Clip, or a list of them if `takes` is given."
    return edit


extend = _edit("continue", "extend", "Write the bars that follow a clip.")
accompany = _edit("accompany", "accompany", "Add parts to a clip.")
fill = _edit("fill", "fill", "Rewrite a range of bars so that they join what is on both sides.")
vary = _edit("vary", "vary", "Write a variation of a clip.")
humanize = _edit("humanize", "humanize", "Give a clip's notes a player's velocities and timing.")


@overload
def generate(*, takes: None = None, progress: Progress | None = None, **options: Any) -> Clip: ...
@overload
def generate(*, takes: int, progress: Progress | None = None, **options: Any) -> list[Clip]: ...
def generate(**options: Any) -> Any:
    """Write music from nothing. Returns a Clip, or a list of them if `takes` is given."""
    return _write("generate", None, **options)


def inspect(clip: Clip, **options: Any) -> dict[str, Any]:
    """A clip's tempo, meter, bars, key and tracks."""
    parsed = parse_options("inspect", options)
    clip = with_roles(clip, parsed.role or {})
    return summarise(clip, Grid(clip, parsed.hints))


def score(clips: Clip | Iterable[Clip], *, progress: Progress | None = None, **options: Any) -> dict[str, Any]:
    """How well the model predicts some clips, and their musical statistics. `progress` is told each clip's share."""
    work = scoring([clips] if isinstance(clips, Clip) else clips, parse_options("score", options))
    try:
        while True:
            share = next(work)
            if progress:
                progress(share)
    except StopIteration as finished:
        return dict(finished.value)
