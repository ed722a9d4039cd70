find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(unit-tests)
nictune_sources(unit-tests unit)
target_link_libraries(unit-tests PRIVATE agent GTest::gmock GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE NICTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(unit-tests PRIVATE -O0)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST)
