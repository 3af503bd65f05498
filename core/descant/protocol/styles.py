"""Styles as they travel in requests: by a name that the handler offers, or as a whole file. Never by path."""

from collections.abc import Mapping

from descant import limits, values
from descant.errors import DescantError
from descant.model.style import Dose, Style, load_style, style_from_bytes
from descant.protocol.clips import check_object, from_base64, read_field
from descant.styling import parse_styles, strength


def read_styles(value: object, offered: Mapping[str, str]) -> tuple[Dose, ...]:
    """Text as on the command line, an object with `name`, `strength` and maybe `data`, or a list of either."""
    files = {name.lower(): path for name, path in offered.items()}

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
