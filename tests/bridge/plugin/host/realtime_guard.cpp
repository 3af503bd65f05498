// Stands in front of the C library's functions, for the whole process.
#include "realtime_guard.hpp"

#include <dlfcn.h>

static thread_local bool guarded = false;

RealtimeGuard::RealtimeGuard() { guarded = true; }
RealtimeGuard::~RealtimeGuard() { guarded = false; }

// Each takes at most six arguments, all in integer registers, so one signature passes any of them on.
using Word = unsigned long;
using Function = Word(Word, Word, Word, Word, Word, Word);

#define COUNT(name, counter, original)                                                \
    extern "C" [[gnu::visibility("default")]] Function guarded_##name __asm__(#name); \
    Word guarded_##name(Word a, Word b, Word c, Word d, Word e, Word f) {             \
        if (guarded) ++RealtimeGuard::counter;                                        \
        return (original)(a, b, c, d, e, f);                                          \
    }
// dlsym itself allocates, so these go by glibc's other names for them.
#define ALLOCATES(name, glibc) \
    extern "C" Function glibc; \
    COUNT(name, allocations, glibc)
#define WAITS(name)                                                                         \
    static Function* next_##name() {                                                        \
        static Function* const next = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, #name)); \
        return next;                                                                        \
    }                                                                                       \
    COUNT(name, waits, next_##name())

ALLOCATES(malloc, __libc_malloc)
ALLOCATES(calloc, __libc_calloc)
ALLOCATES(realloc, __libc_realloc)
ALLOCATES(aligned_alloc, __libc_memalign)
ALLOCATES(free, __libc_free)

WAITS(pthread_mutex_lock)
WAITS(pthread_rwlock_rdlock)
WAITS(pthread_rwlock_wrlock)
WAITS(pthread_once)
WAITS(sem_wait)
WAITS(nanosleep)
WAITS(usleep)
WAITS(sched_yield)
WAITS(poll)
WAITS(read)
WAITS(write)
WAITS(send)
WAITS(sendmsg)
WAITS(fflush)
