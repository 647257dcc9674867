# shellcheck shell=bash
# The end of the archive's setup.sh, for bash and zsh. It finds its own folder, so that can be moved.
_lodestone_prefix=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd -P)
_lodestone_ros=sourced
if [[ -z ${ROS_DISTRO:-} && -d $_lodestone_prefix/build/ros || :${AMENT_PREFIX_PATH:-}: == *":$_lodestone_prefix/build/ros:"* ]]; then
    _lodestone_ros=wheels
    _lodestone_use_wheels "$_lodestone_prefix/build/ros"
fi
if [[ -n ${ROS_DISTRO:-} ]]; then
    # Last, so that our stand-ins for tf2_msgs and the like do not hide the real ones.
    _lodestone_use_own "$_lodestone_prefix" last
else
    _lodestone_add PATH "$_lodestone_prefix/bin"
fi
_lodestone_use_xacro "$_lodestone_prefix"
if [[ -n ${BASH_VERSION:-} && $- == *i* ]]; then
    # shellcheck source=/dev/null
    . "$_lodestone_prefix/share/bash-completion/completions/lodestone"
fi
_lodestone_finish "$_lodestone_ros"
unset _lodestone_prefix _lodestone_ros
