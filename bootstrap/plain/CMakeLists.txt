# One of cairn's libraries, NAME, compiled straight from the sources under TOP.
cmake_minimum_required(VERSION 3.21)
project(${NAME} LANGUAGES C CXX)

# plain_library(HEADERS files... [SOURCES globs...] [EXCEPT regex] [INCLUDES directories...] [FLAGS options...])
function(plain_library)
  cmake_parse_arguments(PARSE_ARGV 0 "" "" EXCEPT "HEADERS;SOURCES;INCLUDES;FLAGS")
  foreach(list _HEADERS _SOURCES _INCLUDES)
    list(TRANSFORM ${list} PREPEND "${TOP}/")
  endforeach()
  foreach(header IN LISTS _HEADERS)
    if(IS_DIRECTORY "${header}")
      install(DIRECTORY "${header}" TYPE INCLUDE)
    else()
      install(FILES "${header}" TYPE INCLUDE)
    endif()
  endforeach()
  if(NOT _SOURCES)
    return()
  endif()
  file(GLOB sources ${_SOURCES})
  if(_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/(${_EXCEPT})\\.c(pp)?$")
  endif()
  add_library(${NAME} STATIC ${sources})
  target_include_directories(${NAME} PRIVATE "${PROJECT_BINARY_DIR}" ${_INCLUDES} "${CMAKE_INSTALL_PREFIX}/include")
  target_compile_options(${NAME} PRIVATE -w ${_FLAGS})
  install(TARGETS ${NAME})
endfunction()

if(NAME STREQUAL bz2)
  plain_library(HEADERS bzlib.h SOURCES *.c EXCEPT "bzip2.*|dlltest|mk251|spewG|unzcrash")
elseif(NAME STREQUAL cadical)
  plain_library(HEADERS src/cadical.hpp SOURCES src/*.cpp EXCEPT "cadical|mobical" FLAGS -DNBUILD -DQUIET)
  # Each source includes the same large header.
  target_precompile_headers(cadical PRIVATE "${TOP}/src/internal.hpp")
elseif(NAME STREQUAL elf)
  # What its configure script finds with any GCC and glibc.
  file(CONFIGURE OUTPUT config.h CONTENT [[
#define _GNU_SOURCE 1
#define _FILE_OFFSET_BITS 64
#define HAVE_DECL_MEMPCPY 1
#define HAVE_DECL_MEMRCHR 1
#define HAVE_DECL_POWEROF2 1
#define HAVE_DECL_RAWMEMCHR 1
#include <features.h>
#define HAVE_DECL_REALLOCARRAY __GLIBC_PREREQ(2, 26)
#define HAVE_ERROR_H 1
#define HAVE_FALLTHROUGH 1
#define HAVE_GCC_STRUCT 1
#define HAVE_MREMAP 1
#define HAVE_VISIBILITY 1
#define CHECK_UNDEFINED 0
#include <eu-config.h>
]])
  # The elf.h of glibc 2.17 knows no AMD GPU.
  plain_library(HEADERS libelf/elf.h libelf/libelf.h libelf/gelf.h SOURCES libelf/*.c lib/eu-search.c INCLUDES lib libelf
                FLAGS -std=gnu99 -DHAVE_CONFIG_H)
elseif(NAME STREQUAL pugixml)
  plain_library(HEADERS src/pugiconfig.hpp src/pugixml.hpp SOURCES src/pugixml.cpp)
elseif(NAME STREQUAL toml)
  plain_library(HEADERS include/toml++)
elseif(NAME STREQUAL yaml-cpp)
  plain_library(HEADERS include/yaml-cpp SOURCES src/*.cpp INCLUDES include FLAGS -include cstdint)
elseif(NAME STREQUAL z)
  plain_library(HEADERS zlib.h zconf.h SOURCES *.c FLAGS -DHAVE_UNISTD_H)
elseif(NAME STREQUAL zstd)
  plain_library(HEADERS lib/zstd.h lib/zstd_errors.h SOURCES lib/common/*.c lib/compress/*.c lib/decompress/*.c
                FLAGS -DZSTD_MULTITHREAD -DZSTD_DISABLE_ASM)
endif()
