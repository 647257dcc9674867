//! A program's own arguments, and ROS's.

/// This program's arguments without ROS's, which run from `--ros-args` to `--` or the end.
pub fn own_arguments() -> Vec<String> {
    let mut for_ros = false;
    let is_own = |word: &String| {
        let was_for_ros = for_ros;
        for_ros = word == "--ros-args" || for_ros && word != "--";
        !(for_ros || was_for_ros)
    };
    std::env::args().filter(is_own).collect()
}

pub fn parse_arguments<T: clap::Parser>() -> T {
    T::parse_from(own_arguments())
}
