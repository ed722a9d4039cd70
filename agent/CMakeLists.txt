add_library(agent STATIC)
nictune_sources(agent node change checkup)
target_link_libraries(agent PUBLIC knobs profiles journal PRIVATE static::yaml-cpp)
