#include "audio/player.hpp"

#include <limits>

namespace descant {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kShortest = 0.01;  // some instruments miss a note of no length
constexpr double kTie = 1e-6;       // an end this close to an onset goes first, so that a mono synth does not glide

}  // namespace

void Player::begin(const Span& span, const Phrase& phrase, bool looped) {
    span_ = span;
    phrase_ = &phrase;
    looped_ = looped && phrase.end > phrase.start;
    struck_ = -kNever;
    frame_ = 0;
    if (!span.rolling || span.jumped) release();
}

void Player::release() {
    for (Voice& voice : voices_) voice.end = -kNever;  // what finds no room now is overdue in the next block
    while (!voices_.empty() && endVoice(voices_.end() - 1)) continue;
}

void Player::playUntil(uint32_t frame) {
    if (!span_.rolling) return;
    const double limit = frame < span_.frames ? std::min(span_.to, span_.beatAt(frame - 0.5)) : span_.to;
    for (;;) {
        const Due due = nextDue();
        const auto ending =
            std::min_element(voices_.begin(), voices_.end(), [](auto& a, auto& b) { return a.end < b.end; });
        if (ending != voices_.end() && ending->end - kTie < std::min(due.beat, limit)) {
            frame_ = std::max(frame_, span_.frameOf(ending->end));
            if (!endVoice(ending)) break;
        } else if (due.beat < limit) {
            frame_ = std::max(frame_, span_.frameOf(due.beat));
            for (auto note = due.first; note != phrase_->notes.end() && note->onset + due.shift == due.beat; ++note)
                strike(*note, due.beat);
            struck_ = due.beat;
        } else {
            break;
        }
    }
    frame_ = std::max(frame_, std::min(frame, span_.frames - 1));
}

void Player::playLive(const Note& note) {
    if (note.velocity) return strike({note.onset, kNever, note.pitch, note.velocity, note.channel}, note.onset);
    const auto voice = voiceOf(note.channel, note.pitch);
    if (voice != voices_.end() && !endVoice(voice)) voice->end = -kNever;
}

void Player::panic() {
    release();
    for (int key = 0; key < static_cast<int>(held_.size()); ++key)
        if (held_[key]) held_[key] = !output_.send({0, key / 128, key % 128, 0});
    for (int channel = 0; channel < 16; ++channel)
        for (const int controller : {kSustain, kAllNotesOff}) output_.control(channel, controller, 0);
}

bool Player::admit(const NoteEvent& event, bool wanted) {
    const bool shared = voiceOf(event.channel, event.pitch) != voices_.end();
    if (event.velocity == 0) {
        held(event.channel, event.pitch) = false;
        return !shared;  // else the phrase ends it
    }
    if (!wanted || replaced(span_.beatAt(event.frame))) return false;
    if (shared) output_.send({event.frame, event.channel, event.pitch, 0});
    held(event.channel, event.pitch) = true;
    return true;
}

Player::Due Player::nextDue() const {
    const auto& notes = phrase_->notes;
    const double length = phrase_->end - phrase_->start;
    const double now = std::max(span_.from, struck_);
    const double repeat = looped_ ? std::max(std::floor((now - phrase_->start) / length), 0.0) : 0;
    Due best{kNever, 0, notes.end()};
    // A note played early belongs to the next repeat, and one played late to the last.
    for (const double near : {repeat - 1, repeat, repeat + 1}) {
        if (near < 0 || (near > 0 && !looped_)) continue;
        const double shift = near * length;
        const auto first = std::partition_point(notes.begin(), notes.end(), [&](const Note& note) {
            return note.onset + shift < span_.from || note.onset + shift <= struck_;
        });
        if (first != notes.end() && first->onset + shift < best.beat) best = {first->onset + shift, shift, first};
    }
    return best;
}

// A key that is already down is let go first, so that the instrument gets one end for each beginning.
void Player::strike(const Note& note, double beat) {
    const auto voice = voiceOf(note.channel, note.pitch);
    const bool sounding = voice != voices_.end();
    if (!sounding && voices_.size() == voices_.capacity()) return;
    if ((sounding || held(note.channel, note.pitch)) && !output_.send({frame_, note.channel, note.pitch, 0})) return;
    if (sounding) voices_.erase(voice);
    if (output_.send({frame_, note.channel, note.pitch, note.velocity}))
        voices_.push_back({note.channel, note.pitch, beat + std::max(note.duration, kShortest)});
}

bool Player::endVoice(Voices::iterator voice) {
    if (!held(voice->channel, voice->pitch) && !output_.send({frame_, voice->channel, voice->pitch, 0})) return false;
    voices_.erase(voice);
    return true;
}

Player::Voices::iterator Player::voiceOf(int channel, int pitch) {
    return std::find_if(voices_.begin(), voices_.end(),
                        [&](const Voice& voice) { return voice.channel == channel && voice.pitch == pitch; });
}

bool Player::replaced(double beat) const {
    return span_.rolling && phrase_->replaces && (phrase_->covers(beat) || (looped_ && beat > phrase_->start));
}

}  // namespace descant
