//! Separates a program's arguments from ROS's.

/// Returns the program's arguments without ROS's, which run from `--ros-args` to `--` or the end.
pub fn program_arguments() -> Vec<String> {
    let mut words = Vec::new();
    let mut is_for_ros = false;
    for word in std::env::args() {
        if is_for_ros {
            is_for_ros = word != "--";
        } else if word == "--ros-args" {
            is_for_ros = true;
        } else {
            words.push(word);
        }
    }
    words
}

/// Parses the program's arguments without ROS's. It exits if they are wrong.
pub fn parse_arguments<T: clap::Parser>() -> T {
    T::parse_from(program_arguments())
}
