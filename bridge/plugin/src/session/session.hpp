// The captured notes, the takes and the request under way. Any thread but the audio thread may call this.
#pragma once

#include <functional>
#include <mutex>

#include "link/link.hpp"
#include "session/capture.hpp"
#include "session/jam.hpp"
#include "session/protocol.hpp"

namespace descant {

// What the window shows.
struct View {
    std::vector<Note> capture;
    std::optional<Take> take;
    size_t takeNumber = 0, takeCount = 0;
    bool writing = false;
    Connection connection = Connection::starting;
    std::string chords, style, problem;
    std::vector<std::string> styles;
    bool jamStarted = false;
    std::filesystem::path jamFile;
};

class Session final : public LinkListener {
public:
    // `send` takes a message for the bridge, and must not call back.
    Session(Exchange& exchange, std::function<void(std::string)> send) : exchange_(exchange), send_(std::move(send)) {}

    // From the musician
    void go();
    void cancel();
    void nextTake();  // after the last one, writes another
    void previousTake();
    void clearCapture();
    void restartJam();
    void saveJam();
    void setChords(std::string chords);
    void setStyle(std::string style);
    void refreshStyles();  // the musician may have learned one meanwhile
    View view() const;
    unsigned revision() const { return revision_; }  // changes when the view may have

    // From the host
    std::string save();
    void restore(const std::string& text);

    // From the link
    void setConnection(Connection connection) override;
    void receive(const std::string& message) override;
    bool isWaiting() const override;
    // The audio thread cannot wake anyone, so this looks for its reports.
    std::chrono::milliseconds tick() override;

private:
    class Change;

    void showJam(View& view) const;
    void drainReports();
    void begin(int seed);
    void step();
    void abandon(std::string problem);
    void keep(Take take);
    void publish();
    const Take* audible() const;
    size_t currentNumber() const { return project_.takes.empty() ? 0 : project_.current + 1; }

    Exchange& exchange_;
    std::function<void(std::string)> send_;
    mutable std::mutex mutex_;
    std::atomic<unsigned> revision_{1};

    Jam jam_{exchange_, send_};
    Capture capture_;
    Project project_;
    std::string unreadable_;  // saved state that we could not read, which is saved again until there is a new take
    std::optional<Job> job_;
    int lastId_ = 0;
    unsigned serial_ = 0;
    Connection connection_ = Connection::starting;
    std::vector<std::string> styles_;
    std::string problem_;
};

}  // namespace descant
