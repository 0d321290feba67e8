#!/bin/sh
# The binaries bring a libstdc++ that is newer than most hosts'. Whatever depends on LLVM has it on its run path, so the
# compiler's own takes its place if that is newer still. Argument: the C++ compiler.
set -eu

own=$(readlink lib/libstdc++.so.6)
compilers=$(readlink -f "$("$1" -print-file-name=libstdc++.so.6)")
if [ -e "$compilers" ] && [ "${compilers##*.}" -gt "${own##*.}" ]; then
  rm "lib/$own"
  ln -sf "$compilers" lib/libstdc++.so.6
fi

# Not in lib itself, or every dependent would link to it, and then fail in a process that has loaded the host's.
ln -s ../libstdc++.so.6 lib/libstdc++/libstdc++.so
