#!/usr/bin/env bash
# ./run test [unit|threads|e2e [PYTEST ARGUMENTS]]: all three parts unless one is named.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"
cd "$root"

unit() {
  say "unit tests, under AddressSanitizer and UBSan"
  build asan unit_tests
  LSAN_OPTIONS=suppressions=$root/cmake/lsan-suppressions.txt \
    ctest --test-dir build/asan --output-on-failure --no-tests=error --timeout 600 --parallel "$(nproc)"
  build release viewer_packages
  npm --prefix web test --silent
}

threads() {
  say "concurrency tests, under ThreadSanitizer"
  build tsan thread_tests
  TSAN_OPTIONS="halt_on_error=1 suppressions=$root/cmake/tsan-suppressions.txt" \
    ctest --test-dir build/tsan --output-on-failure --no-tests=error --timeout 600 --parallel "$(nproc)" -L threads
}

use_ntfy() {
  local file=$root/tests/alerts/ntfy.yml folder
  folder=$cache/ntfy-$(fingerprint "$file")
  make_once "$folder" install_packages "$folder" "$file"
  export PATH=$PATH:$folder/bin
}

e2e() {
  say "end-to-end tests"
  build release
  npm ci --prefix tests/camera/onvif_client --prefer-offline --silent
  use_python
  use_ntfy
  # Most tests wait for live video, so there are more workers than cores.
  pytest --numprocesses 3 --dist loadfile "$@"
}

case ${1:-all} in
  all)
    build release
    # The end-to-end tests leave the cores idle for minutes. What this build fails on, the next ones show.
    (renice 19 "$BASHPID" && build asan unit_tests && build tsan thread_tests) &>/dev/null &
    trap wait EXIT
    e2e "${@:2}"
    unit
    threads
    ;;
  unit | threads | e2e) "$@" ;;
  *)
    say "the parts are unit, threads and e2e"
    exit 2
    ;;
esac
