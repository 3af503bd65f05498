#include "session/jam.hpp"

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <utility>

#include "session/json.hpp"
#include "session/midi_file.hpp"
#include "session/protocol.hpp"

namespace descant {
namespace {

constexpr size_t kMostHeard = 512, kMostShown = 1024;
constexpr double kSoonest = 1e-6;
constexpr double kLongestWait = 4;  // beats without an answer, after which notes are not left ringing

// Where the bridge's default is a band, ours is one part, since a track has one instrument.
Json partsFor(Mode mode, int choice) {
    static const char* const parts[]{nullptr,
                                     "melody",
                                     "chords",
                                     "bass",
                                     "drums",
                                     "pad",
                                     "lead",
                                     "arp",
                                     "bass,drums",
                                     "chords,bass,drums",
                                     "melody,chords,bass,drums"};
    if (choice) return parts[choice];
    return mode == Mode::accompany ? "bass" : mode == Mode::harmonize ? "chords" : "melody";
}

// All that can be steered. Null is the bridge's default.
Json optionsOf(const Exchange& exchange, const std::string& chords, const Json& style) {
    const Parameters& parameters = exchange.parameters;
    const auto chosen = [&](Param param) { return parameters.on(param) ? Json(parameters.word(param)) : Json(); };
    const int softest = parameters.whole(Param::softest), loudest = parameters.whole(Param::loudest);
    return {{"mode", parameters.word(Param::mode)},
            {"add", partsFor(parameters.mode(), parameters.whole(Param::band))},
            {"turn", parameters.whole(Param::turn)},
            {"key", chosen(Param::key)},
            {"density", chosen(Param::density)},
            {"register", chosen(Param::range)},
            {"velocity", {std::min(softest, loudest), std::max(softest, loudest)}},
            {"chords", isBlank(chords) ? Json() : Json(chords)},
            {"style", style},
            {"creativity", parameters.hundredths(Param::creativity)},
            {"bpm", std::clamp(std::round(exchange.bpm.load()), kSlowest, kFastest)}};
}

// A note lands on its sample if it is asked for in good time, but then it cannot answer what is played meanwhile.
double secondsAhead(Mode mode, const std::string& chords) {
    return mode == Mode::accompany && isBlank(chords) ? 0.005 : 0.04;
}

std::string fromBase64(const std::string& text) {
    using namespace boost::archive::iterators;
    using Bytes = transform_width<binary_from_base64<std::string::const_iterator>, 8, 6>;
    if (text.size() % 4) throw std::runtime_error(kNoSense);
    std::string bytes(Bytes(text.begin()), Bytes(text.end()));
    return bytes.substr(0, (text.find_last_not_of('=') + 1) * 3 / 4);
}

}  // namespace

void Jam::pump(const std::string& chords, const std::string& style) {
    exchange_.jamHeard.consume_all([this](const JamEvent& event) { follow(event); });
    if (!connected_ || !rolling_) return heard_.clear();
    if (unanswered_) {
        if (now_ - askedAt_ > kLongestWait && !sounding_.empty()) hush();
        return;
    }

    // A new strength keeps the bridge busy for a moment, so a moving dial is read once a beat.
    if (const double beat = std::floor(now_); std::exchange(dialledAt_, beat) != beat)
        strength_ = exchange_.parameters.hundredths(Param::strength);
    const Json options = optionsOf(exchange_, chords, styleOf(style, strength_));
    const Meter meter = exchange_.meter;
    if (started_ && (meter.count != meter_.count || meter.unit != meter_.unit)) restart();
    const bool changed = options_ != asText(options);
    options_ = asText(options);
    if (!started_) {
        if (!changed) return heard_.clear();  // the bridge has refused these
        Json first = options;
        meter_ = meter;
        first["meter"] = {meter.count, meter.unit};
        if (const int seed = exchange_.parameters.whole(Param::seed)) first["seed"] = seed;
        placed_ = true;
        return request("jam.start", asText({{"options", first}, {"beat", from_}}));
    }
    if (!std::exchange(placed_, true)) request("jam.locate", asText({{"beat", from_}}));
    if (changed) request("jam.steer", asText({{"options", options}}));
    advance(chords);
}

void Jam::advance(const std::string& chords) {
    const Mode mode = exchange_.parameters.mode();
    const double ahead = block_ + secondsAhead(mode, chords) * exchange_.bpm / 60;
    const double beat = now_ + (mode == Mode::harmonize ? 0 : ahead);
    if (heard_.empty() && !unanswered_ && beat < next_) return;
    next_ = beat + kSoonest;  // in case the answer is an error
    Json heard = Json::array();
    for (const JamEvent& event : heard_) heard.push_back({std::min(event.beat, beat), event.message});
    heard_.clear();
    request("jam.play", asText({{"beat", beat}, {"heard", heard}}));
}

void Jam::follow(const JamEvent& event) {
    switch (event.kind) {
        case JamEvent::began:
            // The musician's keys that were let go just before a jump must not stay down.
            for (JamEvent& earlier : heard_) earlier.beat = event.beat;
            pass_ = event.pass;
            from_ = now_ = askedAt_ = event.beat;
            rolling_ = true;
            placed_ = false;
            dialledAt_.reset();
            played_.clear();
            sounding_.clear();
            break;
        case JamEvent::reached:
            block_ = event.beat - now_;
            now_ = event.beat;
            from_ = std::max(from_, now_ - block_ - kLatestJamNote);  // a bridge that comes late joins in here
            break;
        case JamEvent::ended:
            rolling_ = false;
            sounding_.clear();
            if (started_) request("jam.panic", "{}");
            break;
        case JamEvent::midi:
            if (heard_.size() == kMostHeard) heard_.erase(heard_.begin());
            heard_.push_back(event);
    }
}

// The id comes back with the answer, and tells which pass its notes are for.
void Jam::request(const char* type, const std::string& fields) {
    Json message = Json::parse(fields);
    message["type"] = type;
    message["id"] = type + (" " + std::to_string(pass_));
    ++unanswered_;
    askedAt_ = now_;
    send_(asText(message));
}

bool Jam::receive(const std::string& message) {
    Json event = Json::parse(message, nullptr, false);
    const std::string id = event.is_object() && event["id"].is_string() ? event["id"].get<std::string>() : "";
    if (id.rfind("jam.", 0) != 0) return false;
    unanswered_ = std::max(unanswered_ - 1, 0);
    try {
        if (event["event"] == "error") throw std::runtime_error(forMusician(event.at("message")));
        if (event.contains("midi")) savedAs_ = saveMidi(fromBase64(event["midi"]), "jam");
        if (id.rfind("jam.start", 0) == 0) started_ = true;
        if (!started_) return true;  // from before a restart
        if (event.contains("tracks")) {
            problem_.clear();
            const Json& tracks = event["tracks"];
            const auto lead =
                std::find_if(tracks.begin(), tracks.end(), [](auto& track) { return !track.at("drums"); });
            leadChannel_ = lead == tracks.end() ? -1 : lead->at("channel").get<int>() - 1;
        }
        if (!rolling_ || std::stoul(id.substr(id.find(' '))) != pass_ || !event.contains("play")) return true;
        next_ = event.at("next");
        for (const Json& row : event["play"]) play(row.at(0), row.at(1));
    } catch (const std::runtime_error& error) {
        problem_ = error.what();
    } catch (const std::exception&) {
        problem_ = kNoSense;
        hush();
    }
    return true;
}

// Notes alone: a program change would take away the sound that the musician chose for the track.
void Jam::play(double beat, const std::vector<uint8_t>& message) {
    const int kind = message.at(0) & 0xF0, channel = message[0] & 0x0F;
    if (kind != kNoteOn && kind != kNoteOff) return;
    // The track's instrument may listen to channel 1 alone.
    Note note{beat, 0, message.at(1) & 0x7F, kind == kNoteOn ? message.at(2) & 0x7F : 0,
              channel == leadChannel_ ? 0 : channel};

    const std::pair key(channel, note.pitch);
    if (const auto down = sounding_.find(key); down != sounding_.end()) {
        note.channel = down->second.channel;
        down->second.duration = beat - down->second.onset;
        if (played_.size() == kMostShown) played_.erase(played_.begin());
        played_.push_back(down->second);
        sounding_.erase(down);
    }
    if (note.velocity) sounding_[key] = note;
    if (!exchange_.jamNotes.push({pass_, note})) hush();
}

std::vector<Note> Jam::played() const {
    std::vector<Note> notes = played_;
    for (auto [key, note] : sounding_) {
        note.duration = std::max(now_ - note.onset, 0.0);
        notes.push_back(note);
    }
    return notes;
}

void Jam::setConnected(bool connected) {
    connected_ = connected;
    unanswered_ = 0;
    restart();
}

void Jam::restart() {
    if (started_) hush();
    started_ = false;
    options_.clear();
    played_.clear();
    problem_.clear();
    savedAs_.clear();
}

void Jam::save() {
    if (started_) request("jam.save", "{}");
}

void Jam::hush() {
    sounding_.clear();
    exchange_.jamHushed = true;
}

}  // namespace descant
