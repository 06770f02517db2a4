#!/usr/bin/env bash
# postgres.sh FOLDER [PORT]: runs a PostgreSQL server for tests in the foreground, and creates its data if need be.
# It listens on a socket in FOLDER and, given a port, on loopback. Its user is "watchword", with no password.
set -euo pipefail
cd "$1"
prefix=$(dirname "$(dirname "$(type -P postgres)")")
as_user=()

copy_programs() {
  local padded=$PWD program
  while ((${#padded} < ${#prefix})); do padded+=/; done
  if ((${#padded} > ${#prefix})); then
    echo "postgres.sh: $PWD is too long a path; set TMPDIR to a shorter one" >&2
    exit 1
  fi
  mkdir bin lib share
  # Each has its prefix compiled in, and only a path of the same length can take its place.
  for program in postgres initdb; do LC_ALL=C sed "s|$prefix|$padded|g" "$prefix/bin/$program" >"bin/$program"; done
  chmod +x bin/*
  ldd "$prefix"/bin/{postgres,initdb} | grep -o "$prefix/bin/\.\./\S*" | xargs realpath -s | sort -u | xargs cp -Lt lib
  cp "$prefix"/lib/{plpgsql,dict_snowball}.so lib
  cp -r "$prefix"/share/{*.bki,*.sql,*.sample,sql_features.txt,extension,timezonesets,tsearch_data} share
  chown -R nobody .
}

# PostgreSQL refuses to run as root, and nobody else can read root's home, so it runs from a copy.
if [[ $EUID == 0 ]]; then
  [[ -d bin ]] || copy_programs
  prefix=$PWD
  as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

[[ -d data ]] || "${as_user[@]}" "$prefix/bin/initdb" -D data -U watchword -A trust -E UTF8 --no-locale --no-sync >/dev/null
exec "${as_user[@]}" "$prefix/bin/postgres" -D data -k "$PWD" -h "${2:+127.0.0.1}" -p "${2:-5432}"
