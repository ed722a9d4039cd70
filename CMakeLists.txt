cmake_minimum_required(VERSION 3.22)
project(nictune VERSION 0.1.0 DESCRIPTION "Safe DCQCN tuning for RoCE GPU clusters" LANGUAGES C CXX)

option(NICTUNE_TESTS "Build the tests and benchmarks" OFF)
option(NICTUNE_SANITIZE "Build with ASan and UBSan, dynamically linked" OFF)
option(NICTUNE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/libraries.cmake)

add_subdirectory(knobs)
add_subdirectory(profiles)
add_subdirectory(journal)
add_subdirectory(agent)
add_subdirectory(tests/rig)
if(NICTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
