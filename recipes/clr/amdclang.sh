#!/bin/sh
# Given HIP source and no target, clang silently builds for gfx906. It gives OpenMP programs no run path.
export PATH="${PATH:-/usr/bin:/bin}" # clang looks there for ld.
self=$(readlink -f "$0")
stack=${self%/bin/*} hip='' targets=''
for word in "$@"; do
  case $word in
    hip | -xhip | *.hip | --hip-link) hip=yes ;;
    --offload-arch=* | --cuda-gpu-arch=* | --offload=*) targets=given ;;
    -fopenmp | -fopenmp=libomp) set -- "$@" --start-no-unused-arguments "-Wl,-rpath,$stack/lib" --end-no-unused-arguments ;;
  esac
done
if [ -n "$hip" ] && [ -z "$targets" ]; then
  for target in $("$stack/bin/rocm_agent_enumerator"); do set -- "$@" "--offload-arch=$target"; done
fi
exec "$stack/lib/llvm/bin/${0##*amd}" "$@"
