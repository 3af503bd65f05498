"""Reads which styles a request wants, and finds the weights that they belong to."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from descant import limits, values
from descant.errors import DescantError
from descant.model.style import Dose, Style, load_style, shipped_styles
from descant.model.weights import load_weights, shipped_models

strength = values.number(0, limits.STYLE_STRENGTH)
_LONGEST_TEXT = 4000
_WITH_STRENGTH = re.compile(r"(.+?)\s*[:=]\s*([-+]?[\d.,]+\s?%?)", re.DOTALL)


def parse_styles(
    value: object, find: Callable[[str], Style] = load_style, names: Collection[str] | None = None
) -> tuple[Dose, ...]:
    """ "bach", "me.npz:0.7,bach:0.3", a Style, a mapping to strengths, or a list of those or of (style, strength)."""
    doses: list[Dose] = []
    for style, amount in _entries(value, shipped_styles() if names is None else names):
        if len(doses) == limits.STYLES:
            raise DescantError(f"at most {limits.STYLES} can be used at once; blend some into one")
        doses.append(Dose(style if isinstance(style, Style) else find(values.text(style)), strength(amount)))
    return tuple(doses)


def _entries(value: object, names: Collection[str]) -> Iterator[tuple[object, object]]:
    match value:
        case Mapping():
            yield from value.items()
        case (style, int() | float() as amount):
            yield style, amount
        case list() | tuple():
            for item in value:
                yield from _entries(item, names)
        case Style() | os.PathLike():
            yield value, 1
        case _:
            yield from _split(values.text(value), names)


def _split(text: str, names: Collection[str]) -> Iterator[tuple[str, object]]:
    """A comma or plus parts two styles only after a whole one, as a file's name may hold either."""
    if len(text) > _LONGEST_TEXT:
        raise DescantError(f"longer than {_LONGEST_TEXT:,} characters, the limit")
    whole = "|".join([r".+?\.npz", "none", *map(re.escape, names)])
    first = re.compile(
        rf"((?:{whole})(?:\s*[:=]\s*[\d.]+(?:,\d+(?![\w.]))?+\s?%?)?)\s*[,;+]\s*", re.IGNORECASE | re.DOTALL
    )
    while text:
        found = first.match(text)
        one, text = (found[1], text[found.end() :]) if found else (text, "")
        name, amount = dosed.groups() if (dosed := _WITH_STRENGTH.fullmatch(one)) else (one, 1)
        if name.lower() != "none":
            yield name, amount


def model_for(doses: Sequence[Dose], models: Iterable[str] | None = None) -> str:
    """The one among `models` that the styles were learned on. By default, a shipped one or the file that they name."""
    style, advice = doses[0].style, "give those weights as the model"
    if models is None:
        advice += ", or put them beside the style"
        shipped = shipped_models()
        named = [style.weights_name] if style.weights_name in shipped else map(str, style.weights_files())
        models = [*named, *shipped]
    for model in models:
        with suppress(DescantError):  # another file of the same name
            if load_weights(model).id == style.weights_id:
                return model
    raise DescantError(
        f"{style.name} was learned on {style.weights_name} (id {style.weights_id}), which is not here; {advice}"
    )
