# A .deb, an .rpm and a tarball for each of the components nictune and rig.
set(CPACK_GENERATOR DEB RPM TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_COMPONENTS_ALL nictune rig)
set(CPACK_PACKAGE_VENDOR "nictune developers")
set(CPACK_PACKAGE_CONTACT "nictune developers <developers@nictune.invalid>")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/cpack)
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/stage.cmake)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "") # each package has its own
set(rig_summary "Virtual GPU node for rehearsing with nictune")
set(CPACK_COMPONENT_NICTUNE_DESCRIPTION
    "nictune reads, compares and tunes the DCQCN knobs of ConnectX NICs, all or
nothing. It diagnoses congestion before it tunes, journals every change and
rolls it back on request. It needs mstconfig (mstflint) or mlxconfig (MFT).")
set(CPACK_COMPONENT_RIG_DESCRIPTION
    "nictune-rig makes a virtual GPU node out of a folder, on which to rehearse a
maintenance with nictune. It runs the real tools over virtual NICs, and needs
neither hardware nor privilege.")

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/maintainer-scripts)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_ARCHIVE_NICTUNE_FILE_NAME nictune-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_ARCHIVE_RIG_FILE_NAME nictune-rig-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_NICTUNE_PACKAGE_NAME nictune)
set(CPACK_DEBIAN_NICTUNE_DESCRIPTION "${PROJECT_DESCRIPTION}\n${CPACK_COMPONENT_NICTUNE_DESCRIPTION}")
set(CPACK_DEBIAN_NICTUNE_PACKAGE_DEPENDS "ethtool, iproute2")
set(CPACK_DEBIAN_NICTUNE_PACKAGE_RECOMMENDS "mstflint | mft") # MFT may have been installed without a package
set(CPACK_DEBIAN_NICTUNE_PACKAGE_SUGGESTS clustershell)
set(CPACK_DEBIAN_NICTUNE_PACKAGE_CONTROL_EXTRA ${scripts}/postinst ${scripts}/prerm ${scripts}/postrm
                                               ${CMAKE_CURRENT_SOURCE_DIR}/debian/conffiles)
set(CPACK_DEBIAN_RIG_PACKAGE_NAME nictune-rig)
set(CPACK_DEBIAN_RIG_DESCRIPTION "${rig_summary}\n${CPACK_COMPONENT_RIG_DESCRIPTION}")
set(CPACK_DEBIAN_RIG_PACKAGE_DEPENDS "mstflint, ethtool, iproute2")
set(CPACK_DEBIAN_RIG_PACKAGE_RECOMMENDS nictune)

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_COMPRESSION_TYPE gzip)
set(CPACK_RPM_PACKAGE_LICENSE "No licence has been chosen")
set(CPACK_RPM_PACKAGE_GROUP Applications/System)
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define __os_install_post %{nil}")
# Folders that other packages own.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/share/man /usr/share/man/man8 /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/zsh /usr/share/zsh/site-functions)
set(CPACK_RPM_NICTUNE_PACKAGE_NAME nictune)
set(CPACK_RPM_NICTUNE_PACKAGE_SUMMARY ${PROJECT_DESCRIPTION})
set(CPACK_RPM_NICTUNE_PACKAGE_REQUIRES "ethtool, iproute")
set(CPACK_RPM_NICTUNE_USER_FILELIST "%config(noreplace) /etc/nictune/config.toml")
set(CPACK_RPM_NICTUNE_POST_INSTALL_SCRIPT_FILE ${scripts}/postinst)
set(CPACK_RPM_NICTUNE_PRE_UNINSTALL_SCRIPT_FILE ${scripts}/prerm)
set(CPACK_RPM_NICTUNE_POST_UNINSTALL_SCRIPT_FILE ${scripts}/postrm)
set(CPACK_RPM_RIG_PACKAGE_NAME nictune-rig)
set(CPACK_RPM_RIG_PACKAGE_SUMMARY ${rig_summary})
set(CPACK_RPM_RIG_PACKAGE_REQUIRES "mstflint, ethtool, iproute")

include(CPack)
