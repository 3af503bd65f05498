// Turns what a host says about time into spans of the song that join without gap or overlap.
#pragma once

#include <cstdint>

#include "music.hpp"

namespace descant {

// DPF gives bars and beats in every format, but what they count differs.
enum class Format { lv2, vst3, clapOrAu };

struct HostTime {
    bool playing = false;
    int64_t frame = 0;
    int bar = 0;      // from 0
    double beat = 0;  // in the bar, from 0
    Meter meter;
    double bpm = 120;
};

// One block of audio.
struct Span {
    bool rolling = false;
    bool jumped = false;      // it does not follow on from the block before
    double position = 0;      // at frame 0
    double from = 0, to = 0;  // the onsets that are due
    double perFrame = 0;      // quarter notes
    uint32_t frames = 0;

    double beatAt(double frame) const { return position + frame * perFrame; }
    uint32_t frameOf(double beat) const {
        return static_cast<uint32_t>(std::clamp(std::round((beat - position) / perFrame), 0.0, frames - 1.0));
    }
};

class Transport {
public:
    explicit Transport(Format format) : format_(format) {}

    Span advance(const HostTime& time, uint32_t frames, double sampleRate);

private:
    bool likeArdour(const HostTime& time) const;
    double reportedPosition(const HostTime& time) const;
    void steadyLv2(const HostTime& time, Span& span);

    Format format_;
    Span last_;
    HostTime lastTime_;
    double rounding_ = 0;  // the most that has been seen
    struct {
        double position = 0;
        int64_t frame = 0;
    } lv2Next_;
    bool keepsToLv2_ = false;
};

}  // namespace descant
