#!/usr/bin/env bash
# ./run package [conda|archive]: writes the conda package, the archive, or both, into build/.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"

# This needs none of the development environment, so a machine that only packages never installs that.
package_conda() {
  local requirements=$root/packaging/environment.yml tools
  tools=$cache/packaging-$(fingerprint "$requirements")
  make_once "$tools" install_packages "$tools" "$requirements"
  use_ccache
  WATCHWORD_VERSION=$(sed -n 's/.* version = "\(.*\)";/\1/p' "$root/src/base/version.hpp")
  export WATCHWORD_VERSION
  # Without a build id the paths stay the same, so ccache hits. Without isolation, pip and npm find their proxies.
  PATH=$tools/bin:$PATH RATTLER_CACHE_DIR=${RATTLER_CACHE_DIR:-$cache/rattler} \
    rattler-build build --recipe "$root/packaging/recipe.yaml" --channel conda-forge --output-dir "$root/build/conda" \
    --no-build-id --env-isolation none --log-style plain >&2
  chmod a+r "$root"/build/conda/"$platform"/*.conda # It is written for its owner alone, and another user may install it.
  say "wrote" "$root/build/conda/$platform/watchword-$WATCHWORD_VERSION"-*.conda
}

package_archive() (
  use_environment
  build release package
)

case $* in
  conda) package_conda ;;
  archive) package_archive ;;
  "")
    package_archive
    package_conda
    ;;
  *)
    say "usage: ./run package [conda|archive]"
    exit 2
    ;;
esac
