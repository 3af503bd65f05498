#include "link/link.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "link/launcher.hpp"

namespace descant {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kRetryAfter = 200ms;
constexpr auto kLongestSilence = 30s;  // even to pings

// One attempt. Its handlers keep it alive.
struct Socket {
    explicit Socket(asio::io_context& loop) : stream(loop) {}

    websocket::stream<asio::ip::tcp::socket, false> stream;  // false: no compression
    boost::beast::flat_buffer incoming;
    std::deque<std::string> outgoing;
};
using SocketPtr = std::shared_ptr<Socket>;

}  // namespace

class Link::Client {
public:
    explicit Client(LinkListener& listener) : listener_(listener) {}
    ~Client() {
        loop_.stop();
        if (thread_.joinable()) thread_.join();
    }

    void start() {
        std::call_once(started_, [&] {
            thread_ = std::thread([this] {
                tick();
                connect();
                loop_.run();
            });
        });
    }

    void send(std::string message) {
        asio::post(loop_, [this, message = std::move(message)] {
            if (!open_) return;
            open_->outgoing.push_back(message);
            if (open_->outgoing.size() == 1) write(open_);
        });
    }

private:
    void tick() {
        tickTimer_.expires_after(listener_.tick());
        tickTimer_.async_wait([this](error_code) { tick(); });
    }

    void connect() {
        const auto socket = std::make_shared<Socket>(loop_);
        socket->stream.next_layer().async_connect({asio::ip::address_v4::loopback(), port_}, [=](error_code error) {
            if (error) return retry(launchIfWanted());
            socket->stream.next_layer().set_option(asio::ip::tcp::no_delay(true), error);
            socket->stream.set_option(websocket::stream_base::timeout{kLongestSilence, kLongestSilence, true});
            socket->stream.async_handshake("127.0.0.1:" + std::to_string(port_), "/", [=](error_code refusal) {
                refusal ? retry(Connection::failing) : greet(socket);
            });
        });
    }

    // Unasked only at first: a bridge that was ended on purpose stays so, and leaves the port to the musician's own.
    Connection launchIfWanted() {
        const bool untried = state_ == Connection::starting || state_ == Connection::notInstalled;
        return untried || listener_.isWaiting() ? launcher_.launch(port_) : state_;
    }

    void enter(Connection state) {
        if (std::exchange(state_, state) != state) listener_.setConnection(state);
    }

    void greet(const SocketPtr& socket) {
        open_ = socket;
        launcher_ = {};
        enter(Connection::open);
        read(socket);
    }

    void retry(Connection meanwhile) {
        open_.reset();
        enter(meanwhile);
        retryTimer_.expires_after(kRetryAfter);
        retryTimer_.async_wait([this](error_code) { connect(); });
    }

    void read(const SocketPtr& socket) {
        socket->stream.async_read(socket->incoming, [=](error_code error, size_t) {
            if (error) return retry(Connection::lost);
            listener_.receive(boost::beast::buffers_to_string(socket->incoming.data()));
            socket->incoming.clear();
            read(socket);
        });
    }

    // A failure here fails the read too, which reconnects.
    void write(SocketPtr socket) {
        socket->stream.async_write(asio::buffer(socket->outgoing.front()), [=](error_code error, size_t) {
            socket->outgoing.pop_front();
            if (!error && !socket->outgoing.empty()) write(socket);
        });
    }

    LinkListener& listener_;
    const uint16_t port_ = bridgePort();
    asio::io_context loop_;
    asio::steady_timer tickTimer_{loop_}, retryTimer_{loop_};
    SocketPtr open_;
    Connection state_ = Connection::starting;
    Launcher launcher_;
    std::once_flag started_;
    std::thread thread_;
};

Link::Link(LinkListener& listener) : client_(std::make_unique<Client>(listener)) {}
Link::~Link() = default;
void Link::start() { client_->start(); }
void Link::send(std::string message) { client_->send(std::move(message)); }

}  // namespace descant
