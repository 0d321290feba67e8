include(ExternalProject)

# cairn_archive(NAME steps...): an external project from the archive that download.sh knows by that name.
function(cairn_archive name)
  # The suffix only tells ExternalProject that it is an archive; the format is read from the content.
  set(file "${PROJECT_BINARY_DIR}/archives/${name}.tar")
  ExternalProject_Add(${name} URL "${file}" PREFIX "${PROJECT_BINARY_DIR}/${name}"
    LOG_DOWNLOAD ON LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON ${ARGN})
  ExternalProject_Add_Step(${name} fetch DEPENDERS download INDEPENDENT TRUE
    COMMAND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/download.sh" ${name} "${file}"
    DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../recipes/cairn-bootstrap/recipe.toml")
endfunction()

# cairn_conda_package(NAME DIRECTORY [COMMAND ...]): copies a directory of a .conda file, a zip that holds a tar.
function(cairn_conda_package name directory)
  cairn_archive(${name} CONFIGURE_COMMAND true
    BUILD_COMMAND find <SOURCE_DIR> -name pkg-*.tar.zst -exec "${CMAKE_COMMAND}" -E tar xf {} +
    INSTALL_COMMAND mkdir -p "${CMAKE_INSTALL_PREFIX}"
    COMMAND cp -RPf ${directory} "${CMAKE_INSTALL_PREFIX}" ${ARGN})
endfunction()
