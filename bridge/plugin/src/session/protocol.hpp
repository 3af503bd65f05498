// The plugin's half of the bridge's protocol (docs/protocol.md): a request out, a take in, bar by bar.
#pragma once

#include <map>
#include <optional>

#include "parameters.hpp"
#include "session/project.hpp"

namespace descant {

constexpr const char* kNothingCaptured = "Nothing is captured yet. Play the track once, or choose Generate.";

constexpr const char* kNoSense = "The bridge's answer makes no sense to this plugin. Are both of the same version?";

inline bool isBlank(const std::string& text) { return text.find_first_not_of(' ') == std::string::npos; }
// From the message of an `error` event.
std::string forMusician(std::string message);

struct Song {
    double bpm;
    Meter meter;
    double home;  // a phrase made from nothing begins in this bar
};

std::string describeRequest();
// The styles on offer, if this answers `describeRequest`.
std::optional<std::vector<std::string>> stylesIn(const std::string& message);

class Job {
public:
    enum class Progress { none, grew, done };

    // This and `receive` throw std::runtime_error with a message for the musician.
    // With seed 0 the bridge draws one.
    Job(int id, int seed, const Parameters& parameters, const Project& project, const Song& song);

    const std::string& request() const { return request_; }
    std::string cancellation() const;
    Progress receive(const std::string& message);
    // Its span is empty until the bridge has begun.
    const Take& take() const { return take_; }

private:
    int id_;
    double origin_;  // beat 0 of the clip that was sent
    std::string request_;
    std::vector<Note> sent_;
    std::map<int, int> channels_;  // by track number, from 1
    Take take_;
};

}  // namespace descant
