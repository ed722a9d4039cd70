# Run by CPack over the staged files, to add what belongs to one format only.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH packaging)
set(staged ${CPACK_TEMPORARY_DIRECTORY})

# Not in the tarball, which would overwrite the site's configuration at every upgrade.
if(CPACK_GENERATOR MATCHES "DEB|RPM")
  file(COPY ${staged}/nictune/usr/share/nictune/config.toml DESTINATION ${staged}/nictune/etc/nictune)
  file(MAKE_DIRECTORY ${staged}/nictune/etc/nictune/profiles)
endif()

function(add_debian_files component package)
  set(share ${staged}/${component}/usr/share)
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  configure_file(${packaging}/debian/changelog.in ${share}/doc/${package}/changelog @ONLY NO_SOURCE_PERMISSIONS)
  execute_process(COMMAND gzip -9n ${share}/doc/${package}/changelog COMMAND_ERROR_IS_FATAL ANY)
  configure_file(${packaging}/debian/lintian-overrides ${share}/lintian/overrides/${package} COPYONLY
                 NO_SOURCE_PERMISSIONS)
endfunction()

if(CPACK_GENERATOR STREQUAL DEB)
  add_debian_files(nictune nictune)
  add_debian_files(rig nictune-rig)
  # Debian's zsh does not look in /usr/share/zsh/site-functions.
  file(RENAME ${staged}/nictune/usr/share/zsh/site-functions ${staged}/nictune/usr/share/zsh/vendor-completions)
endif()

execute_process(COMMAND chmod -R u=rwX,go=rX ${staged} COMMAND_ERROR_IS_FATAL ANY) # whatever the builder's umask
