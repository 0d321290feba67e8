#!/bin/sh
# Left to guess, hipcc trusts any ROCM_PATH and turns to nvcc when it finds no clang there.
export PATH="${PATH:-/usr/bin:/bin}" # clang looks there for ld.
self=$(readlink -f "$0")
stack=${self%/bin/*}
export HIP_PLATFORM=amd ROCM_PATH="$stack" HIP_PATH="$stack" HIP_LIB_PATH="$stack/lib"
gcc='{gcc_install_dir}'
case $gcc in
  /usr/lib/gcc/* | /usr/lib64/gcc/* | /opt/rh/*) ;;
  *) export HIPCC_LINK_FLAGS_APPEND="${HIPCC_LINK_FLAGS_APPEND-} -Wl,-rpath,$stack/lib:${gcc%/lib*/gcc/*}/lib64" ;;
esac
exec "$stack/libexec/hipcc/bin/${0##*/}" "$@"
