# ROCTX alone, out of roctracer's source. Upstream's build has no option to leave out the tracer, which takes a minute
# and needs HIP and a Python module. The names and the version are upstream's.
cmake_minimum_required(VERSION 3.21)
project(roctx VERSION 4.1.0 LANGUAGES CXX)

file(GLOB sources src/roctx/*.cpp)
add_library(roctx64 SHARED ${sources})
target_compile_features(roctx64 PRIVATE cxx_std_17)
target_include_directories(roctx64 PRIVATE inc src)
target_link_options(roctx64 PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/roctx/exportmap")
set_target_properties(roctx64 PROPERTIES
  DEFINE_SYMBOL ROCTX_EXPORTS VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS roctx64)
install(FILES inc/roctx.h DESTINATION include/roctracer)
