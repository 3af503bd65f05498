#pragma once

// While one of these exists, its thread's calls that allocate, free, lock, sleep or do I/O are counted.
struct RealtimeGuard {
    RealtimeGuard();
    ~RealtimeGuard();

    static inline long allocations = 0, waits = 0;
};
