add_library(knobs STATIC)
nictune_sources(knobs . base process)
target_link_libraries(knobs PUBLIC fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads
                      PRIVATE Boost::filesystem)
