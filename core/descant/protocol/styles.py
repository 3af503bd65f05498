"""Styles as they travel in requests: by a name that the handler offers, or as a whole file. Never by path."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from descant import limits, values
from descant.errors import DescantError
from descant.files import PathLike
from descant.model.style import Dose, Style, load_style, style_from_bytes
from descant.protocol.clips import check_object, from_base64, read_field
from descant.styling import parse_styles, strength


def styles_json(doses: Sequence[Dose]) -> list[dict[str, Any]]:
    """As whole files, which any handler takes."""
    return [
        {"name": style.name, "strength": amount, "data": base64.b64encode(style.to_bytes()).decode()}
        for style, amount in doses
    ]


def read_styles(value: object, offered: Mapping[str, PathLike]) -> tuple[Dose, ...]:
    """Text as on the command line, an object with `name`, `strength` and maybe `data`, or a list of either."""
    files = {name.lower(): str(path) for name, path in offered.items()}

    def find(name: str) -> Style:
        if name.lower() not in files:
            raise DescantError(f"must be the name of a style ({', '.join(offered)}), or a style file as `data`")
        return load_style(files[name.lower()])

    def entry(item: object) -> object:
        if isinstance(item, str):
            return item
        fields = check_object(item, {"name", "strength", "data"})
        name = (read_field(fields, "name", values.text) or "style")[:200]
        data = read_field(fields, "data", lambda text: from_base64(text, "style"))
        amount = read_field(fields, "strength", strength)
        return Dose(find(name) if data is None else style_from_bytes(data, name), 1.0 if amount is None else amount)

    listed = value[: limits.STYLES + 1] if isinstance(value, list) else [value]
    return parse_styles(list(map(entry, listed)), find, offered)
