#!/bin/sh
HOME=${HOME:-/} exec "{prefix}/bin/mpirun" "$@"
