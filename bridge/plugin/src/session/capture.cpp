#include "session/capture.hpp"

namespace descant {
namespace {

constexpr double kTicks = 960;  // rounding to these takes out the error of whole samples
constexpr double kSame = 0.01;  // two passes may place one note this far apart

bool sameKey(const Note& a, const Note& b) { return a.channel == b.channel && a.pitch == b.pitch; }

}  // namespace

void Capture::hear(const Report& report) {
    reach_ = std::max(std::round(report.beat * kTicks) / kTicks, 0.0);
    for (Note& note : held_) note.duration = std::max(reach_ - note.onset, 0.0);
    if (report.kind == Report::passBegan) from_ = reach_;
    if (report.kind == Report::passEnded) endPass();
    if (report.kind != Report::note) return;

    const Note note{reach_, 0, report.pitch, report.velocity, report.channel};
    const auto down = std::find_if(held_.begin(), held_.end(), [&](const Note& other) { return sameKey(note, other); });
    if (down != held_.end()) {
        if (ended_.size() == kMostCaptured) ended_.erase(ended_.begin());
        ended_.push_back(*down);
        held_.erase(down);
    }
    if (note.velocity > 0 && !chased(note)) held_.push_back(note);
}

void Capture::assign(std::vector<Note> notes) {
    settled_ = std::move(notes);
    ended_.clear();
    held_.clear();
    from_ = reach_;
}

std::vector<Note> Capture::notes() const {
    std::vector<Note> all = ended_;
    all.insert(all.end(), held_.begin(), held_.end());
    double replacedUntil = all.empty() ? from_ - kSame : reach_ - kSame;
    for (const Note& note : all) replacedUntil = std::max(replacedUntil, note.onset + kSame);
    for (const Note& note : settled_)
        if (note.onset < from_ - kSame || note.onset >= replacedUntil) all.push_back(note);
    sortByOnset(all);
    all.erase(all.begin(), all.end() - std::min(all.size(), kMostCaptured));
    return all;
}

// A host that starts in the middle of a note may strike it there.
bool Capture::chased(const Note& note) const {
    return note.onset < from_ + kSame && std::any_of(settled_.begin(), settled_.end(), [&](const Note& known) {
               return sameKey(note, known) && known.onset < from_ - kSame && known.end() > from_ + kSame;
           });
}

void Capture::endPass() {
    // Stopping in the middle of a note that is already known does not shorten it.
    for (Note& note : held_)
        for (const Note& known : settled_)
            if (sameKey(note, known) && std::abs(known.onset - note.onset) < kSame)
                note.duration = std::max(note.duration, known.duration);
    assign(notes());
}

}  // namespace descant
