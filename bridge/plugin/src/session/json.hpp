// Checked values from JSON, since neither a saved project nor whatever answers on the port can be trusted.
#pragma once

#include <nlohmann/json.hpp>

#include "music.hpp"

namespace descant {

using Json = nlohmann::json;

constexpr double kLastBeat = 1e6;

inline double within(const Json& value, double lowest, double highest) {
    const auto number = value.get<double>();
    if (number < lowest || number > highest) throw std::out_of_range(value.dump() + " is out of range");
    return number;
}

inline int wholeWithin(const Json& value, int lowest, int highest) {
    return static_cast<int>(within(value, lowest, highest));
}

// From [onset, duration, pitch, velocity].
inline Note readNote(const Json& row, const Json& channel) {
    return {within(row.at(0), 0, kLastBeat), within(row.at(1), 0, kLastBeat), wholeWithin(row.at(2), 0, 127),
            wholeWithin(row.at(3), 1, 127), wholeWithin(channel, 1, 16) - 1};
}

// As the `style` option. Null for none.
inline Json styleOf(const std::string& name, double strength) {
    return name.empty() ? Json() : Json{{"name", name}, {"strength", strength}};
}

// In ASCII, which every host stores unharmed.
inline std::string asText(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

}  // namespace descant
