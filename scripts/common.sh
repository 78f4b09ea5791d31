# shellcheck shell=bash
# Shared by the scripts. They run from the root of the checkout.

# Each includes only from those before it.
# shellcheck disable=SC2034
source_folders=(support ir ptx runtime generators routes oracles triage fuzz)

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This needs Debian or Ubuntu. Elsewhere, install the equivalents of: ${missing[*]}" >&2
    echo "and then run: cmake --preset default && cmake --build build" >&2
    return 2
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
