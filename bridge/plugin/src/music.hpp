// What all threads talk about. Times are in quarter notes from the start of the song.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace descant {

// A played note may come this much before its bar line, and still belong to the bar.
constexpr double kEarly = 0.1;

constexpr int kNoteOff = 0x80, kNoteOn = 0x90, kControl = 0xB0;
constexpr int kSustain = 64, kAllSoundOff = 120, kAllNotesOff = 123;

struct Note {
    double onset, duration;
    int pitch, velocity;
    int channel;  // from 0

    double end() const { return onset + duration; }
};

inline void sortByOnset(std::vector<Note>& notes) {
    std::stable_sort(notes.begin(), notes.end(), [](const Note& a, const Note& b) { return a.onset < b.onset; });
}

struct Meter {
    int count = 4, unit = 4;

    double quarters() const { return 4.0 * count / unit; }
    int barOf(double beat) const { return static_cast<int>(std::floor((beat + kEarly) / quarters())); }  // from 0
    double barLineOf(double beat) const { return barOf(beat) * quarters(); }
};

struct Phrase {
    std::vector<Note> notes;  // by onset
    double start = 0, end = 0;
    bool replaces = false;  // it stands in for the track's own notes in these bars

    bool covers(double beat) const { return beat + kEarly >= start && beat + kEarly < end; }
};

}  // namespace descant
