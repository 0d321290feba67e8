find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(cairn_dependencies INTERFACE)
target_link_libraries(cairn_dependencies INTERFACE
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json LibArchive::LibArchive OpenSSL::Crypto)

# For libraries that ship no CMake package on at least one distribution.
function(cairn_find_library name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  target_link_libraries(cairn_dependencies INTERFACE "${${name}_LIBRARY}")
  target_include_directories(cairn_dependencies SYSTEM INTERFACE "${${name}_INCLUDE_DIR}")
endfunction()

cairn_find_library(cadical cadical.hpp)
cairn_find_library(elf gelf.h)
cairn_find_library(pugixml pugixml.hpp)
cairn_find_library(yaml-cpp yaml-cpp/yaml.h)
# A static library does not bring the ones that it calls.
if(LibArchive_LIBRARY MATCHES "\\.a$")
  cairn_find_library(bz2 bzlib.h)
  cairn_find_library(lzma lzma.h)
endif()
cairn_find_library(z zlib.h)
cairn_find_library(zstd zstd.h)
target_link_libraries(cairn_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# As a header, even where the distribution has a library: its parser is then inlined, and one file uses it.
find_path(toml_INCLUDE_DIR toml++/toml.h REQUIRED)
# Opened at run time, so it is not linked.
find_path(curl_INCLUDE_DIR curl/curl.h REQUIRED)
find_library(curl_LIBRARY libcurl.so.4 REQUIRED)
target_include_directories(cairn_dependencies SYSTEM INTERFACE "${toml_INCLUDE_DIR}" "${curl_INCLUDE_DIR}")
