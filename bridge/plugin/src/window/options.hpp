// The row of controls that shape a request.
#pragma once

#include "DistrhoUI.hpp"
#include "session/session.hpp"
#include "window/panel.hpp"

namespace descant {

class Options {
public:
    Options(DISTRHO::UI& window, Panel& panel, Parameters& parameters, Session& session, View& view)
        : window_(window), panel_(panel), parameters_(parameters), session_(session), view_(view) {}

    // Only those that the task uses.
    void draw(Row row);
    void drawForJam(Row upper, Row lower);
    // As one gesture, which the host can record and undo.
    void edit(Param param, float value);

    // False unless the chords are being typed: the keys are then the host's.
    bool hearKey(const DGL_NAMESPACE::Widget::KeyboardEvent& event);
    bool hearCharacter(const DGL_NAMESPACE::Widget::CharacterInputEvent& event);
    void stopTyping() { typing_ = false; }

private:
    void drawLabel(Box control, const char* name);
    void drawMenu(Box box, Param param);
    void drawStyle(Row& row);
    void drawStepper(Box box, Param param);
    void drawSlider(Box box, Param param);
    void drawChords(Box box);
    void set(Param param, float value);
    void setChords(const std::string& chords);

    DISTRHO::UI& window_;
    Panel& panel_;
    Parameters& parameters_;
    Session& session_;
    View& view_;
    bool typing_ = false;
};

}  // namespace descant
