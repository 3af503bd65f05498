"""Who answers: a model with its styles and settings, or the music that really followed."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from descant import Clip, DescantError
from descant.model.archive import content_id
from descant.model.network import load_network
from descant.model.style import Style, shipped_styles
from descant.model.weights import DEFAULT_MODEL, load_weights, shipped_models
from descant.options import Options, declared_for, parse_options
from descant.styling import parse_styles
from descant.writing.compose import compose, sampling_for
from descant_bridge.arena.briefs import Brief

REAL = "real"
_THE_BRIEFS = {"bars", "seed", "takes", "tracks", "only_new", "bpm", "meter", "pickup", "role"}
_DRAWING = {"creativity", "temperature", "top_p", "min_p"}
_SETTINGS = [name for name in declared_for("continue") if name not in _THE_BRIEFS]
_BETWEEN_SETTINGS = re.compile(
    rf"(?:^|\s)--(?=\w)|(?:^|[\s,])(?=(?:{'|'.join(declared_for('continue')).replace('_', '[-_]')})=)"
)


@dataclass(frozen=True)
class Contestant:
    id: str  # of all that decides its notes, so that a changed file or setting inherits no votes
    name: str
    options: Options | None = None  # None for the real continuation
    weights_id: str = ""

    def answer(self, brief: Brief, seed: int) -> Clip:
        """The prompt and its continuation."""
        if self.options is None:
            return brief.whole
        (take,) = compose("continue", brief.prompt, replace(self.options, bars=brief.bars, seed=seed))
        if load_weights(self.options.model).id != self.weights_id:
            raise DescantError("its weights have changed since the arena began")
        return take


def enter(texts: Sequence[str], folder: Path | None) -> list[Contestant]:
    """Fewer than two are joined by the usual ones, and by the real continuation if there is a folder."""
    field: dict[str, Contestant] = {}
    usual = _usual() + [REAL] * bool(folder) if len(texts) < 2 else []
    for text in [*texts, *usual]:
        try:
            contestant = _real(folder) if text.strip().lower() == REAL else _machine(text)
        except DescantError as error:
            raise DescantError(f"contestant {text!r}: {error}") from None
        if (same := field.setdefault(contestant.id, contestant)) is not contestant and not usual:
            raise DescantError(f"{same.name!r} and {contestant.name!r} would write the same notes; leave one out")
    return list(field.values())


def _usual() -> list[str]:
    models = [name for name in shipped_models() if name != "melody-rnn"]  # it would limit every brief to a melody
    return [*models, *shipped_styles(), f"{DEFAULT_MODEL} --creativity 0.8"]


def _real(folder: Path | None) -> Contestant:
    if folder is None:
        raise DescantError("the real continuation comes from a folder of MIDI; give one with --midi")
    return Contestant(_digest([REAL, str(folder.resolve())]), f"{REAL} ({folder.resolve().name})")


def _machine(text: str) -> Contestant:
    """From "lstm", "bach:0.7", "my style.npz --mood calm" or "small creativity=0.8"."""
    head, *settings = (piece.strip(" ,") for piece in _BETWEEN_SETTINGS.split(text))
    given = _model_or_style(_unquoted(head))
    for setting in settings:
        name, *value = re.split(r"\s*=\s*|\s+", setting, maxsplit=1)
        if (name := name.replace("-", "_")) not in _SETTINGS:
            raise DescantError(f"{name!r} is not a contestant's setting; these are: {', '.join(_SETTINGS)}")
        if not value and declared_for("continue")[name].metavar:
            raise DescantError("needs a value", name)
        if name in given:
            raise DescantError("is given twice", name)
        given[name] = _unquoted(value[0]) if value else True
    options = parse_options("continue", given)
    return Contestant(_identity(options), _name(options, given), options, load_weights(options.model).id)


def _model_or_style(head: str) -> dict[str, object]:
    if not head:
        return {}
    model = head.lower() if head.lower() in shipped_models() else os.path.expanduser(head)  # noqa: PTH111
    try:
        load_weights(model)
    except DescantError as no_model:
        try:
            return {"style": parse_styles(head)}
        except DescantError as no_style:
            if os.path.isdir(model):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
                raise DescantError(f"is a folder; give it as --midi, and name {REAL} as a contestant") from None
            raise DescantError(f"as a model, {no_model}; as a style, {no_style}") from None
    return {"model": model}


def _unquoted(text: str) -> str:
    return text.strip("'\"")


def _name(options: Options, given: dict[str, object]) -> str:
    styles = [style.name + f":{strength:g}" * (strength != 1) for style, strength in options.style]
    others = {name: value for name, value in given.items() if name not in ("model", "style")}
    settings = [name if value is True else f"{name} {value}" for name, value in others.items()]
    return ", ".join([" + ".join([Path(options.model).stem, *styles]), *settings])


def _identity(options: Options) -> str:
    """From contents and values: neither a file's name nor the spelling of a setting counts."""
    plain, others = Options(), set(_SETTINGS) - _DRAWING - {"model", "style"}
    settings = {name: getattr(options, name) for name in others if getattr(options, name) != getattr(plain, name)}
    styles = sorted((_style_id(style), strength) for style, strength in options.style if strength)
    sampling = [round(float(value), 6) for value in sampling_for(options, load_network(options.model, options.style))]
    weights = load_weights(options.model)
    return _digest([content_id(weights.tensors), weights.kind, weights.window, styles, sampling, settings])


def _style_id(style: Style) -> str:
    return _digest({name: content_id({"a": a, "b": b}) for name, (a, b) in style.factors.items()})


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=sorted).encode()).hexdigest()[:16]
