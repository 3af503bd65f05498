"""The arena's server: the bridge's guards and page serving, with two requests of its own and no others."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from random import SystemRandom

from descant import DescantError, values
from descant.errors import blaming
from descant.protocol.clips import check_object
from descant.protocol.handler import Event, check_version
from descant_bridge.access import Access
from descant_bridge.arena.briefs import folder_briefs, own_briefs
from descant_bridge.arena.contestants import Contestant
from descant_bridge.arena.matches import Match, make_match, suits_ensembles
from descant_bridge.arena.votes import SCORES, Votes
from descant_bridge.client import Client, Message
from descant_bridge.page import PageFiles
from descant_bridge.server import Server

DEFAULT_PORT = 7441
PACE_SECONDS = 1.0
_READY, _OPEN = 3, 64  # matches that wait for a listener, and for a vote


class Arena(Server):
    def __init__(
        self, page: PageFiles, votes: Votes, field: Sequence[Contestant], bars: int, files: Sequence[Path] = ()
    ) -> None:
        """Makes the first match, so that whatever would stop them all is refused here."""
        super().__init__({**page, "index.html": page["arena.html"]}, Access())
        votes.check_writable()
        self._votes, self._field, self._chance = votes, field, SystemRandom()
        # The real continuation is the same every time, so a passage heard twice would give it away.
        self._once = any(contestant.options is None for contestant in field)
        ensembles = suits_ensembles(field)
        if files:
            self._briefs = folder_briefs(files, bars, ensembles, self._chance, votes.heard() if self._once else None)
        else:
            self._briefs = own_briefs(bars, ensembles, self._chance)
        self._open: dict[str, Match] = {}
        self._ready: asyncio.Queue[Match | DescantError] = asyncio.Queue(_READY)
        self._ready.put_nowait(self._make())

    async def keep_stocked(self) -> None:
        """Runs until it is cancelled. A match comes out on a whole pace, so its time does not say who made it."""
        while True:
            start = time.monotonic()
            try:
                made: Match | DescantError = await asyncio.to_thread(self._make)
            except DescantError as error:
                made = error
            await asyncio.sleep((start - time.monotonic()) % PACE_SECONDS)
            await self._ready.put(made)

    def _make(self) -> Match:
        counts = {rating.id: rating.votes for rating in self._votes.ratings()}
        return make_match(self._field, self._briefs, counts, self._chance)

    async def _answer(self, client: Client, message: Message) -> Event:
        check_version(message)
        if message.get("type") == "arena.match":
            check_object(message, {"type", "id", "version"})
            return await self._offer()
        if message.get("type") == "arena.vote":
            return await self._vote(check_object(message, {"type", "id", "version", "match", "choice"}))
        raise DescantError("must be arena.match or arena.vote; for the rest, run descant serve", "type")

    async def _offer(self) -> Event:
        while True:
            if isinstance(match := await self._ready.get(), DescantError):
                raise match
            if not self._once or await asyncio.to_thread(self._votes.hear, match.brief):
                break
        self._open[match.id] = match
        if len(self._open) > _OPEN:
            del self._open[next(iter(self._open))]
        return match.blind()

    async def _vote(self, message: Message) -> Event:
        with blaming("choice"):
            if (choice := values.text(message.get("choice"))) not in SCORES:
                raise DescantError(f"must be one of {', '.join(SCORES)}")
        if not (match := self._open.get(str(message.get("match")))):
            raise DescantError("has had its vote, or is too old for one", "match")
        await asyncio.to_thread(self._votes.cast, match, choice)  # if that fails, the match stays open and blind
        self._open.pop(match.id, None)
        return match.revealed() | await asyncio.to_thread(self._votes.standings)
