#!/bin/sh
# Prints a file as a C array and its length, with the names that `xxd -i` would choose.
set -eu

name=$(printf %s "$1" | tr -c 'A-Za-z0-9' _)
echo "unsigned char ${name}[] = {"
od -An -v -tx1 "$1" | sed 's/ \(..\)/ 0x\1,/g'
echo "};"
echo "unsigned int ${name}_len = $(wc -c <"$1");"
