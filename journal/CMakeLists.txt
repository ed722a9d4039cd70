add_library(journal STATIC)
nictune_sources(journal .)
target_link_libraries(journal PUBLIC knobs PRIVATE static::SQLiteCpp static::crypto spdlog::spdlog_header_only)
