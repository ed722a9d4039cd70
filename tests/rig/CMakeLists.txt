# The virtual node. It links nothing of the product's, and never the sanitizers: its library is loaded into vendor tools.
function(rig_sources target)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${target})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Optimised in every build type, because the rig's time is inside every test and benchmark.
  target_compile_options(${target} PRIVATE -O1 -g0 -ffunction-sections -fdata-sections)
  target_link_options(${target} PRIVATE -s LINKER:--gc-sections)
endfunction()

add_library(rig-devices MODULE)
rig_sources(rig-devices devices)
set_target_properties(rig-devices PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(rig-devices PRIVATE -U_FORTIFY_SOURCE) # its inline wrappers would clash with the hooks
target_link_options(rig-devices PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:-z,defs)
target_link_libraries(rig-devices PRIVATE ${CMAKE_DL_LIBS})

set(devices_library ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_SHARED_MODULE_PREFIX}rig-devices${CMAKE_SHARED_MODULE_SUFFIX})
set_source_files_properties(devices_image.cpp PROPERTIES OBJECT_DEPENDS ${devices_library}
                                                         COMPILE_DEFINITIONS RIG_DEVICES="${devices_library}")

add_executable(nictune-rig main.cpp devices_image.cpp)
rig_sources(nictune-rig node load strike baselines)
add_dependencies(nictune-rig rig-devices)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # optimising CLI11 would double the build's time
target_link_libraries(nictune-rig PRIVATE CLI11::CLI11 fmt::fmt-header-only static::SQLiteCpp Threads::Threads)
target_link_options(nictune-rig PRIVATE ${static_link_options})
install(TARGETS nictune-rig COMPONENT rig)

if(NICTUNE_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)

  # Built as nictune is, with the sanitizers where they are on, because strike has to cope with them.
  add_executable(rig-victim self_test/victim/victim.cpp)
  target_link_libraries(rig-victim PRIVATE sanitizers Threads::Threads)

  add_executable(rig-tests)
  rig_sources(rig-tests self_test)
  add_dependencies(rig-tests nictune-rig rig-victim)
  target_compile_options(rig-tests PRIVATE -O0)
  target_compile_definitions(rig-tests PRIVATE RIG_PROGRAMS="$<TARGET_FILE_DIR:nictune-rig>")
  target_link_libraries(rig-tests PRIVATE GTest::gmock GTest::gtest_main)
  gtest_discover_tests(rig-tests DISCOVERY_MODE PRE_TEST TEST_PREFIX rig.)
endif()
