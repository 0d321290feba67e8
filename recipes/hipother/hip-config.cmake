# find_package(hip) on NVIDIA. Upstream's targets for this platform are empty, so that a project has to find HIP's
# headers and CUDA by itself; these carry both, as the targets for AMD do. The file is read through a merged tree.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

set(HIP_PLATFORM nvidia)
set(HIP_COMPILER nvcc)
set(HIP_RUNTIME cuda)
foreach(spelling hip HIP)
  set(${spelling}_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${spelling}_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include" "${HIP_PACKAGE_PREFIX_DIR}/cuda/include")
  set(${spelling}_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
  set(${spelling}_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  set(${spelling}_HIPCONFIG_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipconfig")
  set(${spelling}_LIBRARIES hip::host hip::device)
endforeach()

if(NOT TARGET hip::host)
  find_library(HIP_CUDART_LIBRARY cudart HINTS "${HIP_PACKAGE_PREFIX_DIR}/cuda/lib64")
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_NVIDIA__
    INTERFACE_INCLUDE_DIRECTORIES "${hip_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "${HIP_CUDART_LIBRARY}"
    # CMake writes no run path for a directory that nvcc searches by itself.
    INTERFACE_LINK_OPTIONS "LINKER:-rpath,${HIP_PACKAGE_PREFIX_DIR}/cuda/lib64")
  foreach(target hip::device hip::amdhip64)
    add_library(${target} INTERFACE IMPORTED)
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
  endforeach()
endif()
