# Tools for other operating systems, for just-in-time compilers and for work on LLVM itself.
foreach(tool
    bugpoint bugpoint-passes dsymutil dxil-dis lli llvm-c-test llvm-cat llvm-cfi-verify llvm-cvtres llvm-cxxdump
    llvm-cxxmap llvm-debuginfo-analyzer llvm-debuginfod llvm-debuginfod-find llvm-diff llvm-dwarfutil llvm-exegesis
    llvm-gsymutil llvm-ifs llvm-isel-fuzzer llvm-jitlink llvm-libtool-darwin llvm-lipo llvm-lto llvm-lto2 llvm-ml
    llvm-modextract llvm-mt llvm-opt-fuzzer llvm-pdbutil llvm-profgen llvm-rc llvm-readtapi llvm-reduce
    llvm-remarkutil llvm-rtdyld llvm-sim llvm-split llvm-stress llvm-tli-checker llvm-undname llvm-xray obj2yaml
    reduce-chunk-list sancov sanstats verify-uselistorder)
  string(MAKE_C_IDENTIFIER "LLVM_TOOL_${tool}_BUILD" option)
  string(TOUPPER "${option}" option)
  set(${option} OFF CACHE BOOL "")
endforeach()

foreach(tool
    apinotes-test c-index-test clang-diff clang-fuzzer clang-import-test clang-installapi clang-refactor clang-rename
    clang-repl diagtool libclang)
  string(MAKE_C_IDENTIFIER "CLANG_TOOL_${tool}_BUILD" option)
  string(TOUPPER "${option}" option)
  set(${option} OFF CACHE BOOL "")
endforeach()
