// Finds the `descant` command and starts a bridge with it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "link/link.hpp"

namespace descant {

uint16_t bridgePort();

// For one spell without a bridge.
class Launcher {
public:
    // Call it whenever nothing listens on the port. Gives how things stand.
    Connection launch(uint16_t port);

private:
    std::optional<std::chrono::steady_clock::time_point> waitingSince_;
};

}  // namespace descant
