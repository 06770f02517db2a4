#!/usr/bin/env bash
# ./run lint: the formatters, linters and type checkers, quickest first.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"
cd "$root"
use_python

say "ShellCheck"
shellcheck --external-sources run .ci/run scripts/*.sh packaging/completions/*.bash

say "layers"
scripts/check_layers.sh

say "clang-format"
find src bench examples fuzz -name '*.[ch]pp' -exec clang-format --dry-run --Werror {} +

say "Ruff and mypy"
ruff check --quiet
ruff format --quiet --check
mypy --no-error-summary

say "ESLint and tsc"
# The API's types are generated from the program's own description of it.
build release
WATCHWORD_PROGRAM=$root/build/watchword npm --prefix web run --silent schema
npm --prefix web run --silent lint
npm --prefix web run --silent typecheck

# A module is one unit here, so its heavy headers are parsed once. Generated files are left out.
say "clang-tidy"
build lint precompiled proto_sources
find build/lint/src build/lint/bench build/lint/fuzz_targets examples \( -name 'unity_*.cxx' -o -path 'examples/*.cpp' \) -printf '%s %p\0' |
  sort -zrn | cut -zd' ' -f2- |
  GLIBC_TUNABLES=$huge_pages xargs -0 -n1 -P "$(nproc)" clang-tidy --quiet --extra-arg=-fno-caret-diagnostics -p build/lint --config-file=.clang-tidy
