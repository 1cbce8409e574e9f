# The launchers find the program by a relative path, so these two directories are fixed.
install(TARGETS flamediff DESTINATION bin)

string(REPEAT " " 256 padding)  # Linux reads at most 256 bytes of a #! line.
set(shebang "#!/bin/sh${padding}perl")
foreach(command IN ITEMS difffolded flamegraph stackcollapse-perf)
  set(launcher ${PROJECT_BINARY_DIR}/libexec/flamediff/${command}.pl)
  configure_file(templates/launcher.sh ${launcher} @ONLY
                 FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                  WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${launcher} DESTINATION libexec/flamediff)
endforeach()

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/flamediff)
install(DIRECTORY docs examples DESTINATION share/doc/flamediff USE_SOURCE_PERMISSIONS)

find_program(HELP2MAN help2man)
if(HELP2MAN)
  add_custom_command(
    OUTPUT flamediff.1
    COMMAND ${HELP2MAN} --no-info --name "differential flame graphs" --output flamediff.1
            $<TARGET_FILE:flamediff>
    DEPENDS flamediff
    VERBATIM)
  add_custom_target(manual ALL DEPENDS flamediff.1)
  install(FILES ${PROJECT_BINARY_DIR}/flamediff.1 DESTINATION share/man/man1)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The flamediff authors")
set(CPACK_PACKAGE_FILE_NAME flamediff-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
