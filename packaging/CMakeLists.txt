# What `cmake --install` and the packages carry. Everything is under the prefix; cpack/stage.cmake adds /etc.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME nictune)
set(data ${CMAKE_INSTALL_DATADIR})

add_custom_command(OUTPUT nictune.8.gz VERBATIM DEPENDS nictune man/generate man/nictune.8.in
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/generate $<TARGET_FILE:nictune> nictune.8.gz)
add_custom_target(man-page ALL DEPENDS nictune.8.gz)

install(TARGETS nictune)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nictune.8.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
install(FILES systemd/nictune.service DESTINATION lib/systemd/system)
install(FILES completions/nictune.bash DESTINATION ${data}/bash-completion/completions RENAME nictune)
install(FILES completions/nictune.zsh DESTINATION ${data}/zsh/site-functions RENAME _nictune)
install(FILES examples/config.toml examples/sudoers examples/alerts.yml DESTINATION ${data}/nictune)
install(PROGRAMS examples/slurm-health-check DESTINATION ${data}/nictune)
install(DIRECTORY ansible DESTINATION ${data}/nictune)
install(FILES copyright DESTINATION ${data}/doc/nictune)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${data}/doc/nictune FILES_MATCHING PATTERN *.md)
install(FILES copyright ${PROJECT_SOURCE_DIR}/docs/rig.md DESTINATION ${data}/doc/nictune-rig COMPONENT rig)

include(cpack/packages.cmake)
