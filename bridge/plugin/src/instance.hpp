// The part of the plugin that its window reaches.
#pragma once

#include "DistrhoPlugin.hpp"
#include "session/session.hpp"

namespace descant {

class Instance : public DISTRHO::Plugin {
public:
    Instance() : Plugin(kParamCount, 0, 1) {}

    Exchange exchange;
    // Mutable because DPF saves through a const method, and saving first takes in the notes just heard.
    mutable Session session{exchange, [this](std::string message) { link.send(std::move(message)); }};
    Link link{session};  // last, so that its thread ends before the session does
};

}  // namespace descant
