import json
import os
import pty
import re
import signal
import subprocess
import termios
from pathlib import Path

import pytest

import descant
from other_readers import rounded, symusic_notes
from saved_files import SAVED
from support import DESCANT, EXAMPLES, run_descant


def files():
    return sorted(path.name for path in Path().iterdir())


def notes_in(path):
    return symusic_notes(Path(path).read_bytes())


def test_continue_writes_eight_bars_beside_the_clip_and_shows_them(folder):
    done = run_descant("continue", folder / "idea.mid", cwd=folder.parent)
    assert (done.returncode, done.stderr) == (0, "")
    new = notes_in("idea-continued.mid") - notes_in("idea.mid")
    assert all(32 <= onset < 64 for onset, *_ in new)
    assert f"idea-continued.mid: {new.total()} new notes" in done.stdout
    assert "●" in done.stdout

    seed = re.search(r"--seed (\d+)", done.stdout)[1]
    run_descant("continue", "idea.mid", "--seed", seed, "-o", "again.mid")
    assert Path("again.mid").read_bytes() == Path("idea-continued.mid").read_bytes()


@pytest.mark.parametrize("seed", [0, 7])
def test_a_seed_gives_the_librarys_file_and_another_seed_another(cli, seed):
    for offset in (0, 1):
        cli("continue", "idea.mid", "--bars=4", f"--seed={seed + offset}", f"-o{offset}.mid")
    expected = descant.extend(descant.load("idea.mid"), bars=4, seed=seed).to_bytes()
    assert Path("0.mid").read_bytes() == expected != Path("1.mid").read_bytes()


def test_names_are_fresh_unless_given(cli):
    said = [cli("continue", "idea.mid", "--bars=1", "-q").out for _ in range(2)]
    assert said == ["idea-continued.mid\n", "idea-continued2.mid\n"]
    assert cli("continue", "idea.mid", "--bars=1", "-qo", "idea-continued.mid").status == 0
    assert cli("generate", "--bars=1", "-q").out == "generated.mid\n"
    assert len(files()) == 4


def test_takes_are_numbered_and_differ(cli):
    cli("continue", "idea.mid", "--takes=3", "--seed=1", "-o", "new take.mid")
    assert files() == ["idea.mid", "new take-1.mid", "new take-2.mid", "new take-3.mid"]
    assert len({Path(name).read_bytes() for name in files()}) == 4


def test_only_new_starts_at_beat_zero_in_the_last_meter(cli):
    Path("changes.mid").write_bytes(SAVED["meter changes"].data)
    cli("continue", "changes.mid", "--seed=1", "-o", "whole.mid")
    cli("continue", "changes.mid", "--seed=1", "-o", "new.mid", "--only-new")
    new = notes_in("whole.mid") - notes_in("changes.mid")
    assert rounded((onset + 18, *rest) for onset, *rest in notes_in("new.mid").elements()).keys() == new.keys()
    assert descant.load("new.mid").meters == {0: (7, 8)}


def test_generate_writes_the_parts_tempo_and_meter_asked_for(cli):
    cli("generate", "--parts", "cello,drums", "--bars", 4, "--bpm", 88, "--meter", "3/4", "--seed", 1)
    summary = json.loads(cli("inspect", "generated.mid", "--json").out)
    assert (summary["bpm"], summary["meter"], summary["bars"]) == (88, [3, 4], 4)
    assert [track["instrument"] for track in summary["tracks"]] == ["Cello", "Drums"]


def test_split_keeps_a_tracks_name_out_of_the_path(cli):
    melody, chords = descant.load(EXAMPLES / "duet.mid").tracks
    tracks = [descant.Track(melody.notes, "../../Up: here"), descant.Track(chords.notes, "///", channel=1)]
    descant.Clip.of(tracks).save("duet.mid")
    assert cli("continue", "duet.mid", "--bars=1", "--split", "-qo", "x.mid").out.split() == [
        "x-up-here.mid",
        "x-chords.mid",
    ]


@pytest.mark.parametrize("way", ["name", "other spelling", "symbolic link", "hard link", "numbered take"])
def test_the_input_is_never_written_over(cli, way):
    source = Path("idea.mid").rename("idea-2.mid")
    Path("soft.mid").symlink_to(source)
    Path("hard.mid").hardlink_to(source)
    output = {
        "name": [source],
        "other spelling": ["../my songs/idea-2.mid"],
        "symbolic link": ["soft.mid"],
        "hard link": ["hard.mid"],
        "numbered take": ["idea.mid", "--takes=2"],
    }[way]
    done = cli("continue", source, "--bars=1", "-o", *output)
    assert (done.status, files()) == (1, ["hard.mid", "idea-2.mid", "soft.mid"])
    assert "that is the input file" in done.err
    assert source.read_bytes() == (EXAMPLES / "melody.mid").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("continue gone.mid", "gone.mid: cannot read: No such file"),
        ("continue page.mid", "page.mid: the file is a web page, not MIDI"),
        ("inspect page.mid", "page.mid: the file is a web page, not MIDI"),
        ("score idea.mid page.mid", "page.mid: the file is a web page, not MIDI"),
        ("score take-2.mid", "take-2.mid: the folder holds no MIDI files"),
        ("continue", "name the clip"),
        ("continue idea.mid -o gone/out.mid", "gone/out.mid: cannot write: the folder gone does not exist"),
        ("continue idea.mid -o .", "it is a folder"),
        ("continue idea.mid --bars 1 --takes 3 -o take.mid", "take-2.mid: cannot write: it is a folder"),
        ("continue idea.mid --bars 2001", "bars: must be a whole number from 1 to 2,000"),
        ("continue idea.mid --takes 33", "takes: must be a whole number from 1 to 32"),
        ("continue idea.mid --tracks 2", "idea.mid: tracks: there is no track '2'"),
        ("continue idea.mid --model page.mid", "page.mid: not a Descant weights file"),
        ("generate --chords Am,X", "chords: 'X' is not a chord symbol"),
        ("continue idea.mid --barz 3", "unrecognized arguments: --barz"),
        ("contnue idea.mid", "invalid choice"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(cli, arguments, cause):
    Path("page.mid").write_text("<html>")
    Path("take-2.mid").mkdir()
    done = cli(*arguments.split())
    assert (done.status > 0, done.out, done.err.count("\n")) == (True, "", 1)
    assert cause in done.err
    assert files() == ["idea.mid", "page.mid", "take-2.mid"]


def test_a_remark_goes_to_standard_error(cli):
    Path("cut.mid").write_bytes(SAVED["plain"].data[:-40])
    done = cli("continue", "cut.mid", "--bars=1", "-q")
    assert (done.status, done.out) == (0, "cut-continued.mid\n")
    assert done.err.startswith("descant: cut.mid: the file is cut short")
    for command in ("score", "render"):
        assert cli(command, "cut.mid").err == done.err


def test_long_work_shows_a_bar_on_a_terminal_and_stops_cleanly_when_interrupted(folder):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [DESCANT, "generate", "--bars=2000", "--takes=4"]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        try:
            shown = b""
            while len(re.findall(rb"\d+% .+? left", shown)) < 2:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            os.close(screen)
    assert files() == ["idea.mid"]
