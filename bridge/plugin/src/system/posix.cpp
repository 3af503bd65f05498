#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "system/system.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#else
#include <unistd.h>
#endif

namespace descant {

const char kPathSeparator = ':';
const char* const kCommandName = "descant";

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::filesystem::path homeFolder() { return environment("HOME"); }

void startDetached(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
    // The shell ends at once, so the host is left no child to wait for. A host's own libraries would break Python.
    std::vector<const char*> words{"sh", "-c", R"(unset LD_LIBRARY_PATH PYTHONHOME PYTHONPATH; cd /; "$0" "$@" &)",
                                   program.c_str()};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    words.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int standard : {0, 1, 2}) posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
    short flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK;
#ifdef __APPLE__
    flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
    posix_spawn_file_actions_addclosefrom_np(&files, 3);
#endif

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, flags);

    pid_t shell;
    if (posix_spawn(&shell, "/bin/sh", &files, &attributes, const_cast<char**>(words.data()), environ) == 0)
        waitpid(shell, nullptr, 0);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

}  // namespace descant
