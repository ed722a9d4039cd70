find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-O0)
add_compile_definitions(NICTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(unit-tests)
nictune_sources(unit-tests unit)
target_link_libraries(unit-tests PRIVATE agent static::SQLiteCpp GTest::gmock GTest::gtest_main)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST)

add_library(test-support STATIC)
nictune_sources(test-support support)
target_link_libraries(test-support PUBLIC knobs)
target_compile_definitions(test-support PRIVATE NICTUNE_BINARY_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(test-support nictune nictune-rig)

add_library(test-main STATIC support/main/main.cpp)
target_link_libraries(test-main PUBLIC test-support GTest::gmock)

# Tests of the built program, as FOLDER-tests. Those labelled "program" run again under the sanitizers.
function(add_end_to_end_tests folder label)
  add_executable(${folder}-tests)
  nictune_sources(${folder}-tests ${folder})
  target_link_libraries(${folder}-tests PRIVATE test-main ${ARGN})
  gtest_discover_tests(${folder}-tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
endfunction()

add_end_to_end_tests(e2e program journal rapidcheck)
add_end_to_end_tests(crash program)
add_end_to_end_tests(fleet program)

add_subdirectory(packaging)

add_executable(nictune-bench)
nictune_sources(nictune-bench bench)
target_link_libraries(nictune-bench PRIVATE test-support journal)
