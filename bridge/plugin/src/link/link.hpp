// Keeps a session connected to the bridge on this computer, from a thread of its own.
#pragma once

#include <memory>
#include <string>

namespace descant {

class Session;

class Link {
public:
    Link();
    ~Link();

    // Nothing runs before this, so a host that only scans the plugin starts no bridge. Later calls do nothing.
    void start(Session& session);
    // Dropped if there is no connection.
    void send(std::string message);

private:
    class Client;
    std::unique_ptr<Client> client_;
};

}  // namespace descant
