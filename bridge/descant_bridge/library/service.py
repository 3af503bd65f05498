"""The library's requests. The file is read and written beside the model's line, as it may wait for another process."""

import asyncio
import base64
from functools import partial

from descant import values
from descant.errors import DescantError
from descant.protocol.clips import read_clip, read_field
from descant.protocol.handler import Event, Handler
from descant_bridge.client import Answer, Client, Message, Route
from descant_bridge.library.again import again
from descant_bridge.library.names import file_name, read_name, search_words
from descant_bridge.library.recipe import read_recipe, writing
from descant_bridge.library.store import Library, read_number

_USUAL_LIMIT = 100  # many websocket libraries take no message over a megabyte
_COUNT = values.whole(0, 10**9)


class LibraryService:
    def __init__(self, library: Library, handler: Handler) -> None:
        self._library, self._handler = library, handler

    @property
    def routes(self) -> dict[str, Route]:
        answers = {
            "keep": (self._keep, ["name", "midi", "clip", "request", "seed", "take", "model", "weights"]),
            "list": (self._list, ["search", "starred", "limit", "offset"]),
            "get": (self._get, ["number", "request"]),
            "change": (self._change, ["number", "name", "starred"]),
            "delete": (self._delete, ["number"]),
            "again": (self._again, ["number", "seed", "model"]),
        }
        return {f"library.{verb}": Route(partial(_private, act), fields) for verb, (act, fields) in answers.items()}

    async def _keep(self, client: Client, message: Message) -> Event:
        name, recipe, music = read_field(message, "name", read_name), None, message
        if message.get("request") is not None:
            recipe = await client.seat.run(partial(read_recipe, message, self._handler))
            if message.get("midi") is None and message.get("clip") is None:
                music = await client.stream(writing(recipe, self._handler, message.get("id")))
        clip = await client.seat.run(partial(read_clip, music))
        return {"take": await asyncio.to_thread(self._library.keep, clip, recipe, name)}

    async def _list(self, _: Client, message: Message) -> Event:
        words, starred = read_field(message, "search", search_words), read_field(message, "starred", values.flag)
        limit, offset = read_field(message, "limit", _COUNT), read_field(message, "offset", _COUNT)
        limit = _USUAL_LIMIT if limit is None else limit
        takes, total = await asyncio.to_thread(self._library.find, words or (), bool(starred), limit, offset or 0)
        return {"takes": takes, "total": total}

    async def _get(self, _: Client, message: Message) -> Event:
        entry, midi, recipe = await asyncio.to_thread(self._library.get, _number(message))
        found = {
            "take": entry,
            "midi": base64.b64encode(midi).decode(),
            "file": file_name(entry["number"], entry["name"]),
        }
        if read_field(message, "request", values.flag):
            return found | {"request": recipe and recipe.whole_request()}
        return found

    async def _change(self, _: Client, message: Message) -> Event:
        name, starred = read_field(message, "name", read_name), read_field(message, "starred", values.flag)
        return {"take": (await asyncio.to_thread(self._library.change, [_number(message)], name, starred))[0]}

    async def _delete(self, _: Client, message: Message) -> Event:
        return {"take": (await asyncio.to_thread(self._library.delete, [_number(message)]))[0]}

    async def _again(self, client: Client, message: Message) -> Event:
        model, seed = read_field(message, "model", values.text), read_field(message, "seed", values.seed)
        kept = await asyncio.to_thread(self._library.get, _number(message))
        return await client.stream(again(kept, self._handler, model, seed, message.get("id")))


async def _private(answer: Answer, client: Client, message: Message) -> Event:
    if not client.trusted:
        raise DescantError(
            "the library is private to the bridge's own computer; start the bridge with --share-library to open it"
        )
    return await answer(client, message)


def _number(message: Message) -> int:
    if (number := read_field(message, "number", read_number)) is None:
        raise DescantError("is missing", "number")
    return number
