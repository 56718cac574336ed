# A user's project, which scripts/distcheck builds against an installed gpuarr.
cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(gpuarr 1000 QUIET)
if(gpuarr_FOUND)
  message(FATAL_ERROR "gpuarr ${gpuarr_VERSION} passed for a later version")
endif()
find_package(gpuarr 0.1 REQUIRED)

add_executable(shared program.c)
target_link_libraries(shared PRIVATE gpuarr::gpuarr)
add_executable(static program.c)
target_link_libraries(static PRIVATE gpuarr::static)
