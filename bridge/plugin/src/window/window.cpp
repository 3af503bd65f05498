// The plugin's window.
#include <utility>

#include "DistrhoUI.hpp"
#include "instance.hpp"
#include "session/midi_file.hpp"
#include "system/drag.hpp"
#include "system/system.hpp"
#include "window/options.hpp"
#include "window/roll.hpp"

namespace descant {
namespace {

using namespace DGL_NAMESPACE;
using Look = Panel::Look;

constexpr float kWidth = DISTRHO_UI_DEFAULT_WIDTH, kHeight = DISTRHO_UI_DEFAULT_HEIGHT;
constexpr float kMargin = 14;
constexpr double kPlayheadSteps = 8;  // in a beat

Row rowAt(float y, float height) { return {{kMargin, y, kWidth - 2 * kMargin, height}}; }

const char* adviceFor(Connection connection) {
    if (connection == Connection::notInstalled)
        return "Open the Descant app, or run \"descant serve\". Your takes play without it.";
    if (connection == Connection::failing)
        return "The bridge does not answer. Run \"descant serve\" in a terminal to see why.";
    return connection == Connection::lost ? "The bridge has ended. Go starts it again." : "";
}

std::string savedAs(const std::filesystem::path& path) {
    return "Saved as " + path.lexically_relative(homeFolder()).u8string();
}

class DescantWindow final : public DISTRHO::UI {
public:
    DescantWindow() : UI(kWidth, kHeight) {
        loadSharedResources();
        setSize(kWidth * getScaleFactor(), kHeight * getScaleFactor());
        plugin_.link.start();
        session_.refreshStyles();
    }

private:
    // The window reads the plugin itself.
    void parameterChanged(uint32_t, float) override { repaint(); }
    void stateChanged(const char*, const char*) override {}

    void uiIdle() override {
        if (drag_) drag_->idle();
        const unsigned revision = session_.revision();
        // In steps, because the window paints on the host's own thread.
        const double playhead = std::floor(plugin_.exchange.playhead * kPlayheadSteps) / kPlayheadSteps;
        const bool stale = revision != revision_ || jamming() != viewOfJam_;
        if (!stale && playhead == playhead_) return;
        viewOfJam_ = jamming();
        if (stale || viewOfJam_) view_ = session_.view();
        revision_ = revision;
        playhead_ = playhead;
        repaint();
    }

    void onNanoDisplay() override {
        scale(zoom(), zoom());
        panel_.begin();
        panel_.fill({0, 0, kWidth, kHeight}, theme::background, 0);
        drawHeader(rowAt(12, 28));
        const float extraRow = jamming() ? 50 : 0;
        drawRoll(panel_, rowAt(50, 222 - extraRow).rest, view_, plugin_.exchange.meter, playhead_,
                 parameters_.on(Param::loop));
        drawMessage(rowAt(278 - extraRow, 24));
        if (jamming()) {
            options_.drawForJam(rowAt(280, 28), rowAt(330, 28));
            drawJamActions(rowAt(374, 32));
        } else {
            options_.draw(rowAt(330, 28));
            drawActions(rowAt(374, 32));
        }
        panel_.finish();
    }

    bool jamming() const { return parameters_.on(Param::jam); }

    void drawSwitch(Box box, Param param) {
        panel_.button({box, [=] { options_.edit(param, !parameters_.on(param)); }}, specOf(param).name,
                      parameters_.on(param) ? Look::chosen : Look::plain);
    }

    void drawHeader(Row row) {
        panel_.write(row.take(84), "Descant", theme::text, 21, ALIGN_LEFT);
        Row tabs{row.take(452)};
        const Param tab = jamming() ? Param::mode : Param::task;
        const auto& names = specOf(tab).choices;
        for (size_t choice = 0; choice < names.size(); ++choice)
            panel_.button(
                {tabs.take(std::round(panel_.widthOf(names[choice])) + 24, 3), [=] { options_.edit(tab, choice); }},
                names[choice], choice == static_cast<size_t>(parameters_.whole(tab)) ? Look::chosen : Look::plain);
        drawSwitch(row.take(50), Param::jam);

        const bool open = view_.connection == Connection::open, stuck = *adviceFor(view_.connection);
        const std::string state = open ? "Connected" : stuck ? "No bridge" : "Starting…";
        panel_.write(row.rest, state, theme::quiet, 13, ALIGN_RIGHT);
        panel_.fill({row.rest.right() - panel_.widthOf(state, 13) - 14, row.rest.y + 10, 8, 8},
                    open    ? theme::good
                    : stuck ? theme::bad
                            : theme::accent,
                    4);
    }

    // Under the roll: what there is to say, and the switches.
    void drawMessage(Row row) {
        const Box box = row.take(row.rest.width - 4 * 63 - kGap + 3);
        const bool troubled = !view_.problem.empty();
        const std::string words = troubled ? view_.problem : !notice_.empty() ? notice_ : adviceFor(view_.connection);
        fontSize(13);
        fillColor(troubled ? theme::bad : theme::quiet);
        textAlign(ALIGN_LEFT | ALIGN_TOP);
        scissor(box.x, box.y, box.width, 34);
        if (!words.empty()) textBox(box.x, box.y + 4, box.width, words.c_str());
        resetScissor();

        if (jamming()) return drawSwitch({row.rest.right() - 60, row.rest.y, 60, row.rest.height}, Param::thru);
        panel_.button({row.take(60, 3), when(!view_.capture.empty(), [this] { session_.clearCapture(); })}, "Clear");
        for (const Param param : {Param::capture, Param::thru, Param::loop}) drawSwitch(row.take(60, 3), param);
    }

    void drawJamActions(Row row) {
        panel_.button({row.take(120), [this] { plugin_.exchange.panicked = true; }}, "Panic", Look::primary);
        const std::string state = plugin_.exchange.silenced ? "Silenced until the song stops."
                                  : view_.jamFile.empty()   ? "Descant joins in while the song plays."
                                                            : savedAs(view_.jamFile);
        panel_.write(row.take(row.rest.width - 2 * (96 + kGap)).inset(4), state, theme::quiet, 13, ALIGN_LEFT);
        panel_.button({row.take(96), when(view_.jamStarted, [this] { session_.restartJam(); })}, "New jam");
        panel_.button({row.rest, when(view_.jamStarted, [this] { session_.saveJam(); })}, "Save jam");
    }

    void drawActions(Row row) {
        if (view_.writing)
            panel_.button({row.take(120), [this] { session_.cancel(); }}, "Cancel", Look::chosen);
        else
            panel_.button({row.take(120), [this] { session_.go(); }}, "Go", Look::primary);
        const bool ready = view_.take && !view_.writing;
        panel_.button({row.take(32, 3), when(ready && view_.takeNumber > 1, [this] { session_.previousTake(); })}, "◂");
        panel_.button({row.take(92), when(ready, [this] { session_.nextTake(); })}, "Next take");

        const std::string count = "Take " + std::to_string(view_.takeNumber) + " of " + std::to_string(view_.takeCount);
        const std::string busy = view_.connection == Connection::open ? "Writing…" : "Waiting for the bridge…";
        panel_.write(row.take(row.rest.width - 2 * (96 + kGap)).inset(4),
                     view_.writing ? busy
                     : ready       ? count
                                   : "",
                     theme::quiet, 13, ALIGN_LEFT);

        panel_.button({row.take(96), when(ready, [this] { save(); })}, "Save MIDI");
        Control handle{row.rest, when(ready, [this] { toDrag_ = save(); }), when(ready, [this] { dragOut(); })};
        handle.release = [this] {
            if (drag_) drag_->drop();
        };
        panel_.button(handle, "Drag MIDI");
    }

    static Action when(bool possible, Action action) { return possible ? action : nullptr; }

    std::optional<std::filesystem::path> save() {
        if (!view_.take) return std::nullopt;
        try {
            const auto path = saveMidi(*view_.take);
            notice_ = savedAs(path);
            return path;
        } catch (const std::runtime_error& error) {
            view_.problem = error.what();
            return std::nullopt;
        }
    }

    void dragOut() {
        if (const auto path = std::exchange(toDrag_, std::nullopt))
            drag_ = beginDrag(getWindow().getNativeWindowHandle(), *path);
    }

    float zoom() const { return getWidth() / kWidth; }

    bool onMouse(const MouseEvent& event) override {
        if (event.button != 1) return false;
        if (event.press) {
            options_.stopTyping();
            notice_.clear();
            panel_.release();  // the system keeps the release that ends a drag
            panel_.move(event.pos.getX() / zoom(), event.pos.getY() / zoom());
            panel_.press();
        } else {
            panel_.release();
        }
        repaint();
        return true;
    }

    bool onMotion(const MotionEvent& event) override {
        panel_.move(event.pos.getX() / zoom(), event.pos.getY() / zoom());
        repaint();
        return true;
    }

    bool onScroll(const ScrollEvent& event) override {
        scrolled_ += event.delta.getY();  // a trackpad sends fractions of a step
        if (const int steps = static_cast<int>(scrolled_)) {
            scrolled_ -= steps;
            panel_.scroll(steps);
            repaint();
        }
        return true;
    }

    bool onKeyboard(const KeyboardEvent& event) override { return options_.hearKey(event); }
    bool onCharacterInput(const CharacterInputEvent& event) override { return options_.hearCharacter(event); }

    Instance& plugin_ = *static_cast<Instance*>(static_cast<DISTRHO::Plugin*>(getPluginInstancePointer()));
    Session& session_ = plugin_.session;
    Parameters& parameters_ = plugin_.exchange.parameters;
    Panel panel_{*this};
    View view_;
    Options options_{*this, panel_, parameters_, session_, view_};
    unsigned revision_ = 0;
    bool viewOfJam_ = false;
    double playhead_ = 0, scrolled_ = 0;
    std::string notice_;
    std::optional<std::filesystem::path> toDrag_;
    std::unique_ptr<FileDrag> drag_;
};

}  // namespace
}  // namespace descant

DISTRHO::UI* DISTRHO::createUI() { return new descant::DescantWindow(); }
