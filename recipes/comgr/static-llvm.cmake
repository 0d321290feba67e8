# comgr is loaded into users' processes, which may hold a libstdc++ too old for the LLVM binaries, or another LLVM.
# With both inside it, and hidden by its version script, it needs neither.
function(link_llvm_statically)
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libclang*.a" "${LLVM_LIBRARY_DIR}/liblld*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  set_property(TARGET amd_comgr PROPERTY LINK_LIBRARIES -Wl,--start-group ${archives} -Wl,--end-group z zstd pthread dl rt)
  target_link_options(amd_comgr PRIVATE "-L${LLVM_LIBRARY_DIR}/libstdc++" -static-libstdc++ LINKER:--gc-sections)
endfunction()
cmake_language(DEFER CALL link_llvm_statically)
