// A take as a MIDI file. The plugin writes it, so that it can be had without the bridge.
#pragma once

#include <filesystem>

#include "session/project.hpp"

namespace descant {

// The take's first bar is at beat 0.
std::string midiBytes(const Take& take);
// Never over another file. Throws std::runtime_error with a message for the musician.
std::filesystem::path saveMidi(const Take& take, const std::filesystem::path& folder);

}  // namespace descant
