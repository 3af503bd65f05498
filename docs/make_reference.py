"""Writes docs/reference.md from the declared options. `just docs` runs it, and a test checks that it is current."""

from pathlib import Path

from descant.moods import MOODS, Mood
from descant.options import LIVE, WRITING, declared_for
from descant_cli.main import COMMANDS

PAGE = Path(__file__).with_name("reference.md")
TASKS = (*WRITING, *LIVE, "inspect", "score")
TEXT = """\
# Reference

<!-- Written by docs/make_reference.py; edit that. -->

## Commands

{commands}

`descant COMMAND --help` lists a command's arguments. A refusal is one line on standard error, with a non-zero exit.

The writing commands ({writing}) also take:

| Argument | Meaning |
|---|---|
| `-o OUT.mid` | The file to write, never the input. With several takes: `OUT-1.mid`, `OUT-2.mid` and so on. The default is a fresh name beside the clip. |
| `--split` | One file for each part: `OUT-bass.mid`. |
| `--play` | [Play](audio.md) the result. |
| `-q` | Print only the names of the files written. |
| `--engine onnx` | Run the model on [ONNX Runtime](site.md). |
| `--daw [NAME]`, `--port N` | Take the clip from a [connected DAW](daws.md), and send the result there. |

## Options

Each is a flag of the command (`--only-new`), a keyword in Python (`only_new=True`) and a key of `options` in the
[protocol](protocol.md). Bars and tracks count from 1. In Python and JSON, lists, ranges and values by part may also be
given as lists and mappings.

{options}

## Moods

{moods}

## Python

```python
import descant

clip = descant.load("examples/melody.mid")
longer = descant.extend(clip, bars=8, seed=1)
for number, take in enumerate(descant.accompany(longer, add="bass,drums", takes=2), 1):
    take.save(f"band-{{number}}.mid")
```

| Name | Meaning |
|---|---|
| `load(path)`, `from_bytes(data)` | A MIDI file as a `Clip`. |
| `extend`, `accompany`, `fill`, `vary`, `humanize` | Take a clip and options. `extend` is `continue`. They return a new `Clip`, or a list of them if `takes` is given. `progress=` is called with the share done. |
| `generate` | The same, with no clip. |
| `inspect(clip)`, `score(clips)` | What the commands print with `--json`. |
| `Player`, `Predictor` | [Live play and queries](live.md). |
| `load_style(name or path)`, `blend(styles)` | A [`Style`](styles.md), which has `save(path)`. `style=` takes text, a `Style`, `(style, strength)`, or a list of those. |
| `split(clip)` | A clip for each track. |
| `Clip` | Immutable. Has `tracks`, `remarks`, `save(path)` and `to_bytes()`. `Clip.of(tracks, bpm, meter)` makes one. |
| `Track(notes, name, program, channel, role)` | Programs and channels count from 0. `new` holds the notes that the latest task wrote. |
| `Note(onset, duration, pitch, velocity)` | Times are in quarter notes. |
| `DescantError` | Every refusal. `field` names the option at fault, if there is one. |

## JSON output

`inspect --json` gives `bpm` and `meter` (of the first full bar), `bars`, `key`, `first_downbeat`, `bar_lines`, `tempos`,
`meters`, `free_time`, `swing`, `remarks` and `tracks`. A track has `name`, `instrument`, `program`, `channel` (from 1),
`role`, `drums` and `notes`, each `[onset, duration, pitch, velocity]`.

`score --json` gives `notes`, `nats_per_note` (the model's surprise at each field, and the `total`) and the
[`statistics`](quality.md#statistics).
"""  # noqa: E501


def table(*rows: tuple[object, ...]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def page() -> str:
    options = []
    for name, option in {name: option for task in TASKS for name, option in declared_for(task).items()}.items():
        flag = f"`{' '.join(filter(None, ['--' + name.replace('_', '-'), option.metavar]))}`"
        others = [task for task in option.tasks if task not in WRITING]
        tasks = ["all writing", *others] if set(WRITING) <= set(option.tasks) else option.tasks
        options.append((flag, option.help, option.default or "", ", ".join(tasks)))
    return TEXT.format(
        commands=table(("Command", "Does"), *((f"`{name}`", about) for name, (_, about) in COMMANDS.items())),
        writing=", ".join(f"`{task}`" for task in WRITING),
        options=table(("Option", "Meaning", "Default", "Commands"), *options),
        moods=table(("mood", *Mood._fields), *((name, *mood) for name, mood in MOODS.items())),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
