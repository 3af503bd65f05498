import json
from dataclasses import replace

import numpy as np
import pytest

from descant import Clip, DescantError, Note, Track
from descant.model.fields import MELODY
from descant.music.events import Event
from descant_training.corpus import load_corpus
from descant_training.recipe import rebuild
from tunes import tune


@pytest.fixture
def downloads(tmp_path):
    lakh, pop909, groove = folders = [tmp_path / name for name in ("clean_midi", "POP909", "groove")]
    for folder in (lakh / "band", pop909 / "001", groove):
        folder.mkdir(parents=True)
    sung = Clip.of([Track(tune(1, bars=50), program=73)])
    lyrics = [Event(beat, beat, b"\xff\x05la") for beat in range(200)]
    for name in ("sung", "sung again"):
        replace(sung, chunks=[[*sung.chunks[0], *lyrics]]).save(lakh / f"band/{name}.mid")
    Clip.of([Track([note._replace(onset=note.onset * 0.913) for note in tune(2)])]).save(lakh / "band/rubato.mid")

    # Really at 100 beats a minute, with a pickup of one beat, in a file that says 120.
    Clip.of([Track([Note(n.onset * 1.2, 1.2, n.pitch) for n in tune(3)], "MELODY")]).save(pop909 / "001/001.mid")
    np.savetxt(pop909 / "001/beat_midi.txt", [(beat * 0.6, 0, beat % 4 == 1) for beat in range(96)])

    rows = ["midi_filename,beat_type,split"]
    for velocity, (name, kind, side) in enumerate(
        [("a", "beat", "train"), ("b", "beat", "test"), ("c", "fill", "train")]
    ):
        Clip.of([Track([Note(at, 0.1, 22, 40 + 20 * velocity) for at in range(16)], channel=9)]).save(
            groove / f"{name}.mid"
        )
        rows.append(f"{name}.mid,{kind},{side}")
    (groove / "info.csv").write_text("\n".join(rows))
    return folders


def test_the_recipe_packs_each_source_as_the_shipped_corpus_has_it(downloads, tmp_path):
    rebuild(*downloads, tmp_path / "out")
    corpus = load_corpus(tmp_path / "out")
    songs = {entry.song.name: entry.song for entry in corpus.entries}
    assert sorted(songs) == ["POP909/001/001.mid", "clean_midi/band/sung again.mid", "groove/a.mid", "groove/b.mid"]
    assert songs["clean_midi/band/sung again.mid"].instruments == [MELODY]
    pop = songs["POP909/001/001.mid"]
    assert pop.tracks[0][:, 0].tolist() == list(range(36, 36 + 96 * 12, 12))
    assert (pop.instruments, set(map(tuple, pop.bars.tolist()))) == ([MELODY], {(48, 0, 100)})
    assert [(song.name, set(song.tracks[0][:, 1])) for song in corpus.test] == [("groove/b.mid", {42})]
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["licences"] == {"lakh": "CC BY 4.0", "pop909": "MIT", "groove": "CC BY 4.0"}
    assert len(manifest["skipped"]) == 2


def test_the_recipe_refuses_a_wrong_folder_and_one_in_use(downloads, tmp_path):
    with pytest.raises(DescantError, match="the files of lakh are not in this folder"):
        rebuild(downloads[2], *downloads[1:], tmp_path / "out")
    with pytest.raises(DescantError, match="not an empty folder"):
        rebuild(*downloads, tmp_path)
