#!/usr/bin/env bash
# Planning, as a whole process: the largest built-in request, a conflict with its hint, and a large site.
# Usage: bench/plan.sh CAIRN [RECIPES [RUNS]]     (needs GNU time; five packages are installed for each recipe)
set -euo pipefail
cairn=$(realpath "$1")
recipes=${2:-2000}
runs=${3:-21}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints the median wall time, and the memory, of a command that exits with status $2.
measure() {
  local label=$1 expected=$2 run start status
  shift 2
  for ((run = 0; run < runs; run++)); do
    start=${EPOCHREALTIME/[.,]/}
    "$@" >output 2>&1 && status=0 || status=$?
    echo $((${EPOCHREALTIME/[.,]/} - start))
    [[ $status == "$expected" ]] || { cat output >&2 && exit 1; }
  done | sort -n >microseconds
  env time -q -f %M -o memory "$@" >output 2>&1 || true
  echo "$label: $(($(sed -n "$(((runs + 1) / 2))p" microseconds) / 1000)) ms, $(($(<memory) / 1024)) MB"
}

# Usage: measure_plan LABEL ARGUMENTS...
measure_plan() {
  local label=$1 count
  shift
  count=$("$cairn" plan --json "$@" | grep -c '"action"')
  measure "$label, $count packages" 0 "$cairn" plan "$@"
}

measure_plan "largest built-in request" --root empty --untested rocm+libs+tools+opencl+miopen+fortran \
  amdgpu_target=gfx90a,gfx942 osu-micro-benchmarks+rocm ^openmpi+rocm mpich+rocm
measure "a conflict, with its hint" 1 "$cairn" plan --root empty rocm@5.7 amdgpu_target=gfx950

# Recipe N depends on up to four of those before it. Each has three versions and two variants.
for ((i = 0; i < recipes; i++)); do echo "repo/p$i"; done | xargs mkdir -p
awk -v count="$recipes" 'BEGIN {
  for (i = 0; i < count; i++) {
    file = "repo/p" i "/recipe.toml"
    printf "summary = \"Package %d\"\nbuild.system = \"make\"\n", i >file
    if (i > 3) {
      printf "depends = [\"p%d@2:\", \"p%d\", \"p%d\", { spec = \"p%d\", when = \"+extra\" }]\n", \
        i / 2, i * 2 / 3, i / 5, i * 9 / 10 >file
    }
    printf "conflicts = [{ spec = \"+extra\", when = \"@1\", reason = \"it came later\" }]\n" >file
    printf "variants.extra.default = true\nvariants.debug.default = false\n" >file
    for (v = 1; v <= 3; v++) {
      printf "[[versions]]\nversion = \"%d\"\nsources = [{ url = \"file:///p.tar\", sha256 = \"%064d\" }]\n", v, v >file
    }
    close(file)
  }
}'
top=p$((recipes - 1))
measure_plan "$recipes recipes, none installed" --root empty --repo repo "$top"

# A hard store: five whole generations look reusable, and only their hashes show that older recipes made them.
read -r compiler target < <("$cairn" plan --root empty --repo repo p0 | awk 'NR == 1 { print substr($4, 2), substr($5, 8) }')
awk -v count="$recipes" '
  function hash(package, generation, text, rest) {
    for (rest = 5 * int(package) + generation; length(text) < 20; rest = int(rest / 26)) {
      text = text sprintf("%c", 97 + rest % 26)
    }
    return text
  }
  function edge(package, generation) { return sprintf("\"p%d\":\"%s\"", package, hash(package, generation)) }
  BEGIN {
    for (i = 0; i < count; i++) for (g = 0; g < 5; g++) {
      depends = i > 3 ? edge(i / 2, g) "," edge(i * 2 / 3, g) "," edge(i / 5, g) "," edge(i * 9 / 10, g) : ""
      print hash(i, g), "p" i, g % 2 + 2, (g < 3 ? "false" : "true"), "{" depends "}"
    }
  }' >installed
awk '{ print "root/store/" $1 "-" $2 "-" $3 "/.cairn" }' installed | xargs mkdir -p
awk -v compiler="$compiler" -v target="$target" '{
  file = "root/store/" $1 "-" $2 "-" $3 "/.cairn/manifest.json"
  printf "{\"format\": 1, \"name\": \"%s\", \"version\": \"%s\", \"hash\": \"%s\", \"depends\": %s, ", $2, $3, $1, $5 >file
  printf "\"variants\": {\"debug\": %s, \"extra\": true}, \"compiler\": \"%s\", \"target\": \"%s\", ", $4, compiler, target >file
  printf "\"flags\": {}, \"amdgpu_target\": [], \"needs\": [], \"bytes\": 1, \"inodes\": 1, " >file
  printf "\"time\": \"2026-01-01T00:00:00Z\"}\n" >file
  close(file)
}' installed
measure_plan "$recipes recipes, $((5 * recipes)) installed" --root root --repo repo "$top"
cmp <("$cairn" plan --root empty --repo repo "$top") <("$cairn" plan --root root --repo repo "$top")
