"""The messages in a datagram, and a message's arguments in the forms that Notochord's clients send."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pythonosc import osc_message
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.parsing import osc_types

from descant.errors import DescantError

_BUNDLE_HEADER = 16  # bytes: its name and its time tag
_TAGS = re.compile(r",(?:[ihfdsTFN]|\[[ihfdsTFN]*\])*")
_JSON = "%JSON:"  # how a client without OSC arrays, such as SuperCollider, sends a list


class Message(NamedTuple):
    address: str
    arguments: Sequence[Any]

    def datagram(self) -> bytes:
        builder = OscMessageBuilder(self.address)
        for argument in self.arguments:
            builder.add_arg(argument)
        return builder.build().dgram


def messages_in(datagram: bytes) -> Iterator[Message]:
    """Bundles are opened here, since python-osc never returns from one with an element of negative size."""
    at, size = 0, len(datagram)
    while True:
        if OscBundle.dgram_is_bundle(datagram[at : at + _BUNDLE_HEADER]):
            at += _BUNDLE_HEADER  # its elements follow, as those of the bundle around it do
        else:
            yield _message(datagram[at : at + size])
            at += size
        if at >= len(datagram):
            return
        size, at = int.from_bytes(datagram[at : at + 4]), at + 4


def _message(data: bytes) -> Message:
    try:
        address, at = osc_types.get_string(data, 0)
        if data[at:] and not _TAGS.fullmatch(osc_types.get_string(data, at)[0]):
            raise DescantError("arguments must be numbers, strings, true, false, nil or flat arrays", address[:80])
        return Message(address, osc_message.OscMessage(data).params)
    except (osc_types.ParseError, osc_message.ParseError, UnicodeDecodeError):
        raise DescantError("a packet is not OSC") from None


def named(arguments: Sequence[Any], leading: Sequence[str] = ()) -> dict[str, object]:
    """`leading` names the values that come first, unless they are named too. The rest are pairs of name and value."""
    count = 0 if any(name in arguments[::2] for name in leading) else len(leading)
    found = dict(zip(leading[:count], arguments, strict=False))
    for name, value in zip(arguments[count::2], arguments[count + 1 :: 2], strict=False):
        if not isinstance(name, str):
            raise DescantError(f'expected a name, not {name!r:.40}; send a list as an array or as "{_JSON}[1,2,3]"')
        found[name] = _decoded(value, name)
    for name in leading:
        if found.get(name) is None:
            raise DescantError("is missing", name)
    return found


def _decoded(value: object, name: str) -> object:
    if not isinstance(value, str) or not value.startswith(_JSON):
        return value
    try:
        return json.loads(value.removeprefix(_JSON))
    except (ValueError, RecursionError):
        raise DescantError("is not valid JSON", name[:80]) from None
