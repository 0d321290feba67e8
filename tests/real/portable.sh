#!/usr/bin/env bash
# Checks the tarball that packaging/portable wrote, unpacked in DIR. Needs binutils, bubblewrap and openssl.
# Usage: tests/real/portable.sh DIR
# shellcheck disable=SC2317 # Checks are called by name.
# shellcheck source=tests/real/checks.sh
. "$(dirname "$0")/checks.sh"

tool=$root/bin/cairn
binaries=("$root"/bin/* "$root"/lib/cairn/*)

needs_only_glibc() {
  readelf -d "${binaries[@]}" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u >needed
  expect "other libraries" "$(grep -vE '^(lib(c|m|dl|rt|pthread)\.so|ld-linux)' needed)" ""
  objdump -T "${binaries[@]}" | grep -o 'GLIBC_[0-9.]*' >versions
  expect "the newest glibc" "$(sort -V versions - <<<GLIBC_2.17 | tail -n 1)" GLIBC_2.17
}

# Argument: where a distribution keeps its certificates. Without one, there are none.
fetches_over_https() {
  local port status=0
  mkdir -p repo/sample "./$(dirname "${1:-/etc/none}")"
  tar -cf sample.tar -C "$top" LICENSE
  openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate
  [[ -z ${1-} ]] || cp certificate "./$1"
  coproc server { exec timeout 60 openssl s_server -accept 127.0.0.1:0 -naccept 1 -key key -cert certificate -WWW; }
  port=$(sed -n '/^ACCEPT/{s/.*://p;q}' <&"${server[0]}")
  printf 'summary = ""\nbuild.system = "copy"\n[[versions]]\nversion = "1"\nsources = [{ url = "%s", sha256 = "%s" }]\n' \
    "https://127.0.0.1:$port/sample.tar" "$(sha256sum sample.tar | cut -c1-64)" >repo/sample/recipe.toml
  bwrap --dev-bind / / --bind etc /etc env -i HOME="$PWD" PATH="$PATH" "$tool" fetch sample --repo repo --root root 2>message ||
    status=$?
  cat message
  expect "the status" "$status" "$([[ ${1-} ]] && echo 0 || echo 1)"
  [[ ${1-} ]] || grep -i certificate message
}

check "it needs only glibc 2.17" needs_only_glibc
check "it finds Debian's certificates" fetches_over_https /etc/ssl/certs/ca-certificates.crt
check "it finds RHEL's certificates" fetches_over_https /etc/pki/tls/certs/ca-bundle.crt
check "it finds SLES's certificates" fetches_over_https /etc/ssl/ca-bundle.pem
check "it trusts no server without them" fetches_over_https
finish
