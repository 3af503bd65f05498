// What each operating system does in its own way. All text is UTF-8.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace descant {

extern const char kPathSeparator;
extern const char* const kCommandName;

// Empty if it is not set.
std::string environment(const char* name);
std::filesystem::path homeFolder();
// The program outlives the host and shares none of its open files, such as the sound card. No argument has a space.
void startDetached(const std::filesystem::path& program, const std::vector<std::string>& arguments);

}  // namespace descant
