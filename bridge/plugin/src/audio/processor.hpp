// Everything that the audio thread does, free of any plugin format.
#pragma once

#include "audio/exchange.hpp"
#include "audio/player.hpp"

namespace descant {

// For each block: `begin`, `hear` for each incoming message in order, then `finish`.
class Processor {
public:
    Processor(Format format, Exchange& exchange, NoteOutput& output)
        : exchange_(exchange), transport_(format), player_(output) {}

    void begin(const HostTime& time, uint32_t frames, double sampleRate);
    // Whether to pass the message on.
    bool hear(uint32_t frame, const uint8_t* message, uint32_t size);
    void finish();

private:
    void reportPass(const Span& last, bool wasCapturing);
    void reportButtons(double seconds);
    void reportJam(bool wasJamming);
    void playUntil(uint32_t frame);

    Exchange& exchange_;
    Transport transport_;
    Player player_;
    Span span_;
    const Cue silence_;
    unsigned serial_ = 0;
    unsigned jamPass_ = 0;
    bool bypassed_ = false, capturing_ = false, jamming_ = false;
    bool goDown_ = false, nextDown_ = false, panicDown_ = false, jamOn_ = false;
    double sinceRestored_ = 0;  // seconds
};

}  // namespace descant
