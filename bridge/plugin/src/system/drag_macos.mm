#import <Cocoa/Cocoa.h>

#include "system/drag.hpp"

namespace descant {

// The newer call needs an Objective-C class of ours, whose name would clash when a host loads two of the formats.
std::unique_ptr<FileDrag> beginDrag(uintptr_t nativeWindow, const std::filesystem::path& file) {
    NSView* view = reinterpret_cast<NSView*>(nativeWindow);
    NSEvent* event = NSApp.currentEvent;
    const NSPoint pointer = [view convertPoint:event.locationInWindow fromView:nil];
    [view dragFile:@(file.c_str())
          fromRect:NSMakeRect(pointer.x - 16, pointer.y - 16, 32, 32)
         slideBack:YES
             event:event];
    return std::make_unique<FileDrag>();
}

}  // namespace descant
