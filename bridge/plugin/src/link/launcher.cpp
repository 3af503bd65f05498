#include "link/launcher.hpp"

#include <fstream>
#include <mutex>
#include <sstream>

#include "system/system.hpp"

namespace descant {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr uint16_t kUsualPort = 7440;
constexpr auto kTimeToStart = std::chrono::seconds(10);
constexpr const char* kIdleSeconds = "60";

// A DAW started from the desktop seldom has the shell's PATH, and never that of a virtual environment.
std::vector<fs::path> placesToLook() {
    if (const std::string chosen = environment("DESCANT_COMMAND"); !chosen.empty()) return {fs::u8path(chosen)};

    std::string noted;
    std::ifstream note(homeFolder() / ".config" / "descant" / "command");
    std::getline(note, noted);
    std::vector<fs::path> places{fs::u8path(noted.substr(0, noted.find_last_not_of(" \r") + 1))};

    std::istringstream path(environment("PATH"));
    for (std::string folder; std::getline(path, folder, kPathSeparator);)
        places.push_back(fs::u8path(folder) / kCommandName);
    for (const fs::path& folder :
         {homeFolder() / ".local" / "bin", fs::path("/opt/homebrew/bin"), fs::path("/usr/local/bin")})
        places.push_back(folder / kCommandName);
    return places;
}

std::optional<fs::path> findCommand() {
    std::error_code unseen;
    // A relative entry in PATH would run a file from whatever folder the song is in.
    for (const fs::path& place : placesToLook())
        if (place.is_absolute() && fs::is_regular_file(place, unseen)) return place;
    return std::nullopt;
}

// All the plugin's instances in a song share one bridge, so only one of them starts it.
bool claimLaunch(Clock::time_point now) {
    static std::mutex mutex;
    static std::optional<Clock::time_point> last;
    std::lock_guard lock(mutex);
    if (last && now - *last < kTimeToStart) return false;
    last = now;
    return true;
}

}  // namespace

uint16_t bridgePort() {
    const long port = std::strtol(environment("DESCANT_PORT").c_str(), nullptr, 10);
    return port > 0 && port <= UINT16_MAX ? static_cast<uint16_t>(port) : kUsualPort;
}

Connection Launcher::launch(uint16_t port) {
    const auto command = findCommand();
    if (!command) return Connection::notInstalled;
    const auto now = Clock::now();
    if (claimLaunch(now))
        startDetached(*command, {"serve", "--port", std::to_string(port), "--idle-exit", kIdleSeconds});
    waitingSince_ = waitingSince_.value_or(now);
    return now - *waitingSince_ < 2 * kTimeToStart ? Connection::starting : Connection::failing;
}

}  // namespace descant
