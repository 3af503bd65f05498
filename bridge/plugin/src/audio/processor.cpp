#include "audio/processor.hpp"

#include <utility>

namespace descant {
namespace {

constexpr double kReachStep = 0.25;
// A project may have been saved with Go switched on. While its values are put back, that is no press.
constexpr double kSettleSeconds = 0.1;

// Letting the pedal up, and the host's panic messages.
bool endsNotes(const uint8_t* message, uint32_t size) {
    if (size != 3 || (message[0] & 0xF0) != kControl) return false;
    return (message[1] == kSustain && message[2] < 64) || message[1] >= kAllSoundOff;
}

}  // namespace

void Processor::begin(const HostTime& time, uint32_t frames, double sampleRate) {
    const Parameters& parameters = exchange_.parameters;
    const Span last = std::exchange(span_, transport_.advance(time, frames, sampleRate));
    exchange_.playhead = span_.position;
    exchange_.bpm = span_.perFrame * sampleRate * 60;
    exchange_.meter = time.meter;
    if (span_.jumped || !span_.rolling) exchange_.home = span_.position;

    bypassed_ = parameters.on(Param::bypass);
    reportPass(last, std::exchange(capturing_, span_.rolling && !bypassed_ && parameters.on(Param::capture)));
    reportButtons(frames / sampleRate);

    const bool panic = exchange_.panicked.exchange(false), wasJamOn = std::exchange(jamOn_, parameters.on(Param::jam));
    exchange_.silenced = span_.rolling && (panic || (exchange_.silenced && jamOn_ == wasJamOn));
    const bool audible = !bypassed_ && !exchange_.silenced;
    const bool wasJamming = std::exchange(jamming_, span_.rolling && audible && jamOn_);
    reportJam(wasJamming);

    const Cue& cue = audible && !jamOn_ ? exchange_.cue.read() : silence_;
    player_.begin(span_, cue.phrase, parameters.on(Param::loop));
    const bool hushed = exchange_.jamHushed.exchange(false) && jamming_;
    if (hushed || !jamming_) exchange_.jamNotes.consume_all([](const JamNote&) {});
    if (std::exchange(serial_, cue.serial) != cue.serial || jamming_ != wasJamming || hushed) player_.release();
    if (panic) player_.panic();
}

void Processor::finish() {
    playUntil(span_.frames);
    if (jamming_) exchange_.jamHeard.push({JamEvent::reached, span_.beatAt(span_.frames)});
}

void Processor::playUntil(uint32_t frame) {
    for (auto& queue = exchange_.jamNotes; jamming_ && queue.read_available(); queue.pop()) {
        const auto& [pass, note] = queue.front();
        if (pass != jamPass_ || (note.velocity && note.onset < span_.position - kLatestJamNote)) continue;
        if (note.onset >= std::min(span_.to, span_.beatAt(frame - 0.5))) break;
        player_.playUntil(span_.frameOf(note.onset));
        player_.playLive(note);
    }
    player_.playUntil(frame);
}

bool Processor::hear(uint32_t frame, const uint8_t* message, uint32_t size) {
    playUntil(frame);
    const bool thru = bypassed_ || exchange_.parameters.on(Param::thru);
    const int kind = size == 3 ? message[0] & 0xF0 : 0;
    const bool isNote = kind == kNoteOn || kind == kNoteOff;
    if (jamming_ && (isNote || endsNotes(message, size) || (kind == kControl && message[1] == kSustain)))
        exchange_.jamHeard.push({JamEvent::midi, span_.beatAt(frame), jamPass_, {message[0], message[1], message[2]}});
    if (!isNote) return thru || endsNotes(message, size);

    const NoteEvent note{frame, message[0] & 0x0F, message[1] & 0x7F, kind == kNoteOn ? message[2] & 0x7F : 0};
    if (capturing_)
        exchange_.reports.push({Report::note, span_.beatAt(frame), note.channel, note.pitch, note.velocity});
    return player_.admit(note, thru);
}

void Processor::reportPass(const Span& last, bool wasCapturing) {
    const bool goesOn = wasCapturing && capturing_ && !span_.jumped;
    if (wasCapturing && !goesOn) exchange_.reports.push({Report::passEnded, last.beatAt(last.frames)});
    if (capturing_ && !goesOn) exchange_.reports.push({Report::passBegan, span_.position});
    if (goesOn && std::floor(span_.position / kReachStep) != std::floor(last.position / kReachStep))
        exchange_.reports.push({Report::passReached, span_.position});
}

void Processor::reportJam(bool wasJamming) {
    if (wasJamming && !jamming_) exchange_.jamHeard.push({JamEvent::ended});
    if (jamming_ && (span_.jumped || !wasJamming))
        exchange_.jamHeard.push({JamEvent::began, span_.position, ++jamPass_});
}

void Processor::reportButtons(double seconds) {
    sinceRestored_ = exchange_.restored.exchange(false) ? 0 : sinceRestored_ + seconds;
    const auto pressed = [&](Param button, bool& down) {
        const bool wasDown = std::exchange(down, exchange_.parameters.on(button));
        return down && !wasDown;
    };
    const bool settled = sinceRestored_ > kSettleSeconds;
    if (pressed(Param::go, goDown_) && settled) exchange_.reports.push({Report::goPressed});
    if (pressed(Param::next, nextDown_) && settled) exchange_.reports.push({Report::nextPressed});
    if (pressed(Param::panic, panicDown_)) exchange_.panicked = true;
}

}  // namespace descant
