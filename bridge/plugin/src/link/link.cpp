#include "link/link.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <thread>

#include "link/launcher.hpp"
#include "session/session.hpp"

namespace descant {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kReportEvery = 10ms;  // the audio thread cannot wake us, so we look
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
    ~Client() {
        loop_.stop();
        if (thread_.joinable()) thread_.join();
    }

    void start(Session& session) {
        std::call_once(started_, [&] {
            session_ = &session;
            thread_ = std::thread([this] {
                readReports();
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
    void readReports() {
        session_->readReports();
        reportTimer_.expires_after(kReportEvery);
        reportTimer_.async_wait([this](error_code) { readReports(); });
    }

    void connect() {
        const auto socket = std::make_shared<Socket>(loop_);
        socket->stream.next_layer().async_connect({asio::ip::address_v4::loopback(), port_}, [=](error_code error) {
            if (error) return retry(launcher_.launch(port_));
            socket->stream.next_layer().set_option(asio::ip::tcp::no_delay(true), error);
            socket->stream.set_option(websocket::stream_base::timeout{kLongestSilence, kLongestSilence, true});
            socket->stream.async_handshake("127.0.0.1:" + std::to_string(port_), "/",
                                           [=](error_code refusal) { refusal ? retry(Connection::failing) : greet(socket); });
        });
    }

    void greet(const SocketPtr& socket) {
        open_ = socket;
        launcher_ = {};
        session_->setConnection(Connection::open);
        read(socket);
    }

    void retry(Connection meanwhile) {
        open_.reset();
        session_->setConnection(meanwhile);
        retryTimer_.expires_after(kRetryAfter);
        retryTimer_.async_wait([this](error_code) { connect(); });
    }

    void read(const SocketPtr& socket) {
        socket->stream.async_read(socket->incoming, [=](error_code error, size_t) {
            if (error) return retry(Connection::looking);
            session_->receive(boost::beast::buffers_to_string(socket->incoming.data()));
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

    const uint16_t port_ = bridgePort();
    asio::io_context loop_;
    asio::steady_timer reportTimer_{loop_}, retryTimer_{loop_};
    SocketPtr open_;
    Launcher launcher_;
    Session* session_ = nullptr;
    std::once_flag started_;
    std::thread thread_;
};

Link::Link() : client_(std::make_unique<Client>()) {}
Link::~Link() = default;
void Link::start(Session& session) { client_->start(session); }
void Link::send(std::string message) { client_->send(std::move(message)); }

}  // namespace descant
