#!/usr/bin/env bash
# openapi.sh PROGRAM: prints the API's description, from a server that runs for a moment with no camera and no model.
set -euo pipefail
folder=$(mktemp -d)
echo '{speech: {enabled: false}, detector: {region: {enabled: false}, sweep: {enabled: false}}}' >"$folder/watchword.yml"
coproc server { exec "$1" serve --config "$folder/watchword.yml" --data "$folder" --listen 127.0.0.1:0; }
process=$!
trap 'kill "$process"; wait "$process"; rm -r "$folder"' EXIT
read -r _ address <&"${server[0]}"
curl --silent --show-error --fail --noproxy '*' "${address}api/v1/openapi.json"
