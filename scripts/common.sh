# shellcheck shell=bash
# Shared by the scripts in this folder, which all work from the root of the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cd "$root"

say() { printf '==> %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
    local log
    log=$(mktemp)
    if ! "$@" >"$log" 2>&1; then
        cat "$log" >&2
        rm "$log"
        printf 'error: this step failed: %s\n' "$*" >&2
        exit 1
    fi
    rm "$log"
}

# The checkout may lie in a colcon workspace, which must not find packages in what we make.
make_hidden_from_colcon() {
    local folder
    for folder in "$@"; do
        mkdir -p "$folder"
        touch "$folder/COLCON_IGNORE"
    done
}

# is_current FOLDER FILE...: was FOLDER finished, here, from these files as they are now?
is_current() {
    [[ -f $1/.made-from && $(<"$1/.made-from") == "$(fingerprint "${@:2}")" ]]
}

mark_current() { fingerprint "${@:2}" >"$1/.made-from"; }

fingerprint() { { echo "$root"; cat "$@"; } | sha256sum; }

# make_venv FOLDER REQUIREMENTS
make_venv() {
    rm -rf "$1"
    quietly python3 -m venv "$1"
    quietly "$1/bin/pip" install --disable-pip-version-check --requirement "$2"
}

ensure_venv() {
    is_current "$1" "$2" && return
    say "Installing $2 into $1"
    make_venv "$1" "$2"
    mark_current "$1" "$2"
}

# setup.sh may go on to source ROS's own scripts, which read unset variables.
enter_ros() {
    set +u
    # shellcheck source=/dev/null
    . install/setup.sh
    set -u
}

# For scripts that run cargo on the nodes. r2r builds against Kilted only when it is told that it is Jazzy.
enter_ros_for_cargo() {
    enter_ros
    export ROS_DISTRO=${ROS_DISTRO/kilted/jazzy}
}
