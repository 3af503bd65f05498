"""`descant render`, and the playing of clips for other commands."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

import descant
from descant import Clip, DescantError, values
from descant.errors import blaming
from descant.options import fresh_seed
from descant_bridge.audio import speaker
from descant_bridge.audio.parts import duration, parts_of
from descant_bridge.audio.sound import Sound, file_format
from descant_bridge.audio.soundfont import SoundFont
from descant_bridge.audio.synth import render
from descant_cli import inputs, outputs
from descant_cli.extras import require
from descant_cli.progress import ProgressBar
from descant_cli.text import plain, remark
from descant_site import PAGE

SOUNDS = PAGE / "sounds/descant.sf3"
_MUSICGEN = "facebook/musicgen-small"
_USUAL_SECONDS, _MOST_SECONDS = 10, 30  # MusicGen learned on 30 seconds at a time
_LONGEST_PROMPT = 800
_TERMS = "The result is audio, not notes. Meta's MusicGen weights are for non-commercial use only (CC BY-NC 4.0)."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("clip", type=Path, nargs="?", metavar="CLIP.mid")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT.wav", help=".wav or .flac (default: a new name beside the clip)"
    )
    parser.add_argument("--soundfont", type=Path, metavar="FILE", help="an .sf2 or .sf3 (default: the page's sounds)")
    parser.add_argument("--play", action="store_true", help="play it too")
    group = parser.add_argument_group("MusicGen", _TERMS.replace(". ", ".\n"))
    group.add_argument("--prompt", metavar="TEXT", help="describe a sound, and have MusicGen make it")
    group.add_argument("--model", metavar="NAME|DIR", help=f"on Hugging Face, or a folder (default: {_MUSICGEN})")
    about = f"up to {_MOST_SECONDS} (default: the clip's length, or else {_USUAL_SECONDS})"
    group.add_argument("--seconds", metavar="N", help=about)
    group.add_argument("--seed", metavar="N", help="the same seed gives the same audio")


def run(arguments: Namespace) -> None:
    source, prompted = arguments.clip, arguments.prompt is not None
    if not source and not prompted:
        raise DescantError("name the clip, as in: descant render idea.mid")
    for name in ("soundfont",) if prompted else ("model", "seconds", "seed"):
        if getattr(arguments, name) is not None:
            raise DescantError(f"--{name} {'does not go' if prompted else 'goes only'} with --prompt")
    clip = source and descant.load(source)
    output = arguments.output or outputs.fresh_name(str(source.with_suffix("")) if source else "musicgen", ".wav")
    outputs.refuse_overwriting(output, source)
    file_format(output)
    if clip:
        inputs.tell_remarks(source, clip)
    sound = _imagined(arguments, clip) if prompted else _synthesised(clip, arguments.soundfont or SOUNDS)
    with closing(sound):
        sound.save(output)
        print(plain(f"Wrote {output}: {sound.seconds:.1f} seconds"), flush=True)
        if arguments.play:
            speaker.play(sound)


def play(clip: Clip) -> None:
    """Returns when the clip has been heard."""
    speaker.open_speaker().close()  # a refusal need not wait for the rendering
    with closing(_synthesised(clip, SOUNDS)) as sound:
        speaker.play(sound)


def _synthesised(clip: Clip, soundfont: Path) -> Sound:
    font = SoundFont(soundfont)
    with ProgressBar() as bar:
        return render(clip, font, bar.show)


def _imagined(arguments: Namespace, clip: Clip | None) -> Sound:
    if not 0 < len(arguments.prompt.strip()) <= _LONGEST_PROMPT:
        raise DescantError(f'describe a sound in up to {_LONGEST_PROMPT} characters, as in: --prompt "dusty Rhodes"')
    length = duration(parts_of(clip)) if clip else _USUAL_SECONDS
    usual = min(max(length, 1), _MOST_SECONDS)
    with blaming("seconds"):
        seconds = values.number(0.1, _MOST_SECONDS, "seconds")(arguments.seconds or usual)
    with blaming("seed"):
        seed = values.seed(arguments.seed or fresh_seed())
    require("musicgen")
    from descant_bridge.audio.musicgen import MusicGen

    remark(_TERMS)
    model = MusicGen(arguments.model or _MUSICGEN)
    if clip and not model.follows_melody:
        remark("this model cannot follow the clip's melody; --model facebook/musicgen-melody can")
    elif length > _MOST_SECONDS and not arguments.seconds:
        remark(f"MusicGen follows only the clip's first {_MOST_SECONDS} seconds")
    with ProgressBar() as bar:
        audio = model.generate(arguments.prompt, seconds, seed, clip, bar.show)
    print(f"To make the same again, add --seed {seed}")
    return Sound([audio], model.rate)
