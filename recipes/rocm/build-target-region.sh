#!/bin/sh
exec amdclang -fopenmp --offload-arch="$(rocm_agent_enumerator | paste -sd,)" target_region.c -o target_region
