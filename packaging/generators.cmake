# CPack reads this once for each generator. The tarball has no package manager to fetch libraries, so it carries them.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_directory)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_directory}" cairn host_libraries /)
endif()
