// Draws controls and remembers where they are, so that the window is described once, in its paint function.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "NanoVG.hpp"

namespace descant {

using DGL_NAMESPACE::Color;
using DGL_NAMESPACE::NanoVG;

namespace theme {
inline const Color background(20, 22, 28), well(13, 14, 19), control(38, 41, 52), hover(54, 58, 73);
inline const Color text(232, 234, 240), quiet(146, 152, 170), captured(108, 132, 178);
inline const Color accent(255, 184, 77), good(98, 208, 150), bad(255, 128, 116);
}  // namespace theme

inline Color faded(Color color, float opacity) {
    color.alpha *= opacity;
    return color;
}

struct Box {
    float x, y, width, height;

    float right() const { return x + width; }
    float bottom() const { return y + height; }
    bool holds(float px, float py) const { return px >= x && px < right() && py >= y && py < bottom(); }
    Box inset(float dx, float dy = 0) const { return {x + dx, y + dy, width - 2 * dx, height - 2 * dy}; }
};

constexpr float kGap = 8;

// Hands out boxes from left to right.
struct Row {
    Box rest;

    Box take(float width, float gap = kGap) {
        const Box box{rest.x, rest.y, width, rest.height};
        rest = {rest.x + width + gap, rest.y, rest.width - width - gap, rest.height};
        return box;
    }
};

using Action = std::function<void()>;

struct Control {
    Box box;
    Action press = {};
    Action drag = {};
    Action release = {};
    std::function<void(int steps)> scroll = {};
};

class Panel {
public:
    enum class Look { plain, chosen, primary };

    explicit Panel(NanoVG& canvas) : canvas(canvas) {}

    // Painting
    void begin();
    void fill(Box box, Color color, float radius = 5);
    void write(Box box, const std::string& words, Color color = theme::text, float size = 14,
               int align = NanoVG::ALIGN_CENTER);
    float widthOf(const std::string& words, float size = 14);
    void add(Control control) { controls_.push_back(std::move(control)); }
    void button(Control control, const std::string& words, Look look = Look::plain);  // greyed if it does nothing
    void menu(Box box, const std::vector<std::string>& choices, size_t chosen, std::function<void(size_t)> choose);
    void finish();

    // The pointer
    float shareOf(Box box) const;  // how far across it the pointer is
    void press();
    void move(float x, float y);
    void release();
    void scroll(int steps);

    NanoVG& canvas;

private:
    struct Menu {
        Box under;
        std::vector<std::string> choices;
        size_t chosen;
        std::function<void(size_t)> choose;
    };

    std::optional<Control> pointedAt() const;

    std::vector<Control> controls_;
    std::optional<Control> held_;
    std::optional<Menu> menu_;
    float x_ = -1, y_ = -1;
};

}  // namespace descant
