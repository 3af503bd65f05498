#include "audio/transport.hpp"

namespace descant {
namespace {

constexpr double kJitter = 0.01;   // a position that misses ours by less is no jump
constexpr double kLv2Drift = 0.1;  // the same, for DPF's single-precision count
constexpr double kTick = 0.0011;   // the coarsest rounding that is allowed for

}  // namespace

Span Transport::advance(const HostTime& time, uint32_t frames, double sampleRate) {
    Span span;
    span.frames = frames;
    if (time.meter.unit > 4 && std::fmod(time.beat, 1) > 4.0 / time.meter.unit + kJitter) keepsToLv2_ = true;
    span.position = reportedPosition(time);
    span.perFrame = time.bpm / 60 / sampleRate;
    if (format_ == Format::lv2 && !likeArdour(time)) span.perFrame *= 4.0 / time.meter.unit;
    // During a count-in, DPF mirrors the position (VST3) or holds it at zero (CLAP).
    const bool countingIn = time.frame < 0 || (lastTime_.playing && span.position == 0 && last_.position == 0);
    span.rolling = time.playing && time.bpm > 0 && !countingIn;
    if (format_ == Format::lv2) steadyLv2(time, span);

    // A tempo change inside the last block shows only now.
    const double slack = kJitter + last_.frames * std::abs(span.perFrame - last_.perFrame);
    const double miss = std::abs(span.position - last_.beatAt(last_.frames));
    span.jumped = !last_.rolling || miss > slack;
    if (!span.jumped && span.perFrame == last_.perFrame && miss < kTick) rounding_ = std::max(rounding_, miss);
    // Some hosts wrap a loop inside a block, and report a position just past its first note.
    span.from = span.jumped ? span.beatAt(-(last_.frames + 0.5)) : last_.to;
    // If the host rounds its position, a note at the very end waits for the next block: a loop may end just before it.
    span.to = std::max(span.from, span.beatAt(frames - 0.5) - rounding_);

    lastTime_ = time;
    return last_ = span;
}

// In 6/8, everything in LV2 should count eighths. Ardour 7 counts the tempo and the fraction of a beat in quarters, so
// its fraction stays under a half. A host is taken to do the same until its fraction goes higher.
bool Transport::likeArdour(const HostTime& time) const { return time.meter.unit > 4 && !keepsToLv2_; }

double Transport::reportedPosition(const HostTime& time) const {
    const double beats = static_cast<double>(time.bar) * time.meter.count + time.beat;
    switch (format_) {
        case Format::lv2:
            if (likeArdour(time)) return std::floor(beats) * 4 / time.meter.unit + std::fmod(beats, 1);
            return beats * 4 / time.meter.unit;
        case Format::vst3:  // DPF rounds the bar down to whole quarter notes, so 7/8 has three
            return beats / time.meter.count * std::floor(time.meter.quarters());
        default:  // quarter notes, whatever the meter
            return beats;
    }
}

// An LV2 host speaks only when something changes. In between, DPF counts on by itself: it drifts, and turns the bar a
// block early. So we count too. DPF also reports a change that comes inside a block as if it came at its start.
void Transport::steadyLv2(const HostTime& time, Span& span) {
    const bool running = span.rolling && last_.rolling;
    const bool changed = time.bpm != lastTime_.bpm || time.meter.quarters() != lastTime_.meter.quarters();
    const double miss = std::remainder(span.position - lv2Next_.position, time.meter.quarters());
    const bool steady =
        running && !changed && time.frame == lastTime_.frame + last_.frames && std::abs(miss) < kLv2Drift;
    const int64_t inside = time.frame - lv2Next_.frame;

    if (steady) {
        span.position = lv2Next_.position;
        lv2Next_ = {span.beatAt(span.frames), lv2Next_.frame + span.frames};
    } else if (running && changed && inside > 0 && inside < span.frames) {
        const double after = span.beatAt(static_cast<double>(span.frames - inside));
        span.position -= inside * last_.perFrame;
        span.perFrame = last_.perFrame;
        lv2Next_ = {after, lv2Next_.frame + span.frames};
    } else {
        lv2Next_ = {span.beatAt(span.frames), time.frame + span.frames};
    }
}

}  // namespace descant
