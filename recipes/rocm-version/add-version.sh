#!/bin/sh
# Arguments: a version of three numbers, and the header to define them in.
set -eu

header=$2
IFS=.
# shellcheck disable=SC2086 # It is split at the dots.
set -- $1
printf '#define ROCM_VERSION_%s %d\n' MAJOR "$1" MINOR "$2" PATCH "$3" >>"$header"
printf '#define ROCM_BUILD_INFO "%s-0"\n' "$*" >>"$header"
