#!/bin/sh
# hipcc hands nvcc neither HIP's headers nor a target, and passes on clang's spellings, which nvcc refuses.
self=$(readlink -f "$0")
stack=${self%/bin/*}
driver=$stack/libexec/hipcc/bin/${0##*/}
export PATH HIP_PLATFORM=nvidia ROCM_PATH="$stack" HIP_PATH="$stack" CUDA_PATH="$stack/cuda"
case ${0##*/}:$#:${1-} in
  hipconfig:* | *:0:* | *:--version | *:--short-version) exec "$driver" "$@" ;;
esac

architectures='{variant:cuda_arch}' asked='' host='{cxx}' optimise=-O3 previous=''
for word in "$@"; do
  shift
  case $previous:$word in
    -o:* | -M[FT]:* | -X*:* | --*-options:*) set -- "$@" "$word" ;;
    *:--offload-arch=*) asked=$asked,${word#*=} ;;
    *:-arch* | *:--gpu-architecture* | *:-gencode* | *:--generate-code*) set -- "$@" "$word" && architectures='' ;;
    *:-ccbin* | *:--compiler-bindir*) set -- "$@" "$word" && host='' ;;
    *:-O*) set -- "$@" "$word" && optimise='' ;;
    *:-Wl,*) set -- "$@" -Xlinker "${word#-Wl,}" ;;
    *:-std=gnu++*) set -- "$@" "-std=c++${word#*++}" ;;
    *:-fgpu-rdc) set -- "$@" -rdc=true ;;
    -x:hip) set -- "$@" cu ;;
    *:-xhip) set -- "$@" -x cu ;;
    *:*.hip) set -- "$@" -x cu "$word" ;;
    *) set -- "$@" "$word" ;;
  esac
  previous=$word
done

IFS=,
for target in ${asked:-$architectures}; do
  case ${target#sm_} in
    '' | none) ;;
    [0-9]*) set -- "$@" -gencode "arch=compute_${target#sm_},code=[sm_${target#sm_},compute_${target#sm_}]" ;;
    *) echo "hipcc: this stack compiles for NVIDIA GPUs, such as sm_90, not for $target" >&2 && exit 1 ;;
  esac
done
# On AMD, hipcc optimises unless it is told otherwise.
[ -z "$optimise" ] || set -- "$@" "$optimise"
[ -z "$host" ] || set -- "$@" -ccbin "$host"
exec "$driver" "$@" --forward-unknown-to-host-compiler -D__HIP_PLATFORM_NVIDIA__ -isystem "$stack/include" \
  -Xlinker "--as-needed,-rpath,$stack/cuda/lib64"
