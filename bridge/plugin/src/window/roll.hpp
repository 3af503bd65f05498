// The captured notes and the take, as a piano roll over the song's bars.
#pragma once

#include "session/session.hpp"
#include "window/panel.hpp"

namespace descant {

void drawRoll(Panel& panel, Box box, const View& view, Meter meter, double playhead, bool looped);

}  // namespace descant
