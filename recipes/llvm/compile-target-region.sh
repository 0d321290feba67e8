#!/bin/sh
# Compiles an OpenMP target region for gfx90a and lists the object's offload images. Argument: the prefix of LLVM.
set -eu

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
printf '%s\n' '#include <omp.h>' 'void f(int* n) {' '#pragma omp target map(n[:1])' '*n = omp_get_num_teams(); }' >f.c
"$1/bin/clang" -fopenmp --offload-arch=gfx90a -nogpulib -c f.c
"$1/bin/llvm-objdump" --offloading f.o
