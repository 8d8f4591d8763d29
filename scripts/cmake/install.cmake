# What `cmake --install` puts in place, and the packages that `cpack` makes of it.
include(GNUInstallDirs)

set(man_page ${PROJECT_BINARY_DIR}/graphdef-ls.1)
add_custom_command(OUTPUT ${man_page} COMMAND graphdef-ls man > ${man_page} DEPENDS graphdef-ls)
add_custom_target(graphdef_man_page ALL DEPENDS ${man_page})

install(TARGETS graphdef-ls)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE TYPE DOC)
# The licences of the libraries inside the program, where the system keeps them as Debian does.
foreach(library libasio libeigen3 libfarmhash libfmt libprotobuf libprotozero libre2 libsnappy
                libtomlplusplus libxxhash nlohmann-json3)
  file(REAL_PATH /usr/share/doc/${library}-dev/copyright terms)
  install(FILES ${terms} RENAME ${library} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses OPTIONAL)
endforeach()
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/explorer/notices RENAME d3
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/export_tensorflow.py
        DESTINATION ${CMAKE_INSTALL_DATADIR}/graphdef-ls)

set(completions ${PROJECT_SOURCE_DIR}/scripts/completions/graphdef-ls)
install(FILES ${completions}.bash RENAME graphdef-ls
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completions}.zsh RENAME _graphdef-ls
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${completions}.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The graphdef-ls project")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the faults that TensorFlow would, without TensorFlow, in an editor or in CI.")
set(CPACK_PACKAGE_FILE_NAME
    ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
