"""`descant library`: the takes that were kept, from the page or by any client of the bridge."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from descant import DescantError, from_bytes, values
from descant.errors import blaming
from descant.files import write_whole
from descant.model.weights import find_weights, shipped_models
from descant.protocol.clips import from_base64, read_field
from descant.protocol.handler import Handler
from descant_bridge.library.again import again
from descant_bridge.library.names import file_name, read_name, search_words
from descant_bridge.library.store import Entry, Library, read_number
from descant_cli.progress import ProgressBar
from descant_cli.text import plain, table

_NAME_WIDTH = 48


class _Outcome(NamedTuple):
    data: object  # for --json
    lines: Sequence[str]


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(act=_list, words=(), starred=False, limit=None)
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(metavar="ACTION")

    def action(name: str, act: object, about: str, takes: int | str = 0) -> Callable[..., object]:
        command = actions.add_parser(name, help=about, description=f"{about.capitalize()}.")
        command.set_defaults(act=act, action=name)
        command.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
        if takes:
            command.add_argument("numbers", nargs=takes, metavar="NUMBER", help="a take's number in the list")
        return command.add_argument

    listing = action("list", _list, "show the takes, the newest first; this is the default")
    searching = action("search", _list, "show the takes whose name, task, key, model or styles hold some words")
    searching("words", nargs="+", metavar="WORD")
    for add in (listing, searching):
        add("--starred", action="store_true", help="only those with a star")
        add("--limit", metavar="N", help="only the newest N")
    action("rename", _rename, "give a take a new name", 1)("name", nargs="+", metavar="NAME")
    action("star", _star, "give takes a star", "+")
    action("unstar", _star, "take their star away", "+")
    action("play", _play, "play a take", 1)
    action("delete", _delete, "delete takes for good", "+")
    exporting = action("export", _export, "write takes as MIDI files", "*")
    exporting("--all", action="store_true", help="every take")
    remaking = action("again", _again, "write a take anew from its request, and compare the notes", 1)
    remaking("--seed", metavar="N", help="another seed, for another take of the same request")
    remaking("--model", metavar="NAME|PATH", help="default: the shipped model that has the take's weights")
    for add in (exporting, remaking):
        add("-o", "--output", default=".", metavar="DIR|OUT.mid", help="default: this folder. No file is written over")


def run(arguments: Namespace) -> None:
    data, lines = arguments.act(Library(), arguments)
    print(json.dumps(data) if arguments.json else "\n".join(map(plain, lines)))


def _list(library: Library, arguments: Namespace) -> _Outcome:
    with blaming("search"):
        words = search_words(" ".join(arguments.words))
    entries, total = library.find(
        words, arguments.starred, read_field(vars(arguments), "limit", values.whole(1, 10**9))
    )
    if arguments.json:
        return _Outcome(entries, [])
    if not entries:
        empty = f'There are no takes in {library.database.path}. Run descant serve, and press "To library" in its page.'
        return _Outcome(entries, ["No take matches." if words or arguments.starred else empty])
    heading = ("number", "", "name", "kept", "task", "bars", "key", "model", "style", "seed")
    rest = [f"and {total - len(entries):,} more"] * (total > len(entries))
    return _Outcome(entries, [*table([heading, *map(_row, entries)]).split("\n"), *rest])


def _row(entry: Entry) -> list[object]:
    name = entry["name"] if len(entry["name"]) <= _NAME_WIDTH else entry["name"][: _NAME_WIDTH - 3] + "..."
    kept = datetime.fromisoformat(entry["kept"]).astimezone().isoformat(" ", "minutes")[:16]
    styles = ",".join(f"{dose['name']}:{dose['strength']:g}" for dose in entry["styles"]) or None
    facts = (entry["task"], entry["bars"], entry["key"], entry["model"], styles, entry["seed"])
    return [entry["number"], "*" * entry["starred"], name, kept, *("-" if fact is None else fact for fact in facts)]


def _rename(library: Library, arguments: Namespace) -> _Outcome:
    with blaming("name"):
        name = read_name(" ".join(arguments.name))
    return _told("Renamed", library.change(_numbers(arguments), name=name))


def _star(library: Library, arguments: Namespace) -> _Outcome:
    starred = arguments.action == "star"
    return _told("Starred" if starred else "Unstarred", library.change(_numbers(arguments), starred=starred))


def _delete(library: Library, arguments: Namespace) -> _Outcome:
    return _told("Deleted", library.delete(_numbers(arguments)))


def _play(library: Library, arguments: Namespace) -> _Outcome:
    from descant_cli.render import play

    entry, midi, _ = library.get(*_numbers(arguments))
    play(from_bytes(midi))
    return _told("Played", [entry])


def _export(library: Library, arguments: Namespace) -> _Outcome:
    if arguments.all == bool(arguments.numbers):
        raise DescantError("name the takes to export by their numbers, or else give --all")
    numbers = [entry["number"] for entry in library.find()[0]] if arguments.all else _numbers(arguments)
    if _is_file(arguments.output) and len(numbers) > 1:
        raise DescantError(f"{arguments.output}: several takes need a folder")
    takes = [library.get(number)[:2] for number in numbers]  # so that a wrong number writes nothing
    written = [entry | {"file": _write_new(arguments.output, entry, midi)} for entry, midi in takes]
    return _Outcome(written, [f"Wrote {entry['file']}" for entry in written] or ["There are no takes."])


def _again(library: Library, arguments: Namespace) -> _Outcome:
    kept, seed = library.get(*_numbers(arguments)), read_field(vars(arguments), "seed", values.seed)
    models, model = {name: str(path) for name, path in shipped_models().items()}, None
    if arguments.model:
        path = find_weights(arguments.model)
        models[model := path.stem] = str(path)
    with ProgressBar() as bar:
        for event in again(kept, Handler(models), model, seed):
            bar.show(event.get("progress", 1))
    file = _write_new(arguments.output, kept.entry, from_base64(event["midi"], "MIDI"))
    verdict = f"It differs: {'; '.join(event['differences'])}." if event["differences"] else "The notes are the same."
    return _Outcome(kept.entry | {"file": file, "differences": event["differences"]}, [f"Wrote {file}", verdict])


def _numbers(arguments: Namespace) -> list[int]:
    try:
        return list(dict.fromkeys(read_number(n.lstrip("#")) for text in arguments.numbers for n in values.items(text)))
    except DescantError:
        given = " ".join(arguments.numbers)
        raise DescantError(f"give a take by its number, which descant library shows, not {given!r}") from None


def _told(verb: str, entries: Sequence[Entry]) -> _Outcome:
    return _Outcome(entries, [f"{verb} {entry['number']}: {entry['name']}" for entry in entries])


def _is_file(output: str) -> bool:
    return output.lower().endswith((".mid", ".midi"))


def _write_new(output: str, entry: Entry, midi: bytes) -> str:
    """A name is claimed before it is written, so not even a file that appears meanwhile is written over."""
    wanted = Path(output) if _is_file(output) else Path(output, file_name(entry["number"], entry["name"]))
    others = () if _is_file(output) else (wanted.with_stem(f"{wanted.stem}-{attempt}") for attempt in count(2))
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        for path in chain([wanted], others):
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        else:
            raise DescantError(f"{wanted} exists already, and is never written over; choose another name")
    except OSError as error:
        raise DescantError(f"{error.filename}: cannot write: {error.strerror}") from error
    try:
        write_whole({path: midi})
    except DescantError:
        path.unlink()
        raise
    return str(path)
