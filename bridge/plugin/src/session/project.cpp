#include "session/project.hpp"

#include "session/json.hpp"

namespace descant {
namespace {

constexpr int kVersion = 1;

Json writeNotes(const std::vector<Note>& notes) {
    Json rows = Json::array();
    for (const Note& note : notes)
        rows.push_back({note.onset, note.duration, note.pitch, note.velocity, note.channel + 1});
    return rows;
}

std::vector<Note> readNotes(const Json& rows) {
    std::vector<Note> notes;
    for (const Json& row : rows) notes.push_back(readNote(row, row.at(4)));
    sortByOnset(notes);
    return notes;
}

Json writeTake(const Take& take) {
    return {{"task", take.task},
            {"seed", take.seed},
            {"bpm", take.bpm},
            {"meter", {take.meter.count, take.meter.unit}},
            {"start", take.phrase.start},
            {"end", take.phrase.end},
            {"replaces", take.phrase.replaces},
            {"notes", writeNotes(take.phrase.notes)}};
}

Take readTake(const Json& fields) {
    Take take;
    fields.at("task").get_to(take.task);
    fields.at("seed").get_to(take.seed);
    take.bpm = within(fields.at("bpm"), kSlowest, kFastest);
    take.meter = {wholeWithin(fields.at("meter").at(0), 1, 255), wholeWithin(fields.at("meter").at(1), 1, 128)};
    take.phrase.start = within(fields.at("start"), 0, kLastBeat);
    take.phrase.end = within(fields.at("end"), take.phrase.start + kEarly, kLastBeat);
    fields.at("replaces").get_to(take.phrase.replaces);
    take.phrase.notes = readNotes(fields.at("notes"));
    return take;
}

}  // namespace

std::string writeProject(const Project& project) {
    Json takes = Json::array();
    for (const Take& take : project.takes) takes.push_back(writeTake(take));
    return asText({{"version", kVersion},
                   {"capture", writeNotes(project.capture)},
                   {"takes", takes},
                   {"current", project.current},
                   {"chords", project.chords},
                   {"style", project.style}});
}

Project readProject(const std::string& text) {
    try {
        const Json fields = Json::parse(text);
        if (fields.at("version").get<double>() <= kVersion) {
            Project project;
            project.capture = readNotes(fields.at("capture"));
            for (const Json& take : fields.at("takes")) project.takes.push_back(readTake(take));
            project.current = wholeWithin(fields.at("current"), 0, std::max<int>(project.takes.size(), 1) - 1);
            fields.at("chords").get_to(project.chords);
            fields.at("style").get_to(project.style);
            return project;
        }
    } catch (const std::exception&) {
        throw std::runtime_error("The saved takes are damaged and cannot be played.");
    }
    throw std::runtime_error("A newer Descant saved these takes. Update the plugin to play them.");
}

}  // namespace descant
