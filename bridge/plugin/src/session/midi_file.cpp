#include "session/midi_file.hpp"

#include <fstream>
#include <iterator>

#include "system/system.hpp"

namespace descant {
namespace {

constexpr long kTicks = 960;

std::string bigEndian(long value, int size) {
    std::string bytes;
    while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
    return bytes;
}

std::string variableLength(long value) {
    std::string bytes(1, static_cast<char>(value & 0x7F));
    while (value >>= 7) bytes.insert(bytes.begin(), static_cast<char>(value | 0x80));
    return bytes;
}

std::string meta(int kind, const std::string& data) {
    return bigEndian(0xFF00 | kind, 2) + variableLength(data.size()) + data;
}

std::string contentsOf(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

std::string midiBytes(const Take& take) {
    const auto tickOf = [&](double beat) { return std::max(std::lround((beat - take.phrase.start) * kTicks), 0L); };
    std::vector<std::pair<long, std::string>> events;
    for (const Note& note : take.phrase.notes) {
        const long key = note.channel << 16 | note.pitch << 8, onset = tickOf(note.onset);
        events.emplace_back(onset, bigEndian(0x900000 | key | note.velocity, 3));
        events.emplace_back(std::max(tickOf(note.end()), onset + 1), bigEndian(0x800000 | key, 3));
    }
    std::sort(events.begin(), events.end());  // at one tick, ends come first

    const std::string meter = bigEndian(take.meter.count, 1) + bigEndian(std::ilogb(take.meter.unit), 1) + "\x18\x08";
    std::string track;
    for (const auto& event :
         {meta(0x03, "Descant"), meta(0x51, bigEndian(std::lround(60e6 / take.bpm), 3)), meta(0x58, meter)})
        track += variableLength(0) + event;
    long now = 0;
    for (const auto& [tick, message] : events) {
        track += variableLength(tick - now) + message;
        now = tick;
    }
    track += variableLength(std::max(tickOf(take.phrase.end) - now, 0L)) + meta(0x2F, "");

    const std::string header = bigEndian(0, 2) + bigEndian(1, 2) + bigEndian(kTicks, 2);  // format 0, one track
    return "MThd" + bigEndian(header.size(), 4) + header + "MTrk" + bigEndian(track.size(), 4) + track;
}

std::filesystem::path saveMidi(const Take& take) {
    std::string stem;  // a project from elsewhere could hold any text as the task
    std::copy_if(take.task.begin(), take.task.end(), std::back_inserter(stem),
                 [](char c) { return c >= 'a' && c <= 'z'; });
    return saveMidi(midiBytes(take), stem + "-" + std::to_string(take.seed));
}

std::filesystem::path saveMidi(const std::string& bytes, const std::string& stem) {
    const auto folder = homeFolder() / "Music" / "Descant";
    std::error_code unseen;  // any of these faults shows when the file is written
    std::filesystem::create_directories(folder, unseen);
    auto path = folder / (stem + ".mid");
    for (int number = 2; std::filesystem::exists(path, unseen); ++number) {
        if (contentsOf(path) == bytes) return path;
        path = folder / (stem + "-" + std::to_string(number) + ".mid");
    }
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        throw std::runtime_error("Cannot write " + path.u8string());
    return path;
}

}  // namespace descant
