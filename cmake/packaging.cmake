# bin/ holds the two programs side by side, and share/cairn/recipes is where cairn looks, so the tree can be moved.
# CMake would pad a run path that it has to rewrite with colons, and the loader reads each as the current directory.
set(bundled_libraries "$ORIGIN/../lib/cairn")
set(run_path ${bundled_libraries} ${CMAKE_BUILD_RPATH})
get_filename_component(curl_file "${curl_LIBRARY}" REALPATH)
if(curl_file MATCHES "^(/usr)?/lib")
  set(curl_component COMPONENT host_libraries EXCLUDE_FROM_ALL)
else()
  get_filename_component(curl_directory "${curl_LIBRARY}" DIRECTORY)
  list(APPEND run_path "${curl_directory}")
endif()
set_target_properties(cairn PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
                                       INSTALL_RPATH "${run_path}")
set_target_properties(cairn-step PROPERTIES SKIP_BUILD_RPATH ON)
# Unlike DT_RUNPATH, DT_RPATH also serves the libraries that the bundled libraries need.
target_link_options(cairn PRIVATE LINKER:--disable-new-dtags)
install(TARGETS cairn RUNTIME_DEPENDENCY_SET cairn_libraries DESTINATION bin)
install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/cairn\" NEW_RPATH [[${bundled_libraries}]])")
install(TARGETS cairn-step DESTINATION bin)
install(DIRECTORY recipes virtual-gpu DESTINATION share/cairn USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs/ DESTINATION share/doc/cairn)
install(FILES LICENSE DESTINATION share/doc/cairn RENAME copyright)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME cairn)
install(FILES packaging/completion.zsh DESTINATION share/zsh/site-functions RENAME _cairn)

install(CODE "execute_process(COMMAND [[$<TARGET_FILE:cairn>]] manual OUTPUT_FILE [[${PROJECT_BINARY_DIR}/cairn.1]]
                              COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${PROJECT_BINARY_DIR}/cairn.1" DESTINATION share/man/man1)

# No header of cairn names libcurl, which it opens at run time. It travels as the other libraries do.
add_library(cairn_curl SHARED IMPORTED)
set_target_properties(cairn_curl PROPERTIES IMPORTED_LOCATION "${curl_file}" IMPORTED_SONAME libcurl.so.4)
install(IMPORTED_RUNTIME_ARTIFACTS cairn_curl RUNTIME_DEPENDENCY_SET cairn_libraries
        LIBRARY DESTINATION lib/cairn ${curl_component})

# glibc has to be the host's own, since it loads the host's modules for users and names.
set(glibc "^ld-linux" "^ld64" "^lib(c|m|dl|rt|pthread|resolv|util|anl)\\.so")
# Libraries from outside the distribution, such as conda's in the checkout, may be gone tomorrow.
install(RUNTIME_DEPENDENCY_SET cairn_libraries DESTINATION lib/cairn
        PRE_EXCLUDE_REGEXES ${glibc} POST_EXCLUDE_REGEXES "^(/usr)?/lib")
# Only the tarball asks for this component.
install(RUNTIME_DEPENDENCY_SET cairn_libraries DESTINATION lib/cairn COMPONENT host_libraries EXCLUDE_FROM_ALL
        PRE_EXCLUDE_REGEXES ${glibc})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/packaging/generators.cmake")
set(CPACK_PACKAGE_FILE_NAME "cairn-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The cairn developers")
set(CPACK_PACKAGE_DESCRIPTION "cairn builds ROCm and a GPU-aware MPI stack into any directory, and writes module files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, g++, libcurl4, make, patch, perl, python3")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, gfortran, git, pkgconf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ccache, lmod | environment-modules, squashfs-tools")
include(CPack)
