#include "audio/transport.hpp"

namespace descant {
namespace {

constexpr double kJitter = 0.01;   // by which a host's rounded position may miss ours
constexpr double kLv2Drift = 0.1;  // by which DPF's single-precision count may

}  // namespace

Span Transport::advance(const HostTime& time, uint32_t frames, double sampleRate) {
    Span span;
    span.frames = frames;
    span.position = reportedPosition(time);
    span.perFrame = time.bpm / 60 / sampleRate * (format_ == Format::lv2 ? 4.0 / time.meter.unit : 1);
    // During a count-in, DPF mirrors the position (VST3) or holds it at zero (CLAP).
    const bool countingIn = time.frame < 0 || (lastTime_.playing && span.position == 0 && last_.position == 0);
    span.rolling = time.playing && time.bpm > 0 && !countingIn;
    if (format_ == Format::lv2) steadyLv2(time, span);

    // A tempo change inside the last block shows only now.
    const double slack = kJitter + last_.frames * std::abs(span.perFrame - last_.perFrame);
    span.jumped = !last_.rolling || std::abs(span.position - last_.beatAt(last_.frames)) > slack;
    // Some hosts wrap a loop inside a block, and report a position just past its first note.
    span.from = span.jumped ? span.beatAt(-(last_.frames + 0.5)) : last_.to;
    span.to = std::max(span.from, span.beatAt(frames - 0.5));

    lastTime_ = time;
    return last_ = span;
}

double Transport::reportedPosition(const HostTime& time) const {
    const double beats = static_cast<double>(time.bar) * time.meter.count + time.beat;
    switch (format_) {
        case Format::lv2:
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
    const int64_t inside = time.frame - lv2Next_.frame;

    if (running && changed && inside > 0 && inside < span.frames) {
        const double after = span.beatAt(static_cast<double>(span.frames - inside));
        span.position -= inside * last_.perFrame;
        span.perFrame = last_.perFrame;
        lv2Next_ = {after, lv2Next_.frame + span.frames};
    } else if (running && !changed && time.frame == lastTime_.frame + last_.frames && std::abs(miss) < kLv2Drift) {
        span.position = lv2Next_.position;
        lv2Next_ = {span.beatAt(span.frames), lv2Next_.frame + span.frames};
    } else {
        lv2Next_ = {span.beatAt(span.frames), time.frame + span.frames};
    }
}

}  // namespace descant
