#include "window/roll.hpp"

namespace descant {
namespace {

constexpr int kFewestBars = 4, kFewestPitches = 25;
constexpr float kRulerHeight = 20, kNarrowestNumber = 34;

// What of the song is shown, and where.
struct Frame {
    Box box;
    double from, to;
    int lowest, highest;

    float x(double beat) const { return box.x + static_cast<float>((beat - from) / (to - from)) * box.width; }
    float rowHeight() const { return box.height / (highest - lowest + 1); }
    float y(int pitch) const { return box.y + (highest - pitch) * rowHeight(); }
};

Frame frameFor(Box box, const View& view, Meter meter) {
    Frame frame{box, HUGE_VAL, 0, 127, 0};
    const auto include = [&](const std::vector<Note>& notes) {
        for (const Note& note : notes) {
            frame.from = std::min(frame.from, meter.barLineOf(note.onset));
            frame.to = std::max(frame.to, meter.barLineOf(note.onset) + meter.quarters());
            frame.lowest = std::min(frame.lowest, note.pitch - 2);
            frame.highest = std::max(frame.highest, note.pitch + 2);
        }
    };
    include(view.capture);
    if (view.take) {
        include(view.take->phrase.notes);
        frame.from = std::min(frame.from, view.take->phrase.start);
        frame.to = std::max(frame.to, view.take->phrase.end);
    }
    frame.to = std::max(frame.to, frame.from + kFewestBars * meter.quarters());
    if (frame.highest - frame.lowest < kFewestPitches) {
        frame.lowest = (frame.lowest + frame.highest - kFewestPitches) / 2;
        frame.highest = frame.lowest + kFewestPitches;
    }
    return frame;
}

void drawGrid(Panel& panel, const Frame& frame, Meter meter) {
    const Box& box = frame.box;
    for (int pitch = frame.lowest; pitch <= frame.highest; ++pitch)
        if ("w.w.ww.w.w.w"[(pitch + 120) % 12] == 'w')
            panel.fill({box.x, frame.y(pitch), box.width, frame.rowHeight()}, faded(theme::text, 0.025f), 0);

    int every = 1;
    while (frame.x(frame.from + every * meter.quarters()) - box.x < kNarrowestNumber) every *= 2;
    for (int bar = meter.barOf(frame.from); bar * meter.quarters() < frame.to; bar += every) {
        const float x = std::round(frame.x(bar * meter.quarters())), top = box.y - kRulerHeight;
        if (x > box.x) panel.fill({x, top, 1, box.bottom() - top}, faded(theme::text, 0.09f), 0);
        panel.write({x + 5, top, box.right() - x - 5, kRulerHeight}, std::to_string(bar + 1), theme::quiet, 12,
                    NanoVG::ALIGN_LEFT);
    }
}

void drawNote(Panel& panel, const Frame& frame, const Note& note, Color color) {
    const float left = frame.x(std::max(note.onset, frame.from)), right = frame.x(std::min(note.end(), frame.to));
    panel.fill({left, frame.y(note.pitch), std::max(right - left - 1, 2.0f), std::max(frame.rowHeight() - 0.5f, 2.0f)},
               faded(color, 0.55f + 0.45f * note.velocity / 127), 1.5f);
}

}  // namespace

void drawRoll(Panel& panel, Box box, const View& view, Meter meter, double playhead, bool looped) {
    panel.fill(box, theme::well);
    if (view.capture.empty() && !view.take)
        return panel.write(box, "Play the track once so that Descant hears it, or choose Generate.", theme::quiet, 15);

    const Frame frame = frameFor({box.x, box.y + kRulerHeight, box.width, box.height - kRulerHeight - 4}, view, meter);
    const Phrase none, &phrase = view.take ? view.take->phrase : none;
    drawGrid(panel, frame, meter);
    if (view.take) {
        const float left = frame.x(phrase.start);
        panel.fill({left, box.y, frame.x(phrase.end) - left, box.height}, faded(theme::accent, 0.05f));
    }
    for (const Note& note : view.capture)
        drawNote(panel, frame, note, faded(theme::captured, phrase.replaces && phrase.covers(note.onset) ? 0.35f : 1));
    for (const Note& note : phrase.notes) drawNote(panel, frame, note, theme::accent);

    if (looped && view.take && playhead >= phrase.end)
        playhead = phrase.start + std::fmod(playhead - phrase.start, phrase.end - phrase.start);
    if (playhead > frame.from && playhead < frame.to)
        panel.fill({frame.x(playhead), box.y, 1.5f, box.height}, faded(theme::text, 0.8f), 0);
}

}  // namespace descant
