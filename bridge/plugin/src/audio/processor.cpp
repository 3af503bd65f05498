#include "audio/processor.hpp"

#include <utility>

namespace descant {
namespace {

constexpr int kNoteOff = 0x80, kNoteOn = 0x90, kControl = 0xB0;
constexpr int kSustain = 64, kAllSoundOff = 120;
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

    const Cue& cue = bypassed_ ? silence_ : exchange_.cue.read();
    player_.begin(span_, cue.phrase, parameters.on(Param::loop));
    if (std::exchange(serial_, cue.serial) != cue.serial) player_.release();
}

bool Processor::hear(uint32_t frame, const uint8_t* message, uint32_t size) {
    player_.playUntil(frame);
    const bool thru = bypassed_ || exchange_.parameters.on(Param::thru);
    const int kind = size == 3 ? message[0] & 0xF0 : 0;
    if (kind != kNoteOn && kind != kNoteOff) return thru || endsNotes(message, size);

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

void Processor::reportButtons(double seconds) {
    sinceRestored_ = exchange_.restored.exchange(false) ? 0 : sinceRestored_ + seconds;
    const auto watch = [&](Param button, bool& down, Report::Kind press) {
        const bool wasDown = std::exchange(down, exchange_.parameters.on(button));
        if (down && !wasDown && sinceRestored_ > kSettleSeconds) exchange_.reports.push({press});
    };
    watch(Param::go, goDown_, Report::goPressed);
    watch(Param::next, nextDown_, Report::nextPressed);
}

}  // namespace descant
