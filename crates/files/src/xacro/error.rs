//! The ways in which the expansion of a xacro file can fail.

use super::shipped::{MAX_ARGUMENT, MAX_DEPTH};
use crate::xml::XmlLimitError;
use lodestone_input::UnknownName;
use std::path::PathBuf;
use std::process::ExitStatus;

/// Why a xacro file was not expanded.
#[derive(Debug, thiserror::Error)]
pub enum XacroError {
    #[error("the bag has another version of this model, which takes only the recorded xacro_args")]
    OtherVersionInBag,
    #[error(
        "xacro runs Python, so it is not expanded for text that came over the graph or out of a \
         bag; give the file's path as the model, or run `xacro FILE` and give the URDF"
    )]
    NotPermitted,
    #[error(
        "xacro_args.{name}: in a rerun, an argument may have only letters, digits, spaces \
         and _ + - . /"
    )]
    ArgumentNotPlain { name: String },
    #[error(
        "xacro_args.{name}: expected a number up to {MAX_ARGUMENT}, or true or false, got {value:?}"
    )]
    ArgumentValue { name: String, value: String },
    #[error(transparent)]
    UnknownArgument(#[from] UnknownName),
    #[error("with these xacro_args it nests past {MAX_DEPTH} levels")]
    TooDeep,
    #[error("it cannot be expanded with these xacro_args")]
    Panicked,
    #[error(
        "this file needs ROS's xacro, which {python} cannot run ({cause}); install it with \
         `pip install xacro`, `pipx install xacro` or `apt install ros-$ROS_DISTRO-xacro`, \
         or name a Python that has it in LODESTONE_PYTHON"
    )]
    NotInstalled { python: PathBuf, cause: String },
    #[error(
        "{python} ended before xacro had expanded it ({status}); \
         it may have run out of time or memory"
    )]
    PythonEnded { python: PathBuf, status: ExitStatus },
    /// Xacro itself refused the file, in these words.
    #[error("{message}")]
    Refused { message: String },
    #[error(transparent)]
    Limit(#[from] XmlLimitError),
    #[error(transparent)]
    Xml(#[from] roxmltree::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
