# Each NAME.cpp here becomes the libFuzzer program fuzz-NAME. Seeds are in seeds/NAME, if there are any.
#   CXX=clang++-19 cmake -B build/fuzz -G Ninja -DNICTUNE_FUZZ=ON && cmake --build build/fuzz --target fuzzers
#   mkdir -p build/fuzz/NAME && build/fuzz/bin/fuzz-NAME -max_total_time=600 build/fuzz/NAME tests/fuzz/seeds/NAME
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "NICTUNE_FUZZ needs Clang: configure a new build folder with CXX=clang++-19")
endif()

# Every library of the project takes its instrumentation from this target.
target_compile_options(sanitizers INTERFACE -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined
                       -fno-sanitize-recover=all)
target_link_options(sanitizers INTERFACE -fsanitize=address,undefined)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE agent)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endforeach()
