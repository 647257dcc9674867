//! The ways in which the expansion of a xacro file can fail.

use super::shipped::{MAX_ARGUMENT, MAX_DEPTH};
use crate::xml::XmlLimitError;
use lodestone_input::UnknownName;
use std::path::PathBuf;
use std::process::ExitStatus;

/// Why a xacro file was not expanded.
#[derive(Debug, thiserror::Error)]
pub enum XacroError {
    /// The bag holds another version of the model, which cannot be expanded with new arguments.
    #[error("the bag has another version of this model, which takes only the recorded xacro_args")]
    OtherVersionInBag,
    /// The text came over the ROS graph or out of a bag, so it may not run xacro's Python.
    #[error(
        "xacro runs Python, so it is not expanded for text that came over the graph or out of a \
         bag; give the file's path as the model, or run `xacro FILE` and give the URDF"
    )]
    NotPermitted,
    /// An argument of a rerun has a character that is not allowed.
    #[error(
        "xacro_args.{name}: in a rerun, an argument may have only letters, digits, spaces \
         and _ + - . /"
    )]
    ArgumentNotPlain { name: String },
    /// An argument is neither a boolean nor a number within the limit.
    #[error(
        "xacro_args.{name}: expected a number up to {MAX_ARGUMENT}, or true or false, got {value:?}"
    )]
    ArgumentValue { name: String, value: String },
    /// The file has no argument of this name.
    #[error(transparent)]
    UnknownArgument(#[from] UnknownName),
    /// The expansion nests deeper than the limit.
    #[error("with these xacro_args it nests past {MAX_DEPTH} levels")]
    TooDeep,
    /// The expander panicked.
    #[error("it cannot be expanded with these xacro_args")]
    Panicked,
    /// The Python interpreter cannot run ROS's xacro.
    #[error(
        "this file needs ROS's xacro, which {python} cannot run ({cause}); install it with \
         `pip install xacro`, `pipx install xacro` or `apt install ros-$ROS_DISTRO-xacro`, \
         or name a Python that has it in LODESTONE_PYTHON"
    )]
    NotInstalled { python: PathBuf, cause: String },
    /// The Python interpreter ended before the expansion was complete.
    #[error(
        "{python} ended before xacro had expanded it ({status}); \
         it may have run out of time or memory"
    )]
    PythonEnded { python: PathBuf, status: ExitStatus },
    /// Xacro itself refused the file, in these words.
    #[error("{message}")]
    Refused { message: String },
    /// The XML exceeds a limit on its size or depth.
    #[error(transparent)]
    Limit(#[from] XmlLimitError),
    /// The text is not well-formed XML.
    #[error(transparent)]
    Xml(#[from] roxmltree::Error),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
