import hashlib

import numpy as np
import pytest

from descant import DescantError
from descant_exporters.shard import read_shard, shard_bytes
from descant_training.corpus import load_corpus
from descant_training.grouping import title
from tunes import tune, write_tunes


def sides(corpus):
    return {entry.song.name: entry.side for entry in corpus.entries}


def test_no_piece_is_on_both_sides(tmp_path):
    related = [
        # A medley joins two pieces, and a title joins the second to a half that shares no notes with it.
        {
            "alpha.mid": tune(1),
            "medley.mid": tune(1, shift=3) + tune(2, start=96),
            "Beta (part 1).mid": tune(2),
            "more/beta_pt2.mid": tune(3),
        },
        {"gamma.mid": tune(4), "excerpt.mid": tune(4, shift=-2)[30:60]},
        {"stems/melody.mid": tune(5), "stems/bass.mid": tune(6)},
        *({f"{folder}/{name}.mid": tune(10 + seed)} for seed, (folder, name) in enumerate(["a1", "b1", "a2"])),
        {"other/melody.mid": tune(7)},
    ]
    write_tunes(tmp_path, {name: notes for files in related for name, notes in files.items()})
    held_out = set()
    for seed in range(8):
        corpus = load_corpus(tmp_path, seed, 0.4)
        groups = {entry.song.name: entry.song.group for entry in corpus.entries}
        assert len(set(groups.values())) == len(related)
        assert all(len({(groups[name], sides(corpus)[name]) for name in files}) == 1 for files in related)
        assert corpus.train and corpus.valid
        held_out |= {song.name for song in corpus.valid}
    assert "medley.mid" in held_out


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Let It Be.mid", "x/let_it_be (live) v2.MID", True),
        ("Africa.mid", "Africa.12.mid", True),
        ("Für Elise.mid", "Fu\u0308r Elise copy 2.mid", True),
        ("sonata 1.mid", "sonata 2.mid", False),
        ("train/001.mid", "test/001.mid", False),
        ("春.mid", "秋.mid", False),
    ],
)
def test_titles(one, other, same):
    assert (title(one) == title(other)) == same


def test_a_corpus_keeps_its_own_split_but_for_what_would_leak(tmp_path):
    files = {"train/a.mid": tune(1), "train/b.mid": tune(2), "Validation/c.mid": tune(2), "test/d.mid": tune(3)}
    corpus = load_corpus(write_tunes(tmp_path, files))
    assert sides(corpus) == {"train/a.mid": "train", "Validation/c.mid": "valid", "test/d.mid": "test"}
    assert corpus.skipped == ["train/b.mid: the same piece as Validation/c.mid, which is held out"]


def test_the_manifest_records_each_file_and_lists_the_bad_ones(tmp_path):
    folder = write_tunes(tmp_path / "mine", {"a.mid": tune(1), "b.mid": tune(2), "short.mid": tune(3, bars=1)})
    (folder / "broken.mid").write_bytes(b"RIFF")
    manifest = load_corpus(folder, licence="CC0").manifest()
    assert [line.split(": ")[0] for line in manifest["skipped"]] == ["broken.mid", "short.mid"]
    assert sorted(entry["side"] for entry in manifest["files"]) == ["train", "valid"]
    for entry in manifest["files"]:
        assert entry["sha256"] == hashlib.sha256((folder / entry["file"]).read_bytes()).hexdigest()
        assert (entry["source"], entry["licence"]) == ("mine", "CC0")


def test_of_one_piece_the_last_bars_are_held_out(tmp_path):
    corpus = load_corpus(write_tunes(tmp_path, {"only.mid": tune(1, bars=20)}))
    [train], [valid] = corpus.train, corpus.valid
    assert (len(train.bars), len(valid.bars)) == (16, 4)
    assert np.r_[train.tracks[0][:, 1], valid.tracks[0][:, 1]].tolist() == [note.pitch for note in tune(1, bars=20)]
    assert "flatters" in corpus.split


def test_packed_songs_come_back_as_they_were(tmp_path):
    corpus = load_corpus(write_tunes(tmp_path, {"a.mid": tune(1) + tune(2, start=400), "b.mid": tune(3)}))
    for side in ("train", "valid"):
        (tmp_path / f"{side}.xz").write_bytes(shard_bytes(corpus.side(side)))
        np.testing.assert_equal(
            *([vars(song) for song in songs] for songs in (read_shard(tmp_path / f"{side}.xz"), corpus.side(side)))
        )
    assert sides(load_corpus(tmp_path)) == sides(corpus)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no MIDI files"),
        ({"a.mid": tune(1, bars=1)}, r"none of its MIDI files can be used \(a.mid: no part has 8 notes"),
        ({"a.mid": tune(1) + tune(2, start=6000)}, "the limit for training is 5,461"),
        ({"test/a.mid": tune(1)}, "none is left to train on"),
    ],
)
def test_a_folder_that_cannot_be_trained_on_is_refused(files, cause, tmp_path):
    with pytest.raises(DescantError, match=cause):
        load_corpus(write_tunes(tmp_path, files))
