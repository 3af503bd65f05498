"""The requests that keep state between them: one client's jam, and its queries. Each is answered at once."""

from collections.abc import Callable, Mapping
from typing import Any

from descant import values
from descant.errors import DescantError, blaming
from descant.live.hands import Message
from descant.live.player import LONGEST_STEP, Player
from descant.live.predictor import FIELDS, Predictor
from descant.music.summary import describe_track
from descant.protocol.clips import check_object, midi_json, read_field
from descant.protocol.handler import Event, Handler, check_version, error_event, id_of

_COMMON = {"type", "id", "version"}
_BEAT = values.number(-1000, 1e7)
_MOST_AT_ONCE = 1024  # messages or notes in a request


def is_live(request: Mapping[str, Any]) -> bool:
    return isinstance(request.get("type"), str) and request["type"].partition(".")[0] in ("jam", "query")


class LiveSession:
    def __init__(self, handler: Handler) -> None:
        """`handler` says which models there are."""
        self._handler = handler
        self._player: Player | None = None
        self._predictor: Predictor | None = None
        self._types: dict[str, tuple[Callable[[Mapping[str, Any]], Event], set[str]]] = {
            "jam.start": (self._start, {"options", "beat"}),
            "jam.play": (self._play, {"beat", "heard"}),
            "jam.locate": (lambda request: self._sent(self._jam().locate(_beat(request))), {"beat"}),
            "jam.steer": (self._steer, {"options"}),
            "jam.panic": (lambda _: self._sent(self._jam().panic()), set()),
            "jam.save": (self._save, set()),
            "query.start": (self._start_queries, {"options"}),
            "query": (self._query, {"feed", "limits", "distribution", "keep"}),
            "query.feed": (self._feed, {"feed"}),
        }

    def answer(self, request: Mapping[str, Any]) -> Event:
        """`done`, or `error`."""
        name = None
        try:
            name = id_of(request)
            check_version(request)
            if request.get("type") not in self._types:
                raise DescantError(f"must be one of {', '.join(self._types)}", "type")
            act, fields = self._types[request["type"]]
            return {"event": "done", "id": name} | act(check_object(request, _COMMON | fields))
        except DescantError as error:
            return error_event(name, error)

    def _jam(self) -> Player:
        if not self._player:
            raise DescantError("there is no jam; send jam.start first", "type")
        return self._player

    def _sent(self, messages: list[Message]) -> Event:
        return {"play": [[beat, list(data)] for beat, data in messages], "next": self._jam().next_due}

    def _start(self, request: Mapping[str, Any]) -> Event:
        beat = read_field(request, "beat", _BEAT)
        with blaming("options"):
            self._player = player = Player(**self._handler.given("jam", request.get("options")))
        opening = player.advance(player.start) if beat is None else player.locate(beat)
        return self._sent(opening) | self._lineup() | {"start": player.start if beat is None else beat}

    def _lineup(self) -> Event:
        return {"tracks": list(map(describe_track, self._jam().tracks))}

    def _play(self, request: Mapping[str, Any]) -> Event:
        player, beat = self._jam(), _beat(request)
        heard = read_field(request, "heard", _heard) or []
        if any(at > beat for at, _ in heard):
            raise DescantError("must not be later than `beat`", "heard")
        return self._sent([message for at, data in heard for message in player.feed(at, data)] + player.advance(beat))

    def _steer(self, request: Mapping[str, Any]) -> Event:
        player = self._jam()
        with blaming("options"):
            given = self._handler.given("jam", request.get("options"), player.model)
            return self._sent(player.steer(**given)) | self._lineup()

    def _save(self, _: Mapping[str, Any]) -> Event:
        if not (clip := self._jam().clip()).tracks:
            raise DescantError("nothing has been played yet")
        return {"midi": midi_json(clip)}

    def _start_queries(self, request: Mapping[str, Any]) -> Event:
        with blaming("options"):
            if "breadth" in (given := self._handler.given("query", request.get("options"))):
                raise DescantError("is not an option here", "breadth")
            self._predictor = Predictor(**given)
        return {}

    def _queries(self) -> Predictor:
        self._predictor = self._predictor or Predictor(**self._handler.given("query", None))
        return self._predictor

    def _feed(self, request: Mapping[str, Any]) -> Event:
        for index, note in enumerate(read_field(request, "feed", _few) or ()):
            with blaming(f"feed.{index}"):
                if missing := {"instrument", "pitch", "time"} - check_object(note, set(FIELDS)).keys():
                    raise DescantError("is missing", min(missing))
                self._queries().feed(**note)
        return {}

    def _query(self, request: Mapping[str, Any]) -> Event:
        self._feed(request)
        predictor = self._queries()
        field, keep = (
            read_field(request, "distribution", values.one_of(FIELDS)),
            read_field(request, "keep", values.flag),
        )
        with blaming("limits"):
            given = check_object(request.get("limits") or {}, set(FIELDS))
            if field:
                return {"distribution": list(predictor.distribution(field, **given).items())}
            note = predictor.query(**given)
        if keep:
            predictor.feed(*note)
        return {"note": note._asdict()}


def _beat(request: Mapping[str, Any]) -> float:
    if (beat := read_field(request, "beat", _BEAT)) is None:
        raise DescantError("is missing", "beat")
    return beat


def _few(value: object) -> list[Any]:
    if not isinstance(value, list) or len(value) > _MOST_AT_ONCE:
        raise DescantError(f"must be a list of at most {_MOST_AT_ONCE:,}")
    return value


def _heard(value: object) -> list[tuple[float, bytes]]:
    try:
        heard = [(_BEAT(beat), bytes(list(data[:3]))) for beat, data in _few(value)]
    except DescantError:
        raise
    except (TypeError, ValueError, KeyError):
        raise DescantError("must be a list of [beat, [status, data, data]]") from None
    if heard and max(heard)[0] - min(heard)[0] > LONGEST_STEP:
        raise DescantError(f"must lie within {LONGEST_STEP} beats")
    return heard
