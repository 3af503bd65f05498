#include "session/protocol.hpp"

#include <cctype>

#include "session/json.hpp"

namespace descant {
namespace {

constexpr int kProtocol = 1;
constexpr const char* kDescribeId = "describe";
constexpr int kDrumChannel = 10;

// A track for each channel.
Json clipOf(const std::vector<Note>& notes, double origin, const Take& take) {
    std::map<int, Json> rows;
    for (const Note& note : notes)
        rows[note.channel].push_back({note.onset - origin, note.duration, note.pitch, note.velocity});
    Json tracks = Json::array();
    for (const auto& [channel, played] : rows) tracks.push_back({{"channel", channel + 1}, {"notes", played}});
    return {{"tracks", tracks}, {"bpm", take.bpm}, {"meter", {take.meter.count, take.meter.unit}}};
}

// The window counts bars as the song does, and the bridge from the first one captured.
Json rangeOf(const Parameters& parameters, const std::vector<Note>& capture, Meter meter) {
    const int first = meter.barOf(capture.front().onset) + 1, last = meter.barOf(capture.back().onset) + 1;
    const int from = parameters.whole(Param::from);
    if (from < first || from > last)
        throw std::runtime_error("From bar: the captured bars are " + std::to_string(first) + " to " +
                                 std::to_string(last) + ".");
    return {from - first + 1, std::min(from + parameters.whole(Param::bars) - 1, last) - first + 1};
}

Json optionsOf(const Parameters& parameters, const Project& project, const Take& take) {
    const Task task = parameters.task();
    Json options{{"creativity", parameters.hundredths(Param::creativity)}};
    if (parameters.on(Param::key)) options["key"] = parameters.word(Param::key);
    if (takesChords(task) && !isBlank(project.chords)) options["chords"] = project.chords;
    if (!project.style.empty()) options["style"] = styleOf(project.style, parameters.hundredths(Param::strength));
    if (usedBy(task, Param::part)) options[task == Task::generate ? "parts" : "add"] = parameters.word(Param::part);
    if (usedBy(task, Param::amount)) options["amount"] = parameters.hundredths(Param::amount);
    if (usedBy(task, Param::from))
        options["range"] = rangeOf(parameters, project.capture, take.meter);
    else if (usedBy(task, Param::bars))
        options["bars"] = parameters.whole(Param::bars);
    if (task == Task::generate) {
        options["bpm"] = take.bpm;
        options["meter"] = {take.meter.count, take.meter.unit};
        options["loop"] = parameters.on(Param::loop);
    }
    return options;
}

// The `field` ("notes" or "removed") of all the event's tracks, placed in the song.
std::vector<Note> notesIn(const Json& event, const char* field, const std::map<int, int>& channels, double origin) {
    std::vector<Note> notes;
    for (const Json& track : event.at("tracks"))
        for (const Json& row : track.at(field)) {
            notes.push_back(readNote(row, channels.at(track.at("track").get<int>())));
            notes.back().onset += origin;
        }
    return notes;
}

bool among(const std::vector<Note>& notes, const Note& wanted) {
    return std::any_of(notes.begin(), notes.end(), [&](const Note& note) {
        return note.channel == wanted.channel && note.pitch == wanted.pitch &&
               std::abs(note.onset - wanted.onset) < 1e-3;
    });
}

}  // namespace

// "options.chords: ..." names the control that is labelled "Chords".
std::string forMusician(std::string message) {
    const std::string prefix = "options.";
    if (message.rfind(prefix, 0) == 0) message.erase(0, prefix.size());
    message[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(message[0])));
    return message;
}

std::string describeRequest() { return asText({{"type", "describe"}, {"id", kDescribeId}, {"version", kProtocol}}); }

std::optional<std::vector<std::string>> stylesIn(const std::string& message) {
    Json event = Json::parse(message, nullptr, false);
    if (!event.is_object() || event["id"] != kDescribeId) return std::nullopt;
    std::vector<std::string> styles;
    for (const Json& style : event["styles"])
        if (style.is_string()) styles.push_back(style);
    return styles;
}

Job::Job(int id, int seed, const Parameters& parameters, const Project& project, const Song& song) : id_(id) {
    const Task task = parameters.task();
    if (task != Task::generate && project.capture.empty()) throw std::runtime_error(kNothingCaptured);
    take_.task = parameters.word(Param::task);
    take_.bpm = std::clamp(std::round(song.bpm * 1000) / 1000, kSlowest, kFastest);
    take_.meter = song.meter;
    take_.phrase.replaces = rewrites(task);
    origin_ = std::max(song.meter.barLineOf(task == Task::generate ? song.home : project.capture.front().onset), 0.0);

    Json request{{"type", take_.task}, {"id", id}, {"version", kProtocol}};
    request["options"] = optionsOf(parameters, project, take_);
    if (seed) request["options"]["seed"] = seed;
    if (task != Task::generate) {
        sent_ = project.capture;
        for (Note& note : sent_) note.onset = std::max(note.onset, origin_);
        request["clip"] = clipOf(sent_, origin_, take_);
    }
    request_ = asText(request);
}

std::string Job::cancellation() const { return asText({{"type", "cancel"}, {"id", id_}}); }

Job::Progress Job::receive(const std::string& message) {
    Phrase& phrase = take_.phrase;
    std::string refusal;
    try {
        const Json event = Json::parse(message);
        if (event.value("id", Json()) != id_) return Progress::none;
        const std::string kind = event.at("event");
        if (kind == "start") {
            event.at("seed").get_to(take_.seed);
            phrase.start = origin_ + within(event.at("start"), 0, kLastBeat);
            phrase.end = origin_ + within(event.at("end"), phrase.start - origin_ + kEarly, kLastBeat);
            // A new part is for this track's instrument, which may listen to channel 1 alone.
            for (const Json& track : event.at("tracks"))
                channels_[track.at("track")] =
                    !track.at("added") ? track.at("channel").get<int>() : (track.at("drums") ? kDrumChannel : 1);
        } else if (kind == "bar") {
            for (const Note& note : notesIn(event, "notes", channels_, origin_)) phrase.notes.push_back(note);
        } else if (kind == "take" && phrase.replaces) {  // the musician's notes that stay are part of the phrase
            const std::vector<Note> removed = notesIn(event, "removed", channels_, origin_);
            for (const Note& note : sent_)
                if (phrase.covers(note.onset) && !among(removed, note)) phrase.notes.push_back(note);
        } else if (kind == "error") {
            event.at("message").get_to(refusal);
        } else {
            return kind == "done" && !channels_.empty() ? Progress::done : Progress::none;
        }
    } catch (const std::exception&) {
        refusal = kNoSense;
    }
    if (!refusal.empty()) throw std::runtime_error(forMusician(refusal));
    sortByOnset(phrase.notes);
    return Progress::grew;
}

}  // namespace descant
