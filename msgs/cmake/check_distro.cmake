# r2r's build script panics, minutes into the build, on a distribution it does not list.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/distros.txt" distros)
string(FIND " ${distros} " " $ENV{ROS_DISTRO} " position)
if(position EQUAL -1)
  message(FATAL_ERROR
    "Lodestone cannot be built on ROS_DISTRO='$ENV{ROS_DISTRO}': r2r builds only on "
    "${distros}. Source ROS 2 Jazzy and build again.")
endif()

# r2r does not list Kilted, but builds against it when it is told that it is Jazzy.
string(REPLACE kilted jazzy R2R_DISTRO "$ENV{ROS_DISTRO}")
