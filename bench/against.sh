#!/usr/bin/env bash
# The work of a first install at an earlier commit and at HEAD, from cold: cairn itself, the core, and Open MPI on it.
# Packages that the earlier commit did not build are counted apart.
# Usage: bench/against.sh COMMIT REPLAY_BENCH DIR [OPTION...]     (DIR must be new; the options are for `cairn fetch`)
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
commit=$1
replay_bench=$(realpath "$2")
mkdir "$3"
work=$(realpath "$3")
shift 3

declare -A specs=([core]=rocm [mpi]="openmpi+rocm fabrics=ucx")
common="amdgpu_target=gfx90a ^llvm+prebuilt"

# Usage: timed NAME COMMAND...     Leaves its wall, user and system seconds in NAME.time.
timed() {
  local TIMEFORMAT='%R %U %S'
  { time "${@:2}" >"$1.log" 2>&1; } 2>"$1.time" || { tail -n 30 "$1.log" >&2 && exit 1; }
}

for side in new old; do
  mkdir "$work/$side"
  git -C "$checkout" archive "$([[ $side == old ]] && echo "$commit" || echo HEAD)" | tar -x -C "$work/$side"
  timed "$work/$side-cairn" "$work/$side/cairn" --version
  cairn=("$work/$side/cairn" --root "$work/$side-root" --stage "$work/stage")
  "${cairn[@]}" fetch "${specs[mpi]} $common" --to "$work/$side-root/sources" "$@" >"$work/$side-fetch.log" 2>&1
  for stack in core mpi; do
    timed "$work/$side-$stack" "${cairn[@]}" install "${specs[$stack]} $common" --offline
    mv "$work/$side-root"/logs/traces/*.json "$work/$side-$stack.json"
  done
done

cpu() { awk '{ print $2 + $3 }' "$1.time"; }
ratio() { awk -v label="$1" -v old="$2" -v new="$3" 'BEGIN { printf "%s: %.0f s, then %.0f s: %.2f times\n", label, old, new, new / old }'; }
packages() { jq '[.traceEvents[] | select(.cat == "package") | {(.name): .args.cpu_seconds}] | add' "$1.json"; }
on_64_cores() { "$replay_bench" "$1.json" | awk '$1 == 64 { print $3 }'; }

cd "$work"
ratio "cairn itself, CPU" "$(cpu old-cairn)" "$(cpu new-cairn)"
for stack in core mpi; do
  old=$(packages "old-$stack")
  new=$(packages "new-$stack")
  added=$(jq --argjson old "$old" 'with_entries(select(.key | in($old) | not)) | add // 0' <<<"$new")
  ratio "$stack, CPU" "$(cpu "old-$stack")" "$(cpu "new-$stack" | awk -v added="$added" '{ print $1 - added }')"
  printf '%s, CPU of added packages: %.0f s\n' "$stack" "$added"
  ratio "$stack, simulated on 64 cores" "$(on_64_cores "old-$stack")" "$(on_64_cores "new-$stack")"
  for side in old new; do
    awk -v label="$stack, $side" -v cores="$(nproc)" \
      -v bytes="$(jq '[.traceEvents[].args.peak_bytes // 0] | max' "$side-$stack.json")" '{
      printf "%s: %.0f s wall, %.3f times the CPU per core; largest job %.2f GiB\n", label, $1, $1 * cores / ($2 + $3), bytes / 2 ^ 30
    }' "$side-$stack.time"
  done
  jq -rn --argjson old "$old" --argjson new "$new" \
    '($old + $new | keys[]) as $name | "  \($name): \($old[$name] // 0 | round) s, then \($new[$name] // 0 | round) s"'
done
