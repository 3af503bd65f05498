// The source's side of XDND, on a connection of its own, because DPF keeps the window's events to itself.
#include "system/drag.hpp"

#include <X11/Xatom.h>
#include <X11/Xlib.h>

#include <array>
#include <cctype>
#include <cstdio>

namespace descant {
namespace {

constexpr long kXdndVersion = 5;

std::string uriList(const std::filesystem::path& file) {
    std::string uri = "file://";
    for (const unsigned char byte : file.string()) {
        const bool plain = (byte < 128 && std::isalnum(byte)) || byte == '/' || byte == '.' || byte == '-';
        char spelled[4];
        std::snprintf(spelled, sizeof spelled, plain ? "%c" : "%%%02X", byte);
        uri += spelled;
    }
    return uri + "\r\n";
}

// A window may close under the pointer, and Xlib's usual answer to that error is to end the host.
class IgnoredErrors {
public:
    explicit IgnoredErrors(Display* display)
        : display_(display), before_(XSetErrorHandler([](Display*, XErrorEvent*) { return 0; })) {}
    ~IgnoredErrors() {
        XSync(display_, False);
        XSetErrorHandler(before_);
    }

private:
    Display* display_;
    XErrorHandler before_;
};

class X11Drag final : public FileDrag {
public:
    X11Drag(Display* display, const std::filesystem::path& file)
        : display_(display),
          source_(XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0)),
          uris_(uriList(file)) {
        XSetSelectionOwner(display_, atom("XdndSelection"), source_, CurrentTime);
    }
    ~X11Drag() override { XCloseDisplay(display_); }

    void drop() override { released_ = true; }

    void idle() override {
        if (over_ && !XPending(display_)) return;
        const IgnoredErrors ignored(display_);
        while (XPending(display_)) answerEvent();
        if (over_) return;
        if (!released_) return followPointer();
        if (awaitingStatus_) return;
        if (target_) tell(accepted_ ? "XdndDrop" : "XdndLeave");
        over_ = true;
    }

private:
    Atom atom(const char* name) const { return XInternAtom(display_, name, False); }

    void tell(const char* message, std::array<long, 4> data = {}) {
        XEvent event{};
        event.xclient = {ClientMessage, 0, True, display_, target_, atom(message), 32, {}};
        event.xclient.data.l[0] = static_cast<long>(source_);
        std::copy(data.begin(), data.end(), event.xclient.data.l + 1);
        XSendEvent(display_, target_, False, NoEventMask, &event);
    }

    bool takesDrops(Window window) const {
        Atom type = None;
        int format;
        unsigned long count, left;
        unsigned char* data = nullptr;
        XGetWindowProperty(display_, window, atom("XdndAware"), 0, 1, False, XA_ATOM, &type, &format, &count, &left,
                           &data);
        if (data) XFree(data);
        return type == XA_ATOM;
    }

    void followPointer() {
        Window under = DefaultRootWindow(display_), root;
        int x = 0, y = 0, inside;
        unsigned buttons;
        do {
            if (!XQueryPointer(display_, under, &root, &under, &x, &y, &inside, &inside, &buttons)) under = None;
        } while (under && !takesDrops(under));

        if (under != target_) {
            if (target_) tell("XdndLeave");
            target_ = under;
            accepted_ = awaitingStatus_ = false;
            if (target_) tell("XdndEnter", {kXdndVersion << 24, static_cast<long>(atom("text/uri-list"))});
        }
        if (!target_ || awaitingStatus_) return;
        tell("XdndPosition", {0, x << 16 | y, CurrentTime, static_cast<long>(atom("XdndActionCopy"))});
        awaitingStatus_ = true;
    }

    void answerEvent() {
        XEvent event;
        XNextEvent(display_, &event);
        if (event.type == SelectionRequest) return handOver(event.xselectionrequest);
        const XClientMessageEvent& message = event.xclient;
        if (event.type != ClientMessage || message.message_type != atom("XdndStatus")) return;
        if (static_cast<Window>(message.data.l[0]) != target_) return;
        accepted_ = message.data.l[1] & 1;
        awaitingStatus_ = false;
    }

    void handOver(const XSelectionRequestEvent& request) {
        const Atom property = request.target == atom("text/uri-list") ? request.property : None;
        if (property)
            XChangeProperty(display_, request.requestor, property, request.target, 8, PropModeReplace,
                            reinterpret_cast<const unsigned char*>(uris_.data()), static_cast<int>(uris_.size()));
        XEvent reply{};
        reply.xselection = {SelectionNotify, 0,        True,        display_, request.requestor, request.selection,
                            request.target,  property, request.time};
        XSendEvent(display_, request.requestor, False, NoEventMask, &reply);
    }

    Display* display_;
    Window source_, target_ = None;
    std::string uris_;
    bool awaitingStatus_ = false, accepted_ = false, released_ = false, over_ = false;
};

}  // namespace

std::unique_ptr<FileDrag> beginDrag(uintptr_t, const std::filesystem::path& file) {
    Display* display = XOpenDisplay(nullptr);
    return display ? std::make_unique<X11Drag>(display, file) : std::make_unique<FileDrag>();
}

}  // namespace descant
