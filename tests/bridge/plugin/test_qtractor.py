"""Ardour has no CLAP, so another DAW's scanner loads that format."""

import subprocess
from pathlib import Path

from support import missing


def test_qtractor_loads_the_clap_as_a_midi_effect_with_a_window(build):
    scanner = next(Path("/usr/lib").glob("*/qtractor/qtractor_plugin_scan"), None) or missing("qtractor")
    result = subprocess.run([scanner], input=f"CLAP:{build / 'bin/Descant.clap'}\n\n", capture_output=True, text=True)
    kind, name, audio_ports, midi_ports, _, features, *_ = result.stdout.split("|")
    assert (kind, name, audio_ports, midi_ports) == ("CLAP", "Descant", "0:0", "1:1")
    assert "GUI" in features
