# Third-party libraries, header-only or static, so that one program runs on any distribution.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)

foreach(library SQLiteCpp sqlite3 yaml-cpp crypto)
  find_library(ARCHIVE_${library} lib${library}.a REQUIRED)
  add_library(static::${library} STATIC IMPORTED)
  set_target_properties(static::${library} PROPERTIES IMPORTED_LOCATION ${ARCHIVE_${library}})
endforeach()
target_link_libraries(static::SQLiteCpp INTERFACE static::sqlite3 ${CMAKE_DL_LIBS})

# SQLite calls dlopen only for extensions, which are off; a static link would warn of it.
# Without the index of frames, the first exception sorts them all.
set(static_link_options -static LINKER:--eh-frame-hdr,--wrap=dlopen,--defsym=__wrap_dlopen=abort)
