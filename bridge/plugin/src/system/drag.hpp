// Drags a file out of the plugin's window, which DPF cannot do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace descant {

class FileDrag {
public:
    virtual ~FileDrag() = default;

    // X11 leaves the work to the window where the drag began. The other systems need neither of these.
    virtual void drop() {}  // the button was let go
    virtual void idle() {}
};

// Call it while the button is down. Keep the result until the next drag: the file is asked for after the drop.
std::unique_ptr<FileDrag> beginDrag(uintptr_t nativeWindow, const std::filesystem::path& file);

}  // namespace descant
