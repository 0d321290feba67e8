#!/bin/sh
# FindHIP links through this, and passes clang's directory first. hipcc knows it already.
self=$(readlink -f "$0")
if [ -d "$1" ]; then shift; fi
exec "${self%/*}/hipcc" "$@"
