// What the host saves with the song, besides the parameters. docs/plugin.md describes the format.
#pragma once

#include <cstdint>
#include <string>

#include "music.hpp"

namespace descant {

constexpr double kSlowest = 20, kFastest = 400;  // the tempos that the bridge writes in

struct Take {
    Phrase phrase;
    std::string task;  // as the protocol names it
    uint64_t seed = 0;
    double bpm = 120;
    Meter meter;
};

struct Project {
    std::vector<Note> capture;
    std::vector<Take> takes;
    size_t current = 0;
    std::string chords, style;
};

std::string writeProject(const Project& project);
// Throws std::runtime_error with a message for the musician.
Project readProject(const std::string& text);

}  // namespace descant
