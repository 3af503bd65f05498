#include <windows.h>

#include "system/system.hpp"

namespace descant {

const char kPathSeparator = ';';
const char* const kCommandName = "descant.exe";

std::string environment(const char* name) {
    const wchar_t* value = _wgetenv(std::filesystem::path(name).c_str());
    return value ? std::filesystem::path(value).u8string() : "";
}

std::filesystem::path homeFolder() { return std::filesystem::u8path(environment("USERPROFILE")); }

void startDetached(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
    std::wstring line = L'"' + program.wstring() + L'"';
    for (const std::string& argument : arguments) line += L' ' + std::filesystem::u8path(argument).wstring();
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    PROCESS_INFORMATION process;
    if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW, nullptr,
                       program.parent_path().c_str(), &startup, &process)) {
        CloseHandle(process.hThread);
        CloseHandle(process.hProcess);
    }
}

}  // namespace descant
