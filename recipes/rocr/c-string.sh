#!/bin/sh
# Prints a file as c-array.sh does, but as a string: megabytes compile much faster so. The array gains a final zero.
set -eu

name=$(printf %s "$1" | tr -c 'A-Za-z0-9' _)
echo "unsigned char ${name}[] ="
od -An -v -tx1 -w1024 "$1" | sed 's/ /\\x/g; s/.*/"&"/'
echo ";"
echo "unsigned int ${name}_len = $(wc -c <"$1");"
