#include "window/options.hpp"

namespace descant {
namespace {

using namespace DGL_NAMESPACE;

constexpr size_t kLongestChords = 400;
constexpr uint kEnter = '\r';

std::string withoutLastCharacter(const std::string& utf8) {
    size_t size = utf8.size();
    while (size > 0 && (utf8[--size] & 0xC0) == 0x80) continue;
    return utf8.substr(0, size);
}

}  // namespace

void Options::draw(Row row) {
    const Task task = parameters_.task();
    if (usedBy(task, Param::part)) drawMenu(row.take(88), Param::part);
    for (const Param param : {Param::from, Param::bars})
        if (usedBy(task, param)) drawStepper(row.take(84), param);
    drawMenu(row.take(100), Param::key);
    for (const Param param : {Param::amount, Param::creativity})
        if (usedBy(task, param)) drawSlider(row.take(80), param);
    drawStyle(row);
    if (takesChords(task)) drawChords(row.rest);
}

void Options::drawForJam(Row upper, Row lower) {
    drawMenu(upper.take(120), Param::band);
    for (const Param param : {Param::density, Param::range}) drawMenu(upper.take(100), param);
    for (const Param param : {Param::softest, Param::loudest}) drawSlider(upper.take(110), param);
    if (parameters_.mode() == Mode::trade) drawStepper(upper.rest, Param::turn);
    drawMenu(lower.take(120), Param::key);
    drawSlider(lower.take(100), Param::creativity);
    drawStyle(lower);
    drawChords(lower.rest);
}

void Options::drawLabel(Box control, const char* name) {
    panel_.write({control.x + 1, control.y - 18, control.width, 16}, name, theme::quiet, 12, NanoVG::ALIGN_LEFT);
}

void Options::drawMenu(Box box, Param param) {
    drawLabel(box, specOf(param).name);
    panel_.menu(box, specOf(param).choices, parameters_.whole(param), [=](size_t choice) { edit(param, choice); });
}

void Options::drawStyle(Row& row) {
    if (view_.styles.empty() && view_.style.empty()) return;
    const Box box = row.take(96);
    std::vector<std::string> names{"None"};
    names.insert(names.end(), view_.styles.begin(), view_.styles.end());
    size_t chosen = view_.style.empty() ? 0 : std::find(names.begin(), names.end(), view_.style) - names.begin();
    if (chosen == names.size()) names.push_back(view_.style);  // from a bridge that had more
    drawLabel(box, "Style");
    panel_.menu(box, names, chosen, [=](size_t choice) { session_.setStyle(choice ? names[choice] : ""); });
    if (chosen) drawSlider(row.take(72), Param::strength);
}

void Options::drawStepper(Box box, Param param) {
    const auto step = [=](int steps) { edit(param, parameters_.get(param) + steps); };
    drawLabel(box, specOf(param).name);
    panel_.fill(box, theme::control);
    panel_.write(box, std::to_string(parameters_.whole(param)));
    panel_.add({box, {}, {}, {}, step});
    panel_.button({{box.x, box.y, 26, box.height}, [=] { step(-1); }, {}, {}, step}, "−");
    panel_.button({{box.right() - 26, box.y, 26, box.height}, [=] { step(1); }, {}, {}, step}, "+");
}

void Options::drawSlider(Box box, Param param) {
    const float value = parameters_.get(param), top = specOf(param).highest;
    const Action follow = [=] { set(param, std::round(panel_.shareOf(box) * top * 100) / 100); };
    const Action grab = [=] {
        window_.editParameter(static_cast<uint32_t>(param), true);
        follow();
    };
    drawLabel(box, specOf(param).name);
    panel_.fill(box, theme::control);
    panel_.fill({box.x, box.y, box.width * value / top, box.height}, faded(theme::captured, 0.55f));
    const bool whole = specOf(param).isWhole();
    panel_.write(box, std::to_string(std::lround(whole ? value : value * 100)) + (whole ? "" : " %"));
    panel_.add({box, grab, follow, [=] { window_.editParameter(static_cast<uint32_t>(param), false); },
                [=](int steps) { edit(param, parameters_.get(param) + steps * 0.05f * top); }});
}

void Options::drawChords(Box box) {
    drawLabel(box, "Chords");
    panel_.fill(box, typing_ ? theme::accent : theme::control);
    panel_.fill(box.inset(1, 1), theme::well, 4);
    const bool blank = view_.chords.empty() && !typing_;
    const std::string shown = blank ? "Any, or type Am F C G" : view_.chords + (typing_ ? "|" : "");
    panel_.write(box.inset(9), shown, blank ? faded(theme::quiet, 0.7f) : theme::text, 14,
                 typing_ && panel_.widthOf(shown) > box.width - 18 ? NanoVG::ALIGN_RIGHT : NanoVG::ALIGN_LEFT);
    panel_.add({box, [this] {
                    typing_ = true;
                    window_.getWindow().focus();
                }});
}

// The plugin gets it at once: a host passes it on only with the next block of audio, which may be after Go.
void Options::set(Param param, float value) {
    parameters_.set(param, value);
    window_.setParameterValue(static_cast<uint32_t>(param), parameters_.get(param));
}

void Options::edit(Param param, float value) {
    window_.editParameter(static_cast<uint32_t>(param), true);
    set(param, value);
    window_.editParameter(static_cast<uint32_t>(param), false);
}

void Options::setChords(const std::string& chords) { session_.setChords(view_.chords = chords); }

bool Options::hearKey(const Widget::KeyboardEvent& event) {
    if (!typing_ || !event.press) return typing_;
    if (event.key == kKeyBackspace) setChords(withoutLastCharacter(view_.chords));
    if (event.key == kKeyDelete) setChords("");
    if (event.key == kEnter && !parameters_.on(Param::jam)) session_.go();
    typing_ = event.key != kEnter && event.key != kKeyEscape;
    window_.repaint();
    return true;
}

bool Options::hearCharacter(const Widget::CharacterInputEvent& event) {
    const bool printable = event.character >= ' ' && event.character != kKeyDelete;
    if (typing_ && printable && view_.chords.size() < kLongestChords) setChords(view_.chords + event.string);
    return typing_;
}

}  // namespace descant
