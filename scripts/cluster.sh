#!/usr/bin/env bash
# ./run cluster [SERVE ARGUMENTS]: PostgreSQL, three nodes and HAProxy on loopback, to try out. Their data is temporary.
set -euo pipefail
# shellcheck source=scripts/environment.sh
source "$(dirname "$0")/environment.sh"

haproxy=$(PATH=$PATH:/usr/sbin type -P haproxy) || {
  say "this needs HAProxy; on Debian or Ubuntu: sudo apt-get install haproxy"
  exit 1
}

folder=$(mktemp -d)
chmod 711 "$folder"
mkdir "$folder/postgres"
servers=()

# In a session of their own, so that Ctrl-C reaches only this script, which stops them in order.
start() {
  setsid "${@:2}" >"$folder/$1.log" 2>&1 &
  servers=("$!" "${servers[@]}")
}

stop_all() {
  trap '' INT TERM
  for server in "${servers[@]}"; do
    # The second signal spares a node the wait for others to take over.
    kill -INT "$server" 2>/dev/null && sleep 0.2 && kill -TERM "$server" 2>/dev/null
    wait "$server"
  done || true
  rm -rf "$folder"
}
trap stop_all EXIT
trap 'exit 0' INT TERM

# await NAME TEXT: until the last server that was started has logged the text.
await() {
  until grep -qs "$2" "$folder/$1.log"; do
    if ! kill -0 "${servers[0]}" 2>/dev/null; then
      say "$1 did not start:"
      cat "$folder/$1.log" >&2
      exit 1
    fi
    sleep 0.1
  done
}

start postgres "$root/scripts/postgres.sh" "$folder/postgres" 8429
await postgres "ready to accept connections"

for number in 1 2 3; do
  cat >"$folder/node$number.yml" <<END
node: node$number
listen: 127.0.0.1:842$number
data: node$number
database: postgresql://watchword@127.0.0.1:8429/postgres
cluster: {agent: 843$number}
speech: {grpc: 844$number}
END
  start "node$number" "$root/build/watchword" serve --config "$folder/node$number.yml" "$@"
  await "node$number" "Viewer: "
  say "node$number is process ${servers[0]}, at http://127.0.0.1:842$number/"
done

WATCHWORD_STATS=127.0.0.1:8430 start haproxy "$haproxy" -W -f "$root/deploy/haproxy.cfg"
await haproxy "Loading success"
say "HAProxy's figures are at http://127.0.0.1:8430/, and the logs in $folder; Ctrl-C stops all and deletes the data"
echo "Viewer: http://127.0.0.1:8420/"
wait "${servers[0]}"
