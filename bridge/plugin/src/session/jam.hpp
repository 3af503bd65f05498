// The plugin's half of a jam (docs/protocol.md): the host's clock and the musician's keys out, notes to play in.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "audio/exchange.hpp"

namespace descant {

class Jam {
public:
    Jam(Exchange& exchange, std::function<void(std::string)> send) : exchange_(exchange), send_(std::move(send)) {}

    // Passes on what the audio thread has heard since the last call.
    void pump(const std::string& chords, const std::string& style);
    // False if the message is no answer to the jam.
    bool receive(const std::string& message);
    void setConnected(bool connected);
    // The bridge forgets what has been played.
    void restart();
    void save();

    bool started() const { return started_; }
    std::vector<Note> played() const;  // lately, since the last jump
    const std::string& problem() const { return problem_; }
    const std::filesystem::path& savedAs() const { return savedAs_; }

private:
    void follow(const JamEvent& event);
    void advance(const std::string& chords);
    void request(const char* type, const std::string& fields);
    void play(double beat, const std::vector<uint8_t>& message);
    void hush();

    Exchange& exchange_;
    std::function<void(std::string)> send_;
    bool connected_ = false, started_ = false, rolling_ = false;
    bool placed_ = false;  // the bridge knows where this pass is
    unsigned pass_ = 0;
    int unanswered_ = 0;
    double from_ = 0, now_ = 0, block_ = 0;  // where to join in; where the last block ended, and its length
    double askedAt_ = 0, next_ = 0;
    double strength_ = 1;
    std::optional<double> dialledAt_;  // the beat in which the strength was last read
    Meter meter_;
    std::string options_;  // as last sent
    std::vector<JamEvent> heard_;
    int leadChannel_ = -1;
    std::vector<Note> played_;
    std::map<std::pair<int, int>, Note> sounding_;  // by the bridge's channel and pitch
    std::string problem_;
    std::filesystem::path savedAs_;
};

}  // namespace descant
