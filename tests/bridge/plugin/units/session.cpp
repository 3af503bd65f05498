#include "session/session.hpp"

#include <doctest/doctest.h>

#include <memory>

using namespace descant;
using Beats = std::vector<double>;

namespace {

// A key held for a beat at each onset, as far as the pass goes.
void play(Capture& capture, double from, double to, const Beats& onsets) {
    capture.hear({Report::passBegan, from});
    for (const double onset : onsets) {
        capture.hear({Report::note, onset, 0, 60, 90});
        if (onset + 1 <= to) capture.hear({Report::note, onset + 1, 0, 60, 0});
    }
    capture.hear({Report::passEnded, to});
}

Beats each(const std::vector<Note>& notes, double Note::*field) {
    Beats values;
    for (const Note& note : notes) values.push_back(note.*field);
    return values;
}

struct Connected {
    Connected() {
        exchange->parameters.set(Param::task, static_cast<float>(Task::generate));
        session.setConnection(Connection::open);
    }

    void receive(const std::string& fields) { session.receive("{\"id\":" + std::to_string(id) + "," + fields + "}"); }
    void begin(int pitch) {
        session.go();
        ++id;
        receive(R"("event":"start","seed":7,"start":0,"end":4,"tracks":[{"track":1,"added":true,"drums":false}])");
        receive(R"("event":"bar","tracks":[{"track":1,"notes":[[0,1,)" + std::to_string(pitch) + ",90]]}]");
    }
    void write(int pitch) {
        begin(pitch);
        receive(R"("event":"done")");
    }
    int cuedPitch() { return exchange->cue.read().phrase.notes.at(0).pitch; }

    std::unique_ptr<Exchange> exchange = std::make_unique<Exchange>();
    std::vector<std::string> sent;
    Session session{*exchange, [this](std::string message) { sent.push_back(message); }};
    int id = 0;
};

}  // namespace

TEST_CASE("capture") {
    Capture capture;
    play(capture, 0, 8, {0, 2, 4, 6});
    Beats onsets{0, 2, 4, 6};
    SUBCASE("hearing it again changes nothing") { play(capture, 0, 8, {0, 2, 4, 6}); }
    SUBCASE("nor does a silent pass") { play(capture, 0, 16, {}); }
    SUBCASE("nor stopping inside a note") { play(capture, 0, 2.5, {0, 2}); }
    SUBCASE("nor a loop that ends on a note") { play(capture, 0, 4, {0, 2}); }
    SUBCASE("nor starting inside a note that the host then strikes") { play(capture, 2.5, 8, {2.5, 4, 6}); }
    SUBCASE("a stretch that was edited is replaced") {
        play(capture, 2, 5.5, {3});
        onsets = {0, 3, 6};
    }
    CHECK(each(capture.notes(), &Note::onset) == onsets);
    CHECK(each(capture.notes(), &Note::duration) == Beats(onsets.size(), 1));
}

TEST_CASE("an endless jam keeps its latest notes") {
    Capture capture;
    Beats onsets;
    for (size_t beat = 0; beat < kMostCaptured + 100; ++beat) onsets.push_back(beat);
    play(capture, 0, onsets.size(), onsets);
    CHECK(each(capture.notes(), &Note::onset) == Beats(onsets.begin() + 100, onsets.end()));
}

TEST_CASE_FIXTURE(Connected, "an unfinished take plays, is never saved, and gives way to the one before") {
    write(60);
    const std::string saved = session.save();
    begin(72);
    const unsigned serial = exchange->cue.read().serial;
    CHECK(cuedPitch() == 72);
    CHECK(session.save() == saved);

    SUBCASE("on cancel") {
        session.cancel();
        CHECK(sent.back() == R"({"id":2,"type":"cancel"})");
        receive(R"("event":"done")");  // it crossed with the cancellation
    }
    SUBCASE("on an error") {
        receive(R"("event":"error","message":"options.chords: H is no chord")");
        CHECK(session.view().problem == "Chords: H is no chord");
    }
    SUBCASE("on a lost bridge") { session.setConnection(Connection::lost); }
    SUBCASE("on a pitch that MIDI lacks") { receive(R"("event":"bar","tracks":[{"track":1,"notes":[[0,1,300,90]]}])"); }
    SUBCASE("on something that is not JSON") { session.receive("<html>"); }
    CHECK(cuedPitch() == 60);
    CHECK(exchange->cue.read().serial != serial);
    CHECK(session.save() == saved);
}

TEST_CASE_FIXTURE(Connected, "takes can be stepped through, and the oldest make room") {
    for (int pitch = 1; pitch <= 20; ++pitch) write(pitch);
    for (int step = 0; step < 20; ++step) session.previousTake();
    CHECK(cuedPitch() == 5);
    session.nextTake();
    CHECK(cuedPitch() == 6);
    CHECK(!session.view().writing);
}

TEST_CASE_FIXTURE(Connected, "the styles that a bridge lists are offered, and the chosen one is asked for") {
    session.receive(R"({"event":"done","id":"describe","styles":["bach"]})");
    CHECK(session.view().styles == std::vector<std::string>{"bach"});
    session.setStyle("bach");
    session.go();
    CHECK(sent.back().find(R"("style":{"name":"bach","strength":1.0})") != std::string::npos);
}

TEST_CASE_FIXTURE(Connected, "a jam that was refused is asked for again only once something has changed") {
    const auto block = [&](JamEvent::Kind kind, double beat) {
        exchange->jamHeard.push({kind, beat, 1});
        session.tick();
    };
    exchange->parameters.set(Param::jam, 1);
    session.setChords("H");
    block(JamEvent::began, 0);
    session.receive(R"({"event":"error","id":"jam.start 1","message":"options.chords: H is no chord"})");
    block(JamEvent::reached, 0.1);
    CHECK(session.view().problem == "Chords: H is no chord");
    CHECK(sent.size() == 2);  // with `describe`

    session.setChords("B");
    block(JamEvent::reached, 0.2);
    CHECK(sent.back().find(R"("chords":"B")") != std::string::npos);
    session.receive(R"({"event":"done","id":"jam.start 1","play":[],"next":1,"tracks":[]})");
    CHECK(session.view().problem.empty());
}

TEST_CASE_FIXTURE(Connected, "a task that needs notes says so") {
    exchange->parameters.set(Param::task, static_cast<float>(Task::vary));
    session.go();
    CHECK(session.view().problem == kNothingCaptured);
    exchange->reports.push({Report::note, 0, 0, 60, 90});
    session.tick();
    CHECK(session.view().problem.empty());
}

TEST_CASE_FIXTURE(Connected, "state that cannot be read is named, and saved again as it was") {
    write(60);
    const std::string whole = session.save();
    for (size_t size = 1; size < whole.size(); ++size) {
        session.restore(whole.substr(0, size));
        REQUIRE(session.view().problem.find("damaged") != std::string::npos);
    }
    session.restore(R"({"version":2,"more":[]})");
    CHECK(session.view().problem.find("newer") != std::string::npos);
    CHECK(exchange->cue.read().phrase.notes.empty());
    CHECK(session.save() == R"({"version":2,"more":[]})");

    session.restore(whole);
    CHECK(session.view().problem.empty());
    CHECK(session.save() == whole);
}
