import pytest

from descant import DescantError
from descant.music.chords import parse_chart, parse_chord
from descant.music.events import note_table
from descant.music.keys import SCALES, Key, class_weights, estimate_key, parse_key, parse_pitch, pitch_name
from midi_bytes import shifted

KEYS = {
    "A minor": ["Am", "am", "a minor", "A-minor", "A min.", "Amin", "A-", "A natural minor", "a aeolian", "A\xa0MINOR"],
    "A major": ["A", "a", "AM", "Amaj", "A Dur"],
    "Bb major": ["Bb", "bb", "B♭", "B flat major", "B b major", "BB MAJOR", "A#"],
    "F# minor": ["F#m", "f sharp minor", "F♯ min", "F # minor", "Gbm", "F#-"],
    "B blues": ["Bblues", "b blues", "B minor blues"],
    "D dorian": ["D dorian", "D (Dorian)", "d dorian mode"],
    "E minor pentatonic": ["Em pentatonic", "E pentatonic minor"],
}
CHORDS = {
    "0 4 7": "C Cmaj CM",
    "0 3 7": "Cm cm Cmin CMIN C- Cmi",
    "0 4 7 10": "C7 Cdom7",
    "0 4 7 11": "Cmaj7 CM7 CMaj7 CMa7 CΔ CΔ7 C7M",
    "0 3 7 10": "Cm7 C-7 Cmin7 CMi7",
    "0 3 7 11": "CmM7 Cm(maj7) CmMaj7",
    "0 3 6 10": "Cm7b5 Cø Cø7 Cm7-5 Cm7(♭5) Cm7/b5",
    "0 3 6": "Cdim C°",
    "0 3 6 9": "Cdim7 C°7 Co7",
    "0 4 8": "Caug C+",
    "0 4 8 10": "C7#5 C+7 C7+ C7+5 Caug7",
    "0 5 7": "Csus Csus4 C4",
    "0 2 7": "Csus2",
    "0 7": "C5 Cno3",
    "0 2 4 7": "Cadd9 C(add9) C2 C(9)",
    "0 2 4 7 9": "C6/9 C69 C6add9",
    "0 2 4 7 10": "C9 C7/9",
    "0 1 4 6 7 10": "C7(b9,#11)",
}


@pytest.mark.parametrize("key", KEYS)
def test_keys_as_people_type_them(key):
    assert {typed: str(parse_key(typed)) for typed in KEYS[key]} == dict.fromkeys(KEYS[key], key)


@pytest.mark.parametrize("typed", ["", "H moll", "Es-Dur", "Am7", "8A", "minor", "C major minor"])
def test_what_is_no_key_is_refused(typed):
    with pytest.raises(DescantError, match="is not a key"):
        parse_key(typed)


def test_every_key_and_pitch_reads_back_from_its_name():
    keys = [Key(tonic, scale) for tonic in range(12) for scale in SCALES]
    assert [parse_key(str(key)) for key in keys] == keys
    assert [parse_pitch(pitch_name(pitch)) for pitch in range(128)] == list(range(128))
    assert [parse_pitch(name) for name in ("C4", "Cb4", "B#3", "60")] == [60, 59, 60, 60]


def test_the_key_of_a_tune_moves_with_it():
    major = [(beat, 1, pitch, 90) for beat, pitch in enumerate((60, 64, 67, 69, 67, 65, 64, 62, 59, 60))]
    minor = [(onset, length, pitch - (pitch % 12 in (4, 9)), velocity) for onset, length, pitch, velocity in major]
    for tonic in range(12):
        assert estimate_key(class_weights(note_table(shifted(major, semitones=tonic)))) == Key(tonic)
        assert estimate_key(class_weights(note_table(shifted(minor, semitones=tonic)))) == Key(tonic, "minor")


@pytest.mark.parametrize("tones", CHORDS)
def test_chord_symbols_as_people_type_them(tones):
    for symbol in CHORDS[tones].split():
        assert parse_chord(symbol) == (0, set(map(int, tones.split())), None), symbol


def test_roots_and_slash_basses():
    assert parse_chord("Bb/D") == (10, {0, 4, 7}, 2)
    assert parse_chord("F♯m7/C#") == (6, {0, 3, 7, 10}, 1)


@pytest.mark.parametrize(
    ("typed", "bars"),
    [
        *((typed, "Am|F|C") for typed in ("Am F C", "Am-F-C", "am-f-c", "Am - F - C", "Am, F, C", "Am → F → C")),
        *((typed, "Am|F|C") for typed in ("|: Am | F | C :|", "[Am] [F] [C]", "Am / / / F / / / C", "Am\nF\r\nC")),
        ("Am F | C | % | G / / G7", "Am F|C|C|G G G G7"),
        ("C-7 F7(b9,#11)", "Cm7|F7b9#11"),
        ("C N.C. G", "C|-|G"),
    ],
)
def test_charts_as_people_type_them(typed, bars):
    expected = [[None if symbol == "-" else parse_chord(symbol) for symbol in bar.split()] for bar in bars.split("|")]
    assert list(map(list, parse_chart(typed))) == expected


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Am H7", "'H7' is not"),
        ("I V vi", "'I' is not"),
        ("Cm7-b5", "is not"),
        (" | ", "no chords"),
        ("C " * 9 + "|", "is 8"),
    ],
)
def test_a_bad_chart_is_refused(typed, cause):
    with pytest.raises(DescantError, match=cause):
        parse_chart(typed)
