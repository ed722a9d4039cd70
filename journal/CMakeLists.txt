add_library(journal STATIC)
nictune_sources(journal .)
target_link_libraries(journal PUBLIC knobs PRIVATE static::SQLiteCpp static::crypto)
# Not spdlog's own target, which would bring in the shared fmt.
target_compile_definitions(journal PRIVATE SPDLOG_FMT_EXTERNAL)
