# Builds the libraries that cairn needs and a host lacks, from pinned archives, into CMAKE_INSTALL_PREFIX. They are
# static, but for libcurl, which cairn opens at run time.
cmake_minimum_required(VERSION 3.21...3.31)
project(cairn-bootstrap LANGUAGES NONE)
include(archives.cmake)

set(LIBRARIES "" CACHE STRING "Names from the last column of dependencies.txt")
if(archive IN_LIST LIBRARIES)
  list(APPEND LIBRARIES bz2 lzma)
endif()
if(openssl IN_LIST LIBRARIES)
  list(APPEND LIBRARIES openssl-headers)
endif()

# cairn_library(NAME [PLAIN] [NEEDS names...] [OPTIONS options...])
# PLAIN builds it with plain/CMakeLists.txt, where upstream has no CMake project or one that builds far more.
function(cairn_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library PLAIN "" "NEEDS;OPTIONS")
  if(NOT name IN_LIST LIBRARIES)
    return()
  endif()
  set(project <SOURCE_DIR>)
  if(library_PLAIN)
    set(project "${PROJECT_SOURCE_DIR}/plain" -DNAME=${name} -DTOP=<SOURCE_DIR>)
  endif()
  cairn_archive(${name} BUILD_COMMAND "$(MAKE)" INSTALL_COMMAND "${CMAKE_COMMAND}" --install .
    CONFIGURE_COMMAND "${CMAKE_COMMAND}" -S ${project} -B . -G "Unix Makefiles" --no-warn-unused-cli
      "-DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}" "-DCMAKE_PREFIX_PATH=${CMAKE_INSTALL_PREFIX}"
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_C_FLAGS_RELEASE=-O2\ -DNDEBUG -DCMAKE_CXX_FLAGS_RELEASE=-O2\ -DNDEBUG -DCMAKE_CXX_STANDARD=17
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF
      -DCMAKE_POLICY_VERSION_MINIMUM=3.5
      -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF ${library_OPTIONS})
  foreach(need IN LISTS library_NEEDS)
    if(TARGET ${need})
      add_dependencies(${name} ${need})
    endif()
  endforeach()
endfunction()

if(openssl IN_LIST LIBRARIES)
  if(NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL x86_64)
    message(FATAL_ERROR "The pinned OpenSSL is for x86-64. Load a module with OpenSSL's headers, or put a conda client on "
                        "PATH and set CAIRN_DEPENDENCIES=conda.")
  endif()
  cairn_conda_package(openssl-headers include)
  # It would read its configuration from the machine that built it. The new path must be as long as the old one.
  cairn_conda_package(openssl lib COMMAND sed -i "s|/home/conda/|/dev/null/x/|g" "${CMAKE_INSTALL_PREFIX}/lib/libcrypto.a")
  add_dependencies(openssl openssl-headers)
endif()

cairn_library(cli11 OPTIONS -DCLI11_BUILD_DOCS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_TESTS=OFF)
cairn_library(fmt OPTIONS -DFMT_DOC=OFF -DFMT_TEST=OFF)
cairn_library(json OPTIONS -DJSON_BuildTests=OFF)
cairn_library(gtest)
cairn_library(rapidcheck OPTIONS "-DCMAKE_CXX_FLAGS=-include cstdint")
cairn_library(lzma OPTIONS -DXZ_NLS=OFF -DXZ_DOC=OFF -DXZ_TOOL_XZ=OFF -DXZ_TOOL_XZDEC=OFF -DXZ_TOOL_LZMADEC=OFF
                           -DXZ_TOOL_LZMAINFO=OFF -DXZ_TOOL_SCRIPTS=OFF)
foreach(name bz2 cadical pugixml toml yaml-cpp z zstd)
  cairn_library(${name} PLAIN)
endforeach()
cairn_library(elf PLAIN NEEDS z)

foreach(feature ACL CAT CNG CPIO EXPAT ICONV LIBB2 LIBXML2 LZ4 OPENSSL PCRE2POSIX PCREPOSIX TAR TEST UNZIP WERROR XATTR)
  list(APPEND archive_options -DENABLE_${feature}=OFF)
endforeach()
cairn_library(archive NEEDS bz2 lzma z zstd OPTIONS ${archive_options})

# cairn names the host's certificates itself.
cairn_library(curl NEEDS openssl OPTIONS
  -DBUILD_SHARED_LIBS=ON -DHTTP_ONLY=ON -DCURL_USE_OPENSSL=ON -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none
  -DBUILD_CURL_EXE=OFF -DBUILD_EXAMPLES=OFF -DBUILD_LIBCURL_DOCS=OFF -DBUILD_MISC_DOCS=OFF -DENABLE_CURL_MANUAL=OFF
  -DCURL_BROTLI=OFF -DCURL_ZLIB=OFF -DCURL_ZSTD=OFF -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF -DUSE_LIBIDN2=OFF
  -DUSE_NGHTTP2=OFF -DCURL_USE_PKGCONFIG=OFF -DCMAKE_UNITY_BUILD=ON)
