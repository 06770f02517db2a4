#!/usr/bin/env bash
# ./run demo [SERVE ARGUMENTS]: serves a street scene with a zone and a line.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"

# OpenCV's sample vtest.avi, from the PETS 2009 data set (University of Reading).
sample_address=https://raw.githubusercontent.com/opencv/opencv/4.13.0/samples/data/vtest.avi
sample_in_debian=usr/share/doc/opencv-doc/examples/data/vtest.avi
sample_sha256=45cddc9490be69345cbdab64ca583be65987e864ca408038e648db99e10516cf

from_makers() { curl -fsSL --connect-timeout 5 --max-time 120 -o vtest.avi "$sample_address"; }

# The package lists go in this folder, so that neither root nor an earlier "apt-get update" is needed.
from_debian() {
  local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p lists/partial cache
  "${apt[@]}" update && "${apt[@]}" download opencv-doc &&
    dpkg-deb --fsys-tarfile opencv-doc_*.deb | tar -xO "./$sample_in_debian" >vtest.avi
}

get_sample() (
  cd "$1"
  for fetch in from_makers from_debian; do
    "$fetch" >/dev/null 2>&1 && sha256sum --check --status <<<"$sample_sha256  vtest.avi" && return
  done
  return 1
)

# Cameras send H.264, and browsers need it. The file appears only when it is whole.
encode() {
  ffmpeg -nostdin -v error -y "${@:2}" -c:v libx264 -preset veryfast -crf 20 -bf 0 -g 10 -pix_fmt yuv420p -f mp4 "$1.part"
  mv "$1.part" "$1"
}

folder=$cache/demo
mkdir -p "$folder"
export DEMO_VIDEO=$folder/street.mp4 DEMO_LABEL=person
if [[ ! -e $DEMO_VIDEO ]]; then
  say "getting OpenCV's sample video"
  scratch=$(mktemp -d)
  if get_sample "$scratch"; then
    encode "$DEMO_VIDEO" -i "$scratch/vtest.avi"
  else
    say "the sample video cannot be had from OpenCV or from Debian, so this is a generated scene, with no people in it"
    DEMO_VIDEO=$folder/generated.mp4 DEMO_LABEL=unknown
    encode "$DEMO_VIDEO" -f lavfi -i 'color=0x607080:s=768x576:r=10:d=24,drawgrid=w=96:h=96:c=0x506070[ground];
      testsrc2=s=48x110:r=10[walker];[ground][walker]overlay=x=360-440*cos(t*PI/12):y=210+40*sin(t*PI/12):shortest=1'
  fi
  rm -rf "$scratch"
fi

exec "$root/build/watchword" serve --config "$root/scripts/demo.yml" "$@"
