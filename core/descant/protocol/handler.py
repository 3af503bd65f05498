"""The one request handler. The websocket server, the HTTP app and the page's worker are shells over it."""

import json
from collections.abc import Awaitable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from descant import limits, values
from descant.arrays import Floats
from descant.errors import DescantError, blaming
from descant.files import PathLike
from descant.model.engine import Engine, EngineMaker
from descant.model.style import Dose, shipped_styles
from descant.model.weights import DEFAULT_MODEL, load_weights, shipped_models
from descant.moods import MOODS
from descant.music.clip import Clip
from descant.music.editing import only_new, with_roles
from descant.music.events import Note
from descant.music.instruments import PROGRAM_NAMES
from descant.music.keys import SCALES
from descant.music.parts import PART_NAMES
from descant.music.summary import describe_track
from descant.options import LIVE, WRITING, Options, declared_for, fresh_seed, parse_options
from descant.protocol.clips import check_object, clip_json, midi_json, read_clip, read_field
from descant.protocol.styles import read_styles
from descant.styling import model_for
from descant.writing.compose import Advance, Composition
from descant.writing.scoring import scoring

VERSION = 1
TYPES = (*WRITING, "inspect", "convert", "score", "describe")
Event = dict[str, Any]
Responding = Generator[Event | Awaitable[Floats], Floats | None, None]

_FIELDS = {"type", "id", "version", "clip", "midi", "options", "include"}
_LONGEST_ID = 200


def parse_message(text: str | bytes) -> dict[str, Any]:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DescantError(f"the message is not JSON: {error}") from None
    if not isinstance(message, dict):
        raise DescantError("the message must be a JSON object")
    return message


def encode(event: Event) -> str:
    return json.dumps(event, separators=(",", ":"))


def id_of(request: Mapping[str, Any]) -> str | int | None:
    """The `id` that the answers to a request carry."""
    name = request.get("id")
    if name is not None and not (isinstance(name, str | int) and len(str(name)) <= _LONGEST_ID):
        raise DescantError(f"must be a whole number, or a text of at most {_LONGEST_ID} characters", "id")
    return name


def check_version(request: Mapping[str, Any]) -> None:
    if request.get("version") not in (None, VERSION):
        raise DescantError(f"this Descant speaks version {VERSION} of the protocol", "version")


def error_event(name: str | int | None, error: DescantError) -> Event:
    return {"event": "error", "id": name, "field": error.field, "message": str(error)[:1000]}


class Handler:
    """Holds nothing between requests, so any number of them may be under way at once."""

    def __init__(
        self,
        models: Mapping[str, str] | None = None,
        make_engine: EngineMaker = Engine,
        default_model: str = DEFAULT_MODEL,
        styles: Mapping[str, PathLike] | None = None,
        default_style: tuple[Dose, ...] = (),
    ) -> None:
        """`models` and `styles` give the file for each name that a request may use. The default is the shipped ones."""
        self._styles, self._default_style = shipped_styles() if styles is None else styles, default_style
        self.models = models or {name: str(path) for name, path in shipped_models().items()}
        self._default_model = default_model if default_model in self.models else min(self.models)
        self._make_engine = make_engine

    def respond(self, request: Mapping[str, Any]) -> Responding:
        """The events that answer a request; the last is `done` or `error`. Close the generator to cancel.

        With an asynchronous engine it also yields awaitables, whose results must be sent back.
        """
        name = None
        try:
            name = id_of(request)
            yield from self._answer(name, check_object(request, _FIELDS))
        except DescantError as error:
            yield error_event(name, error)

    def events(self, request: Mapping[str, Any]) -> Iterator[Event]:
        """`respond`, for an engine that is not asynchronous."""
        for event in self.respond(request):
            assert isinstance(event, dict)
            yield event

    def _answer(self, name: str | int | None, request: Mapping[str, Any]) -> Responding:
        check_version(request)
        if (task := request.get("type")) not in TYPES:
            raise DescantError(f"must be one of {', '.join(TYPES)}", "type")
        done: Event = {"event": "done", "id": name}
        if task == "describe":
            yield done | self._description()
            return

        with blaming("options"):
            given = self.given(task, request.get("options"))
            options = parse_options("inspect" if task == "convert" else task, given)
        include = read_field(request, "include", _included)
        include = include if include is not None else ["midi"] * bool(request.get("midi") or task == "convert")
        clip = None if task == "generate" else read_clip(request)
        try:
            if clip is None or task in WRITING:
                yield from self._write(name, task, clip, options, include)
            elif task == "score":
                done |= yield from _score(name, clip, options)
            else:
                include = ["clip", *include * (task == "convert" or "include" in request)]
                done |= _whole(with_roles(clip, options.role or {}), options, include)
        except DescantError as error:  # the library names an option, or else objects to the clip
            raise DescantError(error.cause, f"options.{error.field}" if error.field else "clip") from None
        yield done

    def given(self, task: str, options: object, running: str | None = None) -> dict[str, Any]:
        """A request's options as the library takes them, with names turned into the files that they stand for.

        Options that steer a model which is `running` get no defaults.
        """
        if not isinstance(options := {} if options is None else options, dict):
            raise DescantError("must be a JSON object")
        given = {key.replace("-", "_"): value for key, value in options.items()}
        if "model" not in declared_for(task):
            return given
        if given.get("style") is not None:
            with blaming("style"):
                given["style"] = read_styles(given["style"], self._styles)
        if model := given.get("model"):
            if not isinstance(model, str) or model not in self.models:
                raise DescantError(f"must be the name of a model: {', '.join(self.models)}", "model")
            return given | {"model": self.models[model]}
        if running:
            return given | {"model": running}
        style = self._default_style if given.get("style") is None else given["style"]
        default = self.models[self._default_model]
        with blaming("style"):
            model = model_for(style, [default, *self.models.values()]) if style else default
        return given | {"model": model, "style": style}

    def _write(
        self, name: str | int | None, task: str, clip: Clip | None, options: Options, include: Sequence[str]
    ) -> Responding:
        if options.seed is None:
            options = replace(options, seed=fresh_seed())
        composition = Composition(task, clip, options)
        job = composition.job
        origin = job.lines[0] if options.only_new else 0
        yield {
            "event": "start",
            "id": name,
            "seed": options.seed,
            "model": next(name for name, file in self.models.items() if file == options.model),
            "weights": load_weights(options.model).id,
            "takes": options.takes,
            "start": job.lines[0] - origin,
            "end": job.lines[-1] - origin,
            "tracks": [
                {"track": index + 1, "added": index in job.added, **describe_track(job.clip.tracks[index])}
                for index in job.tracks
            ],
            "remarks": [*job.clip.remarks, *job.ruler.grid.remarks],
        }

        run, told = composition.run(self._make_engine, streamed=True), 0.0
        for message in run:
            while not isinstance(message, Advance):
                message = run.send((yield message))
            about = {"id": name, "take": message.take + 1, "progress": round(message.share, 3)}
            for bar, start, end, notes in message.bars:
                tracks = [{"track": index + 1, "notes": _moved(new, origin)} for index, new in notes.items()]
                span = {"bar": bar + 1, "start": start - origin, "end": end - origin}
                yield {"event": "bar", **about, **span, "tracks": tracks}
            if not message.bars and message.share >= told + 0.002:
                yield {"event": "progress", **about}
                told = message.share

        for number, take in enumerate(composition.takes, 1):
            changes = [_changes(index, job.clip, take, origin) for index in job.tracks]
            whole = _whole(only_new(take) if include and options.only_new else take, options, include)
            yield {"event": "take", "id": name, "take": number, "tracks": changes, **whole}

    def _description(self) -> Event:
        return {
            "version": VERSION,
            "models": list(self.models),
            "styles": list(self._styles),
            "parts": PART_NAMES,
            "instruments": PROGRAM_NAMES,
            "scales": list(SCALES),
            "moods": {name: mood._asdict() for name, mood in MOODS.items()},
            "limits": {name.lower(): limit for name, limit in vars(limits).items() if name.isupper()},
            "options": {
                task: {
                    name: {"value": option.metavar, "help": option.help, "default": option.default}
                    | ({"choices": option.choices} if option.choices else {})
                    for name, option in declared_for(task).items()
                }
                for task in (*WRITING, "inspect", "score", *LIVE)
            },
        }


def _score(name: str | int | None, clip: Clip, options: Options) -> Generator[Event, object, Event]:
    shares = scoring([clip], options)
    while True:
        try:
            yield {"event": "progress", "id": name, "progress": round(next(shares), 3)}
        except StopIteration as end:
            return Event(end.value)


def _included(value: object) -> list[str]:
    return [] if value == [] else list(map(values.one_of(["midi", "clip"]), values.items(value)))


def _whole(clip: Clip, options: Options, include: Sequence[str]) -> Event:
    whole: Event = {"midi": midi_json(clip)} if "midi" in include else {}
    hints = replace(options.hints, pickup=None) if options.only_new else options.hints
    return whole | ({"clip": clip_json(clip, hints)} if "clip" in include else {})


def _changes(index: int, before: Clip, after: Clip, origin: float) -> Event:
    old, track = before.tracks[index], after.tracks[index]
    kept = set(track.notes) - track.new
    return {
        "track": index + 1,
        "notes": _moved([note for note in track.notes if note in track.new], origin),
        "removed": [note for note in old.notes if note not in kept],
    }


def _moved(notes: Sequence[Note], origin: float) -> Sequence[Sequence[float]]:
    return [(max(onset - origin, 0.0), *rest) for onset, *rest in notes] if origin else notes
