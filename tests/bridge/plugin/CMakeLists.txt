find_package(doctest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS units/*.cpp)
add_executable(units ${unit_sources})
target_link_libraries(units PRIVATE engine doctest::doctest)

find_package(X11 REQUIRED)
add_executable(host host/host.cpp host/realtime_guard.cpp)
target_include_directories(host PRIVATE ${DPF_DIR}/distrho/src)
target_link_libraries(host PRIVATE X11::X11 ${CMAKE_DL_LIBS})
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)  # so that the plugin calls the guard's functions
