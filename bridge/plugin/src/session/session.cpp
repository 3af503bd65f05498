#include "session/session.hpp"

#include <stdexcept>

namespace descant {

constexpr int kJamPageBars = 8;

// Holds the lock, and afterwards lets the window and the host know.
class Session::Change {
public:
    explicit Change(Session& session) : session_(session), lock_(session.mutex_) {}
    ~Change() {
        const Status open = session_.job_ ? Status::writing : Status::ready;
        const Status status = session_.connection_ == Connection::open ? open : Status::offline;
        session_.exchange_.parameters.set(Param::status, static_cast<float>(status));
        session_.exchange_.parameters.set(Param::take, static_cast<float>(session_.currentNumber()));
        ++session_.revision_;
    }

private:
    Session& session_;
    std::lock_guard<std::mutex> lock_;
};

void Session::go() {
    Change change(*this);
    begin(exchange_.parameters.whole(Param::seed));
}

void Session::cancel() {
    Change change(*this);
    abandon("");
}

void Session::nextTake() {
    Change change(*this);
    step();
}

void Session::previousTake() {
    Change change(*this);
    if (!job_ && project_.current > 0) --project_.current;
    abandon("");
    ++serial_;
    publish();
}

void Session::clearCapture() {
    Change change(*this);
    capture_.assign({});
}

void Session::restartJam() {
    Change change(*this);
    jam_.restart();
}

void Session::saveJam() {
    Change change(*this);
    jam_.save();
}

void Session::setChords(std::string chords) {
    Change change(*this);
    project_.chords = std::move(chords);
}

void Session::setStyle(std::string style) {
    Change change(*this);
    project_.style = std::move(style);
}

void Session::refreshStyles() {
    std::lock_guard lock(mutex_);
    if (connection_ == Connection::open) send_(describeRequest());
}

View Session::view() const {
    std::lock_guard lock(mutex_);
    View view;
    view.capture = capture_.notes();
    if (const Take* take = audible()) view.take = *take;
    view.writing = job_.has_value();
    view.takeCount = project_.takes.size() + view.writing;
    view.takeNumber = view.writing ? view.takeCount : currentNumber();
    view.connection = connection_;
    view.chords = project_.chords;
    view.style = project_.style;
    view.styles = styles_;
    view.problem = problem_;
    if (exchange_.parameters.on(Param::jam)) showJam(view);
    return view;
}

// In place of the take, a page of bars at a time.
void Session::showJam(View& view) const {
    const double page = kJamPageBars * exchange_.meter.load().quarters();
    const double start = std::max(std::floor(exchange_.playhead / page), 0.0) * page;
    Phrase& shown = view.take.emplace().phrase = {jam_.played(), start, start + page};
    for (auto* notes : {&shown.notes, &view.capture})
        notes->erase(
            std::remove_if(notes->begin(), notes->end(), [&](auto& note) { return !shown.covers(note.onset); }),
            notes->end());
    view.problem = jam_.problem();
    view.jamStarted = jam_.started();
    view.jamFile = jam_.savedAs();
}

std::string Session::save() {
    Change change(*this);
    drainReports();
    project_.capture = capture_.notes();
    return unreadable_.empty() ? writeProject(project_) : unreadable_;
}

void Session::restore(const std::string& text) {
    Change change(*this);
    exchange_.restored = true;
    drainReports();
    abandon("");
    project_ = {};
    unreadable_.clear();
    try {
        if (!text.empty()) project_ = readProject(text);
    } catch (const std::runtime_error& error) {
        problem_ = error.what();
        unreadable_ = text;
    }
    capture_.assign(project_.capture);
    ++serial_;
    publish();
}

void Session::setConnection(Connection connection) {
    Change change(*this);
    const bool wasOpen = connection_ == Connection::open;
    connection_ = connection;
    jam_.setConnected(connection == Connection::open);
    if (connection == Connection::open) {
        send_(describeRequest());
        if (job_) send_(job_->request());
    } else if (wasOpen && job_) {
        abandon("The bridge went away before the take was finished.");
    }
}

void Session::receive(const std::string& message) {
    Change change(*this);
    if (jam_.receive(message)) return jam_.pump(project_.chords, project_.style);
    if (auto styles = stylesIn(message)) styles_ = std::move(*styles);
    if (!job_) return;
    try {
        const bool hadBegun = audible() == &job_->take();
        const Job::Progress progress = job_->receive(message);
        if (progress == Job::Progress::done) keep(job_->take());
        if (progress != Job::Progress::grew) return;
        if (!hadBegun) ++serial_;
        publish();
    } catch (const std::runtime_error& error) {
        abandon(error.what());
    }
}

bool Session::isWaiting() const {
    std::lock_guard lock(mutex_);
    return job_ || exchange_.parameters.on(Param::jam);
}

std::chrono::milliseconds Session::tick() {
    bool reported;
    {
        std::lock_guard lock(mutex_);
        if (!exchange_.jamHeard.empty()) jam_.pump(project_.chords, project_.style);
        reported = !exchange_.reports.empty();
    }
    if (reported) {
        Change change(*this);
        drainReports();
    }
    return std::chrono::milliseconds(exchange_.parameters.on(Param::jam) ? 1 : 10);
}

void Session::drainReports() {
    exchange_.reports.consume_all([this](const Report& report) {
        if (report.kind == Report::goPressed)
            begin(exchange_.parameters.whole(Param::seed));
        else if (report.kind == Report::nextPressed)
            step();
        else
            capture_.hear(report);
        if (report.kind == Report::note && problem_ == kNothingCaptured) problem_.clear();
    });
}

// Without a bridge the request waits, and goes out once there is one.
void Session::begin(int seed) {
    abandon("");
    project_.capture = capture_.notes();
    try {
        const Song song{exchange_.bpm, exchange_.meter, exchange_.home};
        job_.emplace(++lastId_, seed, exchange_.parameters, project_, song);
        if (connection_ == Connection::open) send_(job_->request());
    } catch (const std::runtime_error& error) {
        problem_ = error.what();
    }
}

void Session::step() {
    if (job_ || project_.current + 1 >= project_.takes.size()) return begin(0);
    ++project_.current;
    problem_.clear();
    ++serial_;
    publish();
}

// An unfinished take is dropped, and the one before it plays again.
void Session::abandon(std::string problem) {
    problem_ = std::move(problem);
    if (!job_) return;
    if (connection_ == Connection::open) send_(job_->cancellation());
    if (audible() == &job_->take()) ++serial_;
    job_.reset();
    publish();
}

void Session::keep(Take take) {
    if (project_.takes.size() >= kMostTakes) project_.takes.erase(project_.takes.begin());
    project_.takes.push_back(std::move(take));
    project_.current = project_.takes.size() - 1;
    unreadable_.clear();
    job_.reset();
}

void Session::publish() {
    const Take* take = audible();
    exchange_.cue.write({take ? take->phrase : Phrase{}, serial_});
}

const Take* Session::audible() const {
    if (job_ && job_->take().phrase.end > 0) return &job_->take();
    return project_.takes.empty() ? nullptr : &project_.takes[project_.current];
}

}  // namespace descant
