// The track's notes, as they were last heard. Playing a stretch again replaces it, unless the whole pass is silent.
#pragma once

#include "audio/exchange.hpp"

namespace descant {

constexpr size_t kMostCaptured = 8192;  // past this, the notes furthest back in the song go

class Capture {
public:
    void hear(const Report& report);
    void assign(std::vector<Note> notes);
    // By onset. A key that is still down lasts as far as playback has come.
    std::vector<Note> notes() const;

private:
    bool chased(const Note& note) const;
    void endPass();

    std::vector<Note> settled_;  // from earlier passes
    std::vector<Note> ended_, held_;
    double from_ = 0, reach_ = 0;  // of this pass
};

}  // namespace descant
