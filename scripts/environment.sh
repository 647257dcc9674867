# shellcheck shell=sh
# The functions of a setup.sh. It is copied into one, whose last call is _lodestone_finish.

# _lodestone_add VARIABLE FOLDER [last]. Doing it twice changes nothing, because r2r is rebuilt whenever these variables change.
_lodestone_add() {
    _lodestone_old=
    eval "_lodestone_old=\${$1:-}"
    case ":$_lodestone_old:${3:-}" in
        *":$2:"*) ;;
        *:last) export "$1=${_lodestone_old:+$_lodestone_old:}$2" ;;
        *) export "$1=$2${_lodestone_old:+:$_lodestone_old}" ;;
    esac
}

# _lodestone_add_each VARIABLE PREFIX PATTERN [last]. zsh would stop at a pattern that matches nothing.
_lodestone_add_each() {
    while IFS= read -r _lodestone_folder; do
        [ -z "$_lodestone_folder" ] || _lodestone_add "$1" "$_lodestone_folder" "${4:-}"
    done <<END
$(find "$2/lib" "$2/local" -maxdepth 3 -type d -name "$3" 2>/dev/null | LC_ALL=C sort)
END
}

# The PyPI build of ROS, as lay-out-ros leaves it.
_lodestone_use_wheels() {
    export ROS_DISTRO=jazzy ROS_VERSION=2 ROS_PYTHON_VERSION=3
    _lodestone_add PATH "$1/bin"
    _lodestone_add AMENT_PREFIX_PATH "$1"
    _lodestone_add CMAKE_PREFIX_PATH "$1"
    _lodestone_add_each LD_LIBRARY_PATH "$1" 'ros_*.libs'
    _lodestone_add LD_LIBRARY_PATH "$1/lib"
}

# _lodestone_use_own PREFIX [last]
_lodestone_use_own() {
    _lodestone_add PATH "$1/bin"
    _lodestone_add AMENT_PREFIX_PATH "$1" "${2:-}"
    _lodestone_add CMAKE_PREFIX_PATH "$1" "${2:-}"
    _lodestone_add LD_LIBRARY_PATH "$1/lib" "${2:-}"
    # Debian's own Python calls it dist-packages.
    _lodestone_add_each PYTHONPATH "$1" '*-packages' "${2:-}"
}

# _lodestone_use_xacro PREFIX. It comes last, so the xacro of a sourced ROS is preferred.
_lodestone_use_xacro() {
    _lodestone_add PATH "$1/vendor/bin" last
    _lodestone_add PYTHONPATH "$1/vendor" last
}

# An installed ROS opens discovery to the subnet as it is sourced, which cannot be told from the user's choice.
_lodestone_stay_on_localhost() {
    case ${ROS_DISTRO:-}:${ROS_AUTOMATIC_DISCOVERY_RANGE:-}:$1 in
        foxy:* | galactic:* | humble:*) export ROS_LOCALHOST_ONLY=1 ;;
        *::* | *:SUBNET:sourced) export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ;;
    esac
}

# Its argument is `wheels` or `sourced`.
_lodestone_finish() {
    _lodestone_stay_on_localhost "$1"
    unset _lodestone_old _lodestone_folder
    unset -f _lodestone_add _lodestone_add_each _lodestone_use_wheels _lodestone_use_own _lodestone_use_xacro
    unset -f _lodestone_stay_on_localhost _lodestone_finish
}
