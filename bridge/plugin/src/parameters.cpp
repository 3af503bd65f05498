#include "parameters.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace descant {
namespace {

ParamSpec oneOf(const char* symbol, const char* name, std::vector<std::string> choices) {
    const auto last = static_cast<float>(choices.size() - 1);
    return {symbol, name, ParamSpec::whole, 0, 0, last, std::move(choices)};
}

std::vector<std::string> keys() {
    std::vector<std::string> names{"Auto"};
    for (const std::string scale : {" major", " minor"})
        for (const char* tonic : {"C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"})
            names.push_back(tonic + scale);
    return names;
}

}  // namespace

const ParamSpec& specOf(Param param) {
    static const std::array<ParamSpec, kParamCount> specs{{
        {"bypass", "Bypass", ParamSpec::toggle, 0, 0, 1},
        oneOf("task", "Task", {"Continue", "Generate", "Accompany", "Fill", "Vary", "Humanize"}),
        oneOf("part", "Part", {"Melody", "Chords", "Bass", "Drums", "Pad", "Lead", "Arp"}),
        {"bars", "Bars", ParamSpec::whole, 8, 1, 64},
        oneOf("key", "Key", keys()),
        {"creativity", "Creativity", ParamSpec::fraction, 0.5f, 0, 1},
        {"amount", "Amount", ParamSpec::fraction, 0.3f, 0, 1},
        {"from", "From bar", ParamSpec::whole, 1, 1, 999},
        {"seed", "Seed", ParamSpec::whole, 0, 0, 9999},
        {"go", "Go", ParamSpec::toggle, 0, 0, 1},
        {"next", "Next take", ParamSpec::toggle, 0, 0, 1},
        {"capture", "Capture", ParamSpec::toggle, 1, 0, 1},
        {"loop", "Loop", ParamSpec::toggle, 0, 0, 1},
        {"thru", "Thru", ParamSpec::toggle, 1, 0, 1},
        {"jam", "Jam", ParamSpec::toggle, 0, 0, 1},
        oneOf("mode", "Jam mode", {"Accompany", "Trade", "Harmonize", "Solo"}),
        oneOf("band", "Parts",
              {"Auto", "Melody", "Chords", "Bass", "Drums", "Pad", "Lead", "Arp", "Bass, drums", "Trio", "Quartet"}),
        {"turn", "Turn", ParamSpec::whole, 4, 1, 16},
        oneOf("density", "Density", {"Auto", "Sparse", "Medium", "Dense"}),
        oneOf("register", "Register", {"Auto", "Low", "Mid", "High"}),
        {"softest", "Softest", ParamSpec::whole, 1, 1, 127},
        {"loudest", "Loudest", ParamSpec::whole, 127, 1, 127},
        {"panic", "Panic", ParamSpec::toggle, 0, 0, 1},
        oneOf("status", "Status", {"Offline", "Ready", "Writing"}),
        {"take", "Take", ParamSpec::whole, 0, 0, kMostTakes},
        // In steps, as the bridge has to merge the style into the model anew for each value.
        {"strength", "Strength", ParamSpec::twentieths, 1, 0, 2},
    }};
    return specs[static_cast<unsigned>(param)];
}

bool usedBy(Task task, Param param) {
    switch (param) {
        case Param::part:
            return task == Task::generate || task == Task::accompany;
        case Param::bars:
            return task == Task::continuing || task == Task::generate || task == Task::fill;
        case Param::amount:
            return task == Task::vary;
        case Param::from:
            return task == Task::fill;
        default:
            return true;
    }
}

bool takesChords(Task task) { return task != Task::vary && task != Task::humanize; }

bool rewrites(Task task) { return task == Task::fill || task == Task::vary || task == Task::humanize; }

Parameters::Parameters() {
    for (unsigned index = 0; index < kParamCount; ++index) values_[index] = specOf(static_cast<Param>(index)).initial;
}

std::string Parameters::word(Param param) const {
    std::string choice = specOf(param).choices[whole(param)];
    choice[0] = static_cast<char>(std::tolower(choice[0]));
    return choice;
}

double Parameters::hundredths(Param param) const { return std::round(get(param) * 100.0) / 100; }

void Parameters::set(Param param, float value) {
    if (std::isnan(value)) return;
    const ParamSpec& spec = specOf(param);
    value = std::clamp(value, spec.lowest, spec.highest);
    if (spec.kind == ParamSpec::twentieths) value = std::round(value * 20) / 20;
    values_[static_cast<unsigned>(param)] = spec.isWhole() ? std::round(value) : value;
}

}  // namespace descant
