// Keeps up a connection to the bridge on this computer, from a thread of its own.
#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace descant {

enum class Connection { starting, open, lost, notInstalled, failing };

// Called on the link's thread.
class LinkListener {
public:
    virtual void setConnection(Connection connection) = 0;
    virtual void receive(const std::string& message) = 0;
    virtual bool isWaiting() const = 0;            // for a bridge to answer
    virtual std::chrono::milliseconds tick() = 0;  // gives the time until the next

protected:
    ~LinkListener() = default;
};

class Link {
public:
    explicit Link(LinkListener& listener);
    ~Link();

    // Nothing runs before this, so a host that only scans the plugin starts no bridge. Later calls do nothing.
    void start();
    // Dropped if there is no connection.
    void send(std::string message);

private:
    class Client;
    std::unique_ptr<Client> client_;
};

}  // namespace descant
