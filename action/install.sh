#!/bin/bash
# The action's first step: install this checkout, and on Linux a Wine that it is tested with.
set -euo pipefail

home="$RUNNER_TEMP/tigersetup-lab"

refuse() {
    echo "::error::$1"
    exit 1
}

install_wine() {
    local system root=()
    # shellcheck source=/dev/null
    system=$(. "${LAB_OS_RELEASE:-/etc/os-release}" && echo "$ID ${VERSION_ID:-}")
    case $system in
    "debian 12" | "debian 13") ;;
    *) refuse "tigersetup-lab is tested with the Wine of Debian 12 and 13, and this job runs on $system. Add this line to the job: container: { image: \"debian:13\", options: --privileged }" ;;
    esac
    local packages=(wine wine64 wine32:i386 xvfb bubblewrap fonts-liberation fonts-wine
        ca-certificates python3-venv zstd)
    dpkg --status "${packages[@]}" >/dev/null 2>&1 && return
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" dpkg --add-architecture i386
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

case $RUNNER_OS in
Linux)
    install_wine
    python="$home/venv/bin/python" lab=$(wine --version)
    ;;
Windows) python="$home/venv/Scripts/python.exe" lab=windows ;;
*) refuse "tigersetup-lab runs on Linux and Windows, and this job runs on $RUNNER_OS." ;;
esac

"${LAB_PYTHON:-python3}" -m venv "$home/venv"
"$python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

# A stale cache changes no verdict. A new key only lets the service drop it.
key=$(cd "$GITHUB_ACTION_PATH" && {
    echo "$lab"
    find tigersetup_lab/labs tigersetup_lab/guest -name '*.py' -exec sha256sum {} + | sort
} | sha256sum | cut -c1-16)

printf '%s\n' "python=$python" "cache=$home/cache" "key=tigersetup-lab-$RUNNER_OS-$key" \
    >>"$GITHUB_OUTPUT"
