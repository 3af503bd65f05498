// The host's parameters, declared once for the plugin, its requests and its window.
#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

namespace descant {

// Projects refer to parameters and choices by number: add new ones at the end.
enum class Param {
    bypass,
    task,
    part,
    bars,
    key,
    creativity,
    amount,
    from,
    seed,
    go,
    next,
    capture,
    loop,
    thru,
    jam,
    mode,
    band,
    turn,
    density,
    range,
    softest,
    loudest,
    panic,
    status,
    take,
    strength
};
enum class Task { continuing, generate, accompany, fill, vary, humanize };
enum class Mode { accompany, trade, harmonize, solo };
enum class Status { offline, ready, writing };
constexpr unsigned kParamCount = static_cast<unsigned>(Param::strength) + 1;
constexpr size_t kMostTakes = 16;

struct ParamSpec {
    enum Kind { toggle, whole, fraction, twentieths };

    const char* symbol;
    const char* name;
    Kind kind;
    float initial, lowest, highest;
    std::vector<std::string> choices = {};

    bool isWhole() const { return kind == toggle || kind == whole; }
};

const ParamSpec& specOf(Param param);
bool usedBy(Task task, Param param);
bool takesChords(Task task);
bool rewrites(Task task);

// Any thread may read and write these.
class Parameters {
public:
    Parameters();

    void set(Param param, float value);
    float get(Param param) const { return values_[static_cast<unsigned>(param)]; }
    int whole(Param param) const { return static_cast<int>(get(param)); }
    bool on(Param param) const { return whole(param) != 0; }
    Task task() const { return static_cast<Task>(whole(Param::task)); }
    Mode mode() const { return static_cast<Mode>(whole(Param::mode)); }
    // As the protocol has them.
    std::string word(Param param) const;
    double hundredths(Param param) const;

private:
    std::array<std::atomic<float>, kParamCount> values_;
};

}  // namespace descant
