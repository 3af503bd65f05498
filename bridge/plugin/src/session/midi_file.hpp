// A take as a MIDI file. The plugin writes it, so that it can be had without the bridge.
#pragma once

#include <filesystem>

#include "session/project.hpp"

namespace descant {

// The take's first bar is at beat 0.
std::string midiBytes(const Take& take);
// Into Music/Descant, never over another file: some DAWs go on reading a dragged file where it lies.
// Throws std::runtime_error with a message for the musician.
std::filesystem::path saveMidi(const std::string& bytes, const std::string& stem);
std::filesystem::path saveMidi(const Take& take);

}  // namespace descant
