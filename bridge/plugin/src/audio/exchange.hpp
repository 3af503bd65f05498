// All that passes between the audio thread and the others. The audio thread's side never waits or allocates.
#pragma once

#include <array>
#include <atomic>
#include <boost/lockfree/spsc_queue.hpp>

#include "music.hpp"
#include "parameters.hpp"

namespace descant {

// Hands the newest value from one writer to one reader. Only the writer makes or frees anything.
template <typename T>
class TripleBuffer {
public:
    void write(T value) {
        slots_[back_] = std::move(value);
        back_ = middle_.exchange(back_ | kFresh) & ~kFresh;
    }

    // Valid until the next call.
    const T& read() {
        if (middle_ & kFresh) front_ = middle_.exchange(front_) & ~kFresh;
        return slots_[front_];
    }

private:
    static constexpr unsigned kFresh = 4;
    std::array<T, 3> slots_{};
    unsigned front_ = 0, back_ = 1;
    std::atomic<unsigned> middle_{2};
};

// What the audio thread has to tell. A pass is a stretch of playback without a jump.
struct Report {
    enum Kind { passBegan, passReached, passEnded, note, goPressed, nextPressed };

    Kind kind;
    double beat = 0;
    int channel = 0, pitch = 0;
    int velocity = 0;  // 0 ends the note
};

// The same for a jam, which needs the clock block by block, and the pedal.
struct JamEvent {
    enum Kind { began, reached, ended, midi };

    Kind kind;
    double beat = 0;
    unsigned pass = 0;
    std::array<uint8_t, 3> message{};
};

constexpr double kLatestJamNote = 0.25;  // a note that comes later than this is not struck

struct JamNote {
    unsigned pass;
    Note note;  // one of velocity 0 ends it
};

template <typename T>
using Queue = boost::lockfree::spsc_queue<T, boost::lockfree::capacity<8192>>;

struct Cue {
    Phrase phrase;
    unsigned serial = 0;  // stays the same while a take grows bar by bar
};

struct Exchange {
    Parameters parameters;

    // To the audio thread
    TripleBuffer<Cue> cue;
    Queue<JamNote> jamNotes;
    std::atomic<bool> restored{true}, panicked{false}, jamHushed{false};  // it switches these off again

    // From it
    Queue<Report> reports;
    Queue<JamEvent> jamHeard;
    std::atomic<bool> silenced{false};  // by a panic, until the song stops or Jam is switched
    std::atomic<double> playhead{0}, bpm{120};
    std::atomic<double> home{0};  // where playback last began or jumped to
    std::atomic<Meter> meter{Meter{}};

    static_assert(std::atomic<double>::is_always_lock_free && std::atomic<Meter>::is_always_lock_free);
};

}  // namespace descant
