add_library(profiles STATIC)
nictune_sources(profiles .)
target_link_libraries(profiles PUBLIC knobs)
