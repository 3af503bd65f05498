// Plays a phrase beside the track's own notes, and ends every note that it begins.
#pragma once

#include <bitset>
#include <boost/container/static_vector.hpp>

#include "audio/transport.hpp"

namespace descant {

struct NoteEvent {
    uint32_t frame;
    int channel, pitch;
    int velocity;  // 0 ends the note
};

class NoteOutput {
public:
    // False if the host has no room left in this block.
    virtual bool send(const NoteEvent& event) = 0;
    // At the start of the block.
    virtual void control(int channel, int controller, int value) = 0;

protected:
    ~NoteOutput() = default;
};

class Player {
public:
    explicit Player(NoteOutput& output) : output_(output) {}

    // Begins a block. `phrase` must stay as it is until the next one.
    void begin(const Span& span, const Phrase& phrase, bool looped);
    // Sends what is due before this frame.
    void playUntil(uint32_t frame);
    // Begins a note that has no end yet, or with velocity 0 ends it, at the frame that was last played until.
    void playLive(const Note& note);
    // Ends our notes at the start of the block.
    void release();
    // The same for all notes, whoever began them.
    void panic();
    // Whether to pass on a note event of the track. `wanted` is false if the track is to be silent.
    bool admit(const NoteEvent& event, bool wanted);

private:
    struct Voice {
        int channel, pitch;
        double end;
    };
    struct Due {
        double beat, shift;  // the shift of this repeat of a looped phrase
        std::vector<Note>::const_iterator first;
    };
    using Voices = boost::container::static_vector<Voice, 256>;

    Due nextDue() const;
    void strike(const Note& note, double beat);
    bool endVoice(Voices::iterator voice);
    Voices::iterator voiceOf(int channel, int pitch);
    bool replaced(double beat) const;
    auto held(int channel, int pitch) { return held_[channel * 128 + pitch]; }

    NoteOutput& output_;
    Span span_;
    const Phrase* phrase_ = nullptr;
    bool looped_ = false;
    double struck_ = 0;   // the last onset played in this block
    uint32_t frame_ = 0;  // hosts need events in order
    Voices voices_;
    std::bitset<16 * 128> held_;  // the track's own notes
};

}  // namespace descant
