#!/usr/bin/env bash
# postgres.sh FOLDER [PORT]: runs a PostgreSQL server for tests in the foreground, and creates its data if need be.
# It listens on a socket in FOLDER and, given a port, on loopback. Its user is "watchword", with no password.
set -euo pipefail
cd "$1"
programs=$(dirname "$(type -P postgres)")
as_user=()

# PostgreSQL refuses to run as root, and nobody else can read root's home, so it runs from a copy.
if [[ $EUID == 0 ]]; then
  if [[ ! -d copy ]]; then
    mkdir -p copy/{bin,lib,share}
    cp "$programs"/{postgres,initdb} copy/bin
    ldd "$programs"/{postgres,initdb} | grep -o "$programs/\.\./\S*" | xargs realpath -s | sort -u | xargs cp -Lt copy/lib
    cp "$programs"/../lib/{plpgsql,dict_snowball}.so copy/lib
    cp -r "$programs"/../share/{*.bki,*.sql,*.sample,sql_features.txt,extension,timezonesets,tsearch_data} copy/share
    chown -R nobody .
  fi
  programs=$PWD/copy/bin
  as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

[[ -d data ]] || "${as_user[@]}" "$programs/initdb" -D data -U watchword -A trust -E UTF8 --no-locale --no-sync >/dev/null
exec "${as_user[@]}" "$programs/postgres" -D data -k "$PWD" -h "${2:+127.0.0.1}" -p "${2:-5432}"
