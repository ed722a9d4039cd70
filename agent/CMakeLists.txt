add_library(agent STATIC)
nictune_sources(agent checkup fabric nccl)
target_link_libraries(agent PUBLIC knobs PRIVATE static::yaml-cpp)
