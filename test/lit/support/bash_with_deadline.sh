#!/usr/bin/env bash
# Runs a test's script. One that hangs then fails under its own name, and its process group ends with it.
exec timeout --verbose --signal KILL "${NEXUS_TEST_SECONDS:-600}" bash "$@"
