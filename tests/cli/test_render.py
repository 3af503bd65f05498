"""`descant render` and `--play`."""

import os
import signal
import subprocess

import numpy as np
import pytest
import soundfile

from ardour import jack_server, wait_until
from descant_bridge.audio.sound import Sound
from listening import level, no_sound_system, pitch
from midi_bytes import simple
from support import DESCANT, need, run_descant


def test_wav_and_flac_hold_the_same_sound_and_nothing_is_written_over(cli, folder):
    (folder / "idea.wav").write_text("the musician's")
    assert cli("render", "idea.mid").out.startswith("Wrote idea2.wav: ")
    assert cli("render", "idea.mid", "-o", "Zoë 1.FLAC").status == 0
    (wav, rate), (flac, _) = soundfile.read("idea2.wav"), soundfile.read("Zoë 1.FLAC")
    assert (rate, wav.shape[1], soundfile.info("Zoë 1.FLAC").format) == (48_000, 2, "FLAC")
    assert np.array_equal(wav, flac)
    assert level(wav, 0, 10) > -35
    assert (folder / "idea.wav").read_text() == "the musician's"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name the clip"),
        ("idea.mid -o idea.mid", "that is the input file"),
        ("idea.mid -o out.mp3", "out.mp3: the name must end in .wav or .flac"),
        ("idea.mid -o nowhere/out.wav", "does not exist"),
        ("idea.mid --soundfont gone.sf2", "gone.sf2: cannot read"),
        ("idea.mid --soundfont idea.mid", "idea.mid: this is not a SoundFont"),
        ("idea.mid --seconds 3", "--seconds goes only with --prompt"),
        ("--prompt harp --soundfont a.sf2", "--soundfont does not go with --prompt"),
        ("--prompt harp --seconds 31", "seconds: "),
        ("--prompt=", "describe a sound"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(cli, folder, arguments, cause):
    status, _, error = cli("render", *arguments.split())
    assert (status, error.count("\n"), cause in error) == (1, 1, True)
    assert os.listdir() == ["idea.mid"]  # noqa: PTH208


def test_an_interrupted_render_leaves_the_old_file(cli, folder, monkeypatch):
    def read(self, start, count):
        if start:
            raise KeyboardInterrupt
        return np.ones((count, 2), np.int16)

    (folder / "out.wav").write_text("old")
    monkeypatch.setattr(Sound, "read", read)
    assert cli("render", "idea.mid", "-o", "out.wav").status == 130
    assert sorted(path.name for path in folder.iterdir()) == ["idea.mid", "out.wav"]
    assert (folder / "out.wav").read_text() == "old"


def test_musicgen_without_its_extra_gives_the_install_line(cli, monkeypatch):
    monkeypatch.setattr("descant_cli.extras.find_spec", lambda name: None)
    assert 'pip install ".[musicgen]"' in cli("render", "--prompt", "harp").err


def test_without_a_device_the_file_is_written_and_one_line_says_why_it_is_silent(folder, tmp_path):
    done = run_descant("humanize", "idea.mid", "-q", "--play", env=os.environ | no_sound_system(tmp_path))
    assert (done.returncode, done.stdout) == (1, "idea-humanized.mid\n")
    assert done.stderr == "descant: cannot play: no sound device was found, or another program holds it\n"
    assert (folder / "idea-humanized.mid").exists()


def test_alsa_gets_every_take_to_its_last_frame(cli, folder, tmp_path):
    """ALSA's file device takes frames as fast as they come."""
    variables = os.environ | no_sound_system(tmp_path)
    device = f'type file; file "|cat >> {tmp_path}/played"; format raw; slave.pcm {{ type null }}'
    (tmp_path / "alsa.conf").write_text(f"pcm.default {{ {device} }}")
    done = run_descant("generate", "--bars", 1, "--seed", 1, "--takes", 2, "--play", env=variables)
    assert (done.returncode, done.stderr, done.stdout.splitlines()[-1]) == (0, "", "Playing take 2")
    played, at = (tmp_path / "played").read_bytes(), 0
    for number in (1, 2):
        cli("render", f"generated-{number}.mid")
        at = played.find(soundfile.read(f"generated-{number}.wav", dtype="int16")[0].tobytes(), at)
        assert at >= 0


def test_jack_gets_the_sound_in_real_time(folder, tmp_path):
    (folder / "note.mid").write_bytes(simple((0, bytes([0xC0, 73])), notes=[(0, 100, 76, 100)]))
    with jack_server(1024) as jack:
        variables = os.environ | no_sound_system(tmp_path) | jack

        def tool(*words):
            return subprocess.run([need(words[0]), *words[1:]], env=variables, capture_output=True, text=True).stdout

        with subprocess.Popen([DESCANT, "render", "note.mid", "--play"], env=variables) as player:
            try:
                wait_until(lambda: "   Descant:" in tool("jack_lsp", "-c"), "Descant to connect to the speakers")
                tool("jack_rec", "-f", "heard.wav", "-d", "1", *[p for p in tool("jack_lsp").split() if "Descant" in p])
                player.send_signal(signal.SIGINT)
                assert player.wait(60) == 130
            finally:
                player.kill()
    assert pitch(soundfile.read("heard.wav")[0], 0, 1) == pytest.approx(76, abs=0.3)
