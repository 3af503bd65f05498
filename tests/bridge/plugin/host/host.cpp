// A CLAP host with no clock. It answers each line of standard input with one of output; plugin_host.py speaks to it.
#include <X11/Xlib.h>
#include <dlfcn.h>
#include <poll.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include "clap/entry.h"
#include "clap/ext/gui.h"
#include "clap/ext/params.h"
#include "clap/ext/state.h"
#include "clap/ext/timer-support.h"
#include "clap/plugin-factory.h"
#include "realtime_guard.hpp"

namespace {

constexpr int kSampleRate = 48000, kLargestBlock = 8192;

union Event {
    clap_event_header_t header;
    clap_event_midi_t midi;
    clap_event_param_value_t parameter;
};

const clap_plugin_t* plugin;
std::vector<Event> incoming;
std::vector<clap_event_midi_t> outgoing;
bool hasWindow = false;

template <typename T>
const T* extension(const char* id) {
    return static_cast<const T*>(plugin->get_extension(plugin, id));
}

const void* hostExtension(const clap_host_t*, const char* id) {
    static const clap_host_gui_t gui{[](auto) {}, [](auto, auto, auto) { return true; }};
    static const clap_host_timer_support_t timers{[](auto, auto, clap_id* timer) { return bool(*timer = 1); },
                                                  [](auto, auto) { return true; }};
    if (!std::strcmp(id, CLAP_EXT_GUI)) return &gui;
    return std::strcmp(id, CLAP_EXT_TIMER_SUPPORT) ? nullptr : &timers;
}

void load(const char* path) {
    static const clap_host_t host{CLAP_VERSION, nullptr, "Test host", "", "", "1", hostExtension};
    void* library = dlopen(path, RTLD_NOW);
    if (!library) throw std::runtime_error(dlerror());
    const auto* entry = static_cast<const clap_plugin_entry_t*>(dlsym(library, "clap_entry"));
    entry->init(path);
    const auto* factory = static_cast<const clap_plugin_factory_t*>(entry->get_factory(CLAP_PLUGIN_FACTORY_ID));
    plugin = factory->create_plugin(factory, &host, factory->get_plugin_descriptor(factory, 0)->id);
    plugin->init(plugin);
    plugin->activate(plugin, kSampleRate, 1, kLargestBlock);
    plugin->start_processing(plugin);
}

// By its symbol, which DPF gives as the module.
clap_id parameter(const std::string& symbol) {
    clap_param_info_t info;
    const auto* parameters = extension<clap_plugin_params_t>(CLAP_EXT_PARAMS);
    for (uint32_t index = 0; index < parameters->count(plugin); ++index)
        if (parameters->get_info(plugin, index, &info) && symbol == info.module) return info.id;
    throw std::runtime_error("no parameter " + symbol);
}

// PLAYING BEAT BPM COUNT UNIT FRAMES, then FRAME STATUS DATA DATA for each message. The answer has the latter form.
void processBlock(std::istream& words) {
    bool playing;
    double beat;
    clap_event_transport_t transport{};
    clap_process_t process{};
    words >> playing >> beat >> transport.tempo >> transport.tsig_num >> transport.tsig_denom >> process.frames_count;
    transport.song_pos_beats = std::llround(beat * CLAP_BEATTIME_FACTOR);
    transport.flags = CLAP_TRANSPORT_HAS_TEMPO | CLAP_TRANSPORT_HAS_BEATS_TIMELINE | CLAP_TRANSPORT_HAS_TIME_SIGNATURE |
                      (playing ? CLAP_TRANSPORT_IS_PLAYING : 0);
    for (unsigned frame, status, first, second; words >> frame >> status >> first >> second;)
        incoming.push_back({.midi = {{sizeof(clap_event_midi_t), frame, 0, CLAP_EVENT_MIDI, 0},
                                     0,
                                     {uint8_t(status), uint8_t(first), uint8_t(second)}}});

    const clap_input_events_t input{
        nullptr, [](auto) { return uint32_t(incoming.size()); },
        [](auto, uint32_t index) -> const clap_event_header_t* { return &incoming[index].header; }};
    const clap_output_events_t output{nullptr, [](auto, const clap_event_header_t* event) {
                                          if (event->type == CLAP_EVENT_MIDI)
                                              outgoing.push_back(*reinterpret_cast<const clap_event_midi_t*>(event));
                                          return true;
                                      }};
    process.transport = &transport;
    process.in_events = &input;
    process.out_events = &output;
    outgoing.reserve(4096);
    {
        RealtimeGuard guard;
        plugin->process(plugin, &process);
    }
    for (const auto& [header, port, data] : outgoing)
        std::cout << header.time << ' ' << +data[0] << ' ' << +data[1] << ' ' << +data[2] << ' ';
    incoming.clear();
    outgoing.clear();
}

void saveState(const std::string& path) {
    std::ofstream file(path);
    const clap_ostream_t stream{&file, [](auto* self, const void* bytes, uint64_t size) {
                                    static_cast<std::ofstream*>(self->ctx)->write(static_cast<const char*>(bytes),
                                                                                  size);
                                    return int64_t(size);
                                }};
    extension<clap_plugin_state_t>(CLAP_EXT_STATE)->save(plugin, &stream);
}

void loadState(const std::string& path) {
    std::ifstream file(path);
    const clap_istream_t stream{
        &file, [](auto* self, void* bytes, uint64_t size) -> int64_t {
            return static_cast<std::ifstream*>(self->ctx)->read(static_cast<char*>(bytes), size).gcount();
        }};
    extension<clap_plugin_state_t>(CLAP_EXT_STATE)->load(plugin, &stream);
}

// At the top left of the screen.
void openWindow(const std::string& scale) {
    const auto* gui = extension<clap_plugin_gui_t>(CLAP_EXT_GUI);
    uint32_t width, height;
    setenv("DPF_SCALE_FACTOR", scale.c_str(), 1);  // in place of the desktop's
    gui->create(plugin, CLAP_WINDOW_API_X11, false);
    Display* display = XOpenDisplay(nullptr);
    const Window frame = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XMapWindow(display, frame);
    XSync(display, False);
    const clap_window_t parent{CLAP_WINDOW_API_X11, {.x11 = frame}};
    gui->set_parent(plugin, &parent);
    gui->get_size(plugin, &width, &height);
    XResizeWindow(display, frame, width, height);
    XSync(display, False);
    hasWindow = gui->show(plugin);
}

void idle() {
    if (hasWindow) extension<clap_plugin_timer_support_t>(CLAP_EXT_TIMER_SUPPORT)->on_timer(plugin, 1);
}

void obey(std::istream& words) {
    std::string command, name;
    double value;
    words >> command >> std::ws;
    if (command == "block") {
        processBlock(words);
    } else if (command == "set" && words >> name >> value) {
        incoming.push_back({.parameter = {{sizeof(clap_event_param_value_t), 0, 0, CLAP_EVENT_PARAM_VALUE, 0},
                                          parameter(name),
                                          nullptr,
                                          -1,
                                          -1,
                                          -1,
                                          -1,
                                          value}});
    } else if (command == "get" && words >> name) {
        extension<clap_plugin_params_t>(CLAP_EXT_PARAMS)->get_value(plugin, parameter(name), &value);
        std::cout << value;
    } else if (command == "save" && std::getline(words, name)) {
        saveState(name);
    } else if (command == "save-guarded" && std::getline(words, name)) {
        RealtimeGuard guard;
        saveState(name);
    } else if (command == "load" && std::getline(words, name)) {
        loadState(name);
    } else if (command == "window" && words >> name) {
        openWindow(name);
    } else if (command == "idle") {
        idle();
    } else if (command == "offences") {
        std::cout << RealtimeGuard::allocations << ' ' << RealtimeGuard::waits;
    } else {
        throw std::runtime_error("cannot " + command);
    }
}

}  // namespace

// The window flushes before it reads its events. This makes it wait for them all, so that `idle` leaves none behind.
extern "C" [[gnu::visibility("default")]] int XFlush(Display* display) { return XSync(display, False); }

int main(int, char** arguments) {
    load(arguments[1]);
#ifdef __SSE__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // as DAWs do: the tiniest numbers count as zero
#endif
    for (std::string line;; std::cout << std::endl) {
        for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 16) == 0;) idle();
        if (!std::getline(std::cin, line)) break;
        std::istringstream words(line);
        obey(words);
    }
    if (hasWindow) extension<clap_plugin_gui_t>(CLAP_EXT_GUI)->destroy(plugin);
    plugin->stop_processing(plugin);
    plugin->deactivate(plugin);
    plugin->destroy(plugin);
}
