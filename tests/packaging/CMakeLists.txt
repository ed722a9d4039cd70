add_executable(packaging-tests)
nictune_sources(packaging-tests .)
target_link_libraries(packaging-tests PRIVATE test-main profiles)
target_compile_definitions(packaging-tests PRIVATE NICTUNE_BUILD_DIR="${PROJECT_BINARY_DIR}"
                           NICTUNE_PRESET="$<LOWER_CASE:$<CONFIG>>" NICTUNE_WERROR="${NICTUNE_WERROR}")
add_dependencies(packaging-tests man-page)

add_test(NAME Packages.AreBuilt COMMAND ${CMAKE_CPACK_COMMAND} --config ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set_tests_properties(Packages.AreBuilt PROPERTIES LABELS packaging FIXTURES_SETUP packages)
# FromSource compiles the project again, so only `./run package --test` runs it.
gtest_discover_tests(packaging-tests DISCOVERY_MODE PRE_TEST TEST_FILTER -FromSource.*
                     PROPERTIES LABELS packaging FIXTURES_REQUIRED packages)
