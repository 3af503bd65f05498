#include "window/panel.hpp"

#include <algorithm>
#include <utility>

#include "DistrhoPluginInfo.h"

namespace descant {
namespace {

constexpr float kRowHeight = 23, kColumnWidth = 104;
constexpr size_t kMostRows = 12;

}  // namespace

void Panel::begin() {
    controls_.clear();
    canvas.fontFace(NANOVG_DEJAVU_SANS_TTF);
}

void Panel::fill(Box box, Color color, float radius) {
    canvas.beginPath();
    canvas.roundedRect(box.x, box.y, box.width, box.height, radius);
    canvas.fillColor(color);
    canvas.fill();
}

void Panel::write(Box box, const std::string& words, Color color, float size, int align) {
    if (words.empty()) return;
    const float x = align == NanoVG::ALIGN_LEFT    ? box.x
                    : align == NanoVG::ALIGN_RIGHT ? box.right()
                                                   : box.x + box.width / 2;
    canvas.scissor(box.x, box.y, box.width, box.height);
    canvas.fontSize(size);
    canvas.fillColor(color);
    canvas.textAlign(align | NanoVG::ALIGN_MIDDLE);
    canvas.text(x, box.y + box.height / 2, words.c_str(), nullptr);
    canvas.resetScissor();
}

float Panel::widthOf(const std::string& words, float size) {
    DGL_NAMESPACE::Rectangle<float> bounds;
    canvas.fontSize(size);
    return words.empty() ? 0 : canvas.textBounds(0, 0, words.c_str(), nullptr, bounds);
}

void Panel::button(Control control, const std::string& words, Look look) {
    const bool live = control.press || control.drag, pointed = live && control.box.holds(x_, y_);
    Color ground = pointed ? theme::hover : theme::control, ink = live ? theme::text : faded(theme::quiet, 0.5f);
    if (look == Look::chosen) {
        ground = Color(ground, theme::accent, 0.16f);
        ink = theme::accent;
    } else if (look == Look::primary) {
        ground = Color(theme::accent, theme::text, pointed ? 0.25f : 0);
        ink = theme::well;
    }
    fill(control.box, ground);
    write(control.box.inset(3), words, ink);
    add(std::move(control));
}

void Panel::menu(Box box, const std::vector<std::string>& choices, size_t chosen, std::function<void(size_t)> choose) {
    Control control{box, [=] { menu_ = Menu{box, choices, chosen, choose}; }};
    control.scroll = [=](int steps) { choose(std::clamp<int>(chosen - steps, 0, choices.size() - 1)); };
    button(control, "");
    write({box.x + 9, box.y, box.width - 27, box.height}, choices[chosen], theme::text, 14, NanoVG::ALIGN_LEFT);
    write({box.right() - 20, box.y, 16, box.height}, "▾", theme::quiet);
}

// An open menu lies over everything else. It opens upward, and fills its columns from the last.
void Panel::finish() {
    if (!menu_) return;
    add({{0, 0, DISTRHO_UI_DEFAULT_WIDTH, DISTRHO_UI_DEFAULT_HEIGHT}, [this] { menu_.reset(); }});
    const size_t count = menu_->choices.size(), rows = std::min(count, kMostRows), columns = (count + rows - 1) / rows;
    const float width = columns * kColumnWidth, height = rows * kRowHeight;
    const Box sheet{std::min(menu_->under.x + 4, DISTRHO_UI_DEFAULT_WIDTH - width - 8), menu_->under.y - height - 8,
                    width, height};
    fill(sheet.inset(-5, -5), theme::hover, 7);
    fill(sheet.inset(-4, -4), theme::control, 6);
    for (size_t index = 0; index < count; ++index) {
        const size_t cell = index + rows * columns - count;
        const Box box{sheet.x + cell / rows * kColumnWidth, sheet.y + cell % rows * kRowHeight, kColumnWidth,
                      kRowHeight};
        const Action pick = [this, index, choose = menu_->choose] {
            choose(index);
            menu_.reset();
        };
        button({box, pick}, menu_->choices[index], index == menu_->chosen ? Look::chosen : Look::plain);
    }
}

std::optional<Control> Panel::pointedAt() const {
    const auto topmost = std::find_if(controls_.rbegin(), controls_.rend(),
                                      [this](const Control& control) { return control.box.holds(x_, y_); });
    return topmost == controls_.rend() ? std::nullopt : std::optional(*topmost);
}

float Panel::shareOf(Box box) const { return std::clamp((x_ - box.x) / box.width, 0.0f, 1.0f); }

void Panel::press() {
    held_ = pointedAt();
    if (held_ && held_->press) held_->press();
}

void Panel::move(float x, float y) {
    x_ = x;
    y_ = y;
    // A copy, because the system may run a whole drag, and our release, inside this call.
    if (const auto held = held_; held && held->drag) held->drag();
}

void Panel::release() {
    if (const auto held = std::exchange(held_, std::nullopt); held && held->release) held->release();
}

void Panel::scroll(int steps) {
    if (const auto control = pointedAt(); control && control->scroll) control->scroll(steps);
}

}  // namespace descant
