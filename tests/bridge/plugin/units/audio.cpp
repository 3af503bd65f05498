#include <doctest/doctest.h>

#include <random>
#include <thread>

#include "audio/processor.hpp"

using namespace descant;
using doctest::Approx;

namespace {

constexpr double kRate = 48000;

// An instrument that minds being struck twice, or out of order, behind a host with `room` events left.
struct Instrument final : NoteOutput {
    bool send(const NoteEvent& event) override {
        if (room-- <= 0) return false;
        take(event);
        return true;
    }
    void control(int, int, int) override {}
    void take(const NoteEvent& event) {
        REQUIRE(event.frame >= frame);
        REQUIRE(!(event.velocity && down[event.pitch]));
        frame = event.frame;
        down[event.pitch] = event.velocity > 0;
        struck += event.velocity > 0;
    }

    std::bitset<128> down;
    uint32_t frame = 0;
    int room = 1000, struck = 0;
};

HostTime at(double beat, double bpm = 120, bool playing = true) { return {playing, 0, 0, beat, {}, bpm}; }

}  // namespace

TEST_CASE("no note is left down, whatever the host and the musician do") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        const auto exchange = std::make_unique<Exchange>();
        Instrument instrument;
        Processor processor(Format::clapOrAu, *exchange, instrument);
        std::bitset<128> keys;
        const auto key = [&](uint32_t frame, uint8_t pitch) {
            keys.flip(pitch);
            const uint8_t message[]{0x90, pitch, static_cast<uint8_t>(keys[pitch] ? 80 : 0)};
            if (processor.hear(frame, message, 3)) instrument.take({frame, 0, pitch, message[2]});
        };

        HostTime time = at(0);
        unsigned pass = 0;
        for (unsigned block = 0; block < 600; ++block) {
            if (block % 60 == 0) {
                Cue cue{{{}, 0, 4, below(2) == 0}, static_cast<unsigned>(below(3))};
                for (int count = 0; count < 40; ++count)
                    cue.phrase.notes.push_back({below(32) / 8.0, below(24) / 8.0, 60 + below(6), 90, 0});
                sortByOnset(cue.phrase.notes);
                exchange->cue.write(cue);
            }
            if (!below(30)) time = at(below(80) / 10.0, 40 + below(200), below(4) > 0);
            for (const Param param : {Param::bypass, Param::thru, Param::loop, Param::jam})
                if (!below(40)) exchange->parameters.set(param, below(3) == 0);

            exchange->jamHeard.consume_all([&](const JamEvent& event) { pass = std::max(pass, event.pass); });
            if (!below(3))
                exchange->jamNotes.push(
                    {pass, {time.beat + below(9) / 20.0 - 0.3, 0, 60 + below(6), 90 * below(2), 0}});

            const uint32_t frames = 1 + below(4096);
            const bool cramped = !below(10);
            instrument.frame = 0;
            instrument.room = cramped ? below(3) : 1000;
            processor.begin(time, frames, kRate);
            if (!cramped && !below(3)) key(below(frames), 60 + below(6));
            processor.finish();
            if (time.playing) time.beat += frames * time.bpm / 60 / kRate;
        }

        instrument.frame = 0;
        instrument.room = 1000;
        processor.begin(at(0, 120, false), 64, kRate);
        for (uint8_t pitch = 0; pitch < 128; ++pitch)
            if (keys[pitch]) key(0, pitch);
        processor.finish();
        CHECK(instrument.struck > 20);
        CHECK(instrument.down.none());
    }
}

TEST_CASE("a host that rounds its position loses no onset and doubles none") {
    Transport transport(Format::clapOrAu);
    Span last = transport.advance(at(0, 97), 100, kRate);
    for (int frame = 100; frame < 100000; frame += 100) {
        const Span span = transport.advance(at(std::floor(frame * 97 / 60.0 / kRate * 480) / 480, 97), 100, kRate);
        REQUIRE(!span.jumped);
        REQUIRE(span.from == last.to);
        last = span;
    }
}

TEST_CASE("a host that rounds its position does not get the note after its loop") {
    for (int bpm = 80; bpm < 140; ++bpm) {
        Transport transport(Format::clapOrAu);
        const double perFrame = bpm / 60.0 / kRate;
        const int end = static_cast<int>(std::lround(4 / perFrame));
        for (int frame = 0; frame < end; frame += 256) {
            const HostTime time = at(std::round(frame * perFrame * 1920) / 1920, bpm);
            REQUIRE(transport.advance(time, std::min(256, end - frame), kRate).to <= 4);
        }
    }
}

TEST_CASE("each format's bars and beats come to the same quarter note") {
    const auto position = [](Format format, int bar, double beat) {
        return Transport(format).advance({true, 0, bar, beat, {7, 8}, 120}, 64, kRate).position;
    };
    CHECK(position(Format::lv2, 2, 1) == Approx(7.5));
    CHECK(position(Format::vst3, 2, 3.5) == Approx(7.5));
    CHECK(position(Format::clapOrAu, 1, 0.5) == Approx(7.5));
}

TEST_CASE("in LV2, a bar that DPF turns early is no jump, and a change inside a block moves nothing") {
    Transport transport(Format::lv2);
    transport.advance({true, 93000, 0, 3.875, {}, 120}, 1200, kRate);
    const Span early = transport.advance({true, 94200, 1, 3.925, {}, 120}, 1200, kRate);
    CHECK(!early.jumped);
    CHECK(early.position == Approx(3.925));

    const Span changing = transport.advance({true, 96000, 1, 0, {}, 60}, 1200, kRate);  // 600 frames in
    CHECK(!changing.jumped);
    CHECK(changing.frameOf(4) == 600);
    CHECK(transport.advance({true, 97200, 1, 0.025, {}, 60}, 1200, kRate).position == Approx(4.0125));
}

TEST_CASE("in LV2, 6/8 is followed both as the standard and as Ardour 7 count it") {
    const Span ardour = Transport(Format::lv2).advance({true, 0, 1, 1.25, {6, 8}, 120}, 1200, kRate);
    CHECK(ardour.position == Approx(3.75));
    CHECK(ardour.beatAt(1200) == Approx(3.8));
    const Span standard = Transport(Format::lv2).advance({true, 0, 1, 1.75, {6, 8}, 120}, 1200, kRate);
    CHECK(standard.position == Approx(3.875));
    CHECK(standard.beatAt(1200) == Approx(3.9));
}

TEST_CASE("a count-in is not played") {
    CHECK(!Transport(Format::vst3).advance({true, -100000, 1, 0.5, {}, 120}, 64, kRate).rolling);
}

TEST_CASE("the audio thread reads whole values, in order, while they are written") {
    TripleBuffer<std::vector<int>> buffer;
    buffer.write({0});
    std::thread writer([&] {
        for (int value = 1; value <= 20000; ++value) buffer.write(std::vector<int>(value % 50 + 1, value));
    });
    int newest = 0, torn = 0;
    while (newest < 20000) {
        const std::vector<int>& values = buffer.read();
        torn += values.front() < newest || values != std::vector<int>(values.front() % 50 + 1, values.front());
        newest = values.front();
    }
    writer.join();
    CHECK(torn == 0);
}
