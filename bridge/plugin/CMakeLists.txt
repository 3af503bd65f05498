cmake_minimum_required(VERSION 3.25)

file(STRINGS ../../pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Descant VERSION ${version} LANGUAGES C CXX)

set(DPF_DIR /usr/share/dpf CACHE PATH "The DISTRHO Plugin Framework's sources")
set(DESCANT_FORMATS lv2 vst3 CACHE STRING "Besides CLAP; au needs macOS and a DPF of 2024 or later")
option(DESCANT_TESTS "Also build the unit tests and the test host" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

find_package(Boost 1.74 CONFIG REQUIRED)  # headers only: Beast, Asio, Lockfree and Container
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
add_subdirectory(${DPF_DIR} dpf SYSTEM)

# Everything that needs neither a host nor a window.
file(GLOB engine_sources CONFIGURE_DEPENDS src/link/*.cpp src/session/*.cpp src/audio/*.cpp)
add_library(engine STATIC ${engine_sources} src/parameters.cpp src/system/$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp)
target_include_directories(engine PUBLIC src)
target_link_libraries(engine PUBLIC Boost::headers Threads::Threads PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(engine PRIVATE -Wall -Wextra -ffp-contract=off)  # the player needs equal sums to be equal

if(WIN32)
  set(drag src/system/drag_windows.cpp)
  target_link_libraries(engine PUBLIC ws2_32 mswsock ole32 shell32 uuid)
elseif(APPLE)
  set(drag src/system/drag_macos.mm)
else()
  set(drag src/system/drag_x11.cpp)
endif()

dpf_add_plugin(Descant MONOLITHIC
  TARGETS ${DESCANT_FORMATS}
  FILES_DSP src/plugin.cpp
  FILES_UI src/window/window.cpp src/window/options.cpp src/window/panel.cpp src/window/roll.cpp ${drag})

# Debian 12's DPF has the code for CLAP, but no rule to build it.
dpf__add_module(Descant-clap)
dpf__add_plugin_main(Descant-clap clap)
dpf__add_ui_main(Descant-clap clap ON)
dpf__set_module_export_list(Descant-clap clap)
target_link_libraries(Descant-clap PRIVATE Descant-dsp Descant-ui)
set_target_properties(Descant-clap PROPERTIES LIBRARY_OUTPUT_DIRECTORY bin OUTPUT_NAME Descant PREFIX "" SUFFIX .clap)
if(APPLE)
  set_target_properties(Descant-clap PROPERTIES BUNDLE ON BUNDLE_EXTENSION clap SUFFIX "")
endif()

target_link_libraries(Descant PUBLIC engine)
string(REPLACE . , version_numbers ${PROJECT_VERSION})
target_compile_definitions(Descant-dsp PRIVATE DESCANT_VERSION=${version_numbers})

if(DESCANT_TESTS)
  add_subdirectory(../../tests/bridge/plugin tests)
endif()
