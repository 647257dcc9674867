//! Xacro expanded to plain URDF.
//!
//! Users' files go through ROS's own `xacro`, so that they mean here what they mean in ROS. The shipped models go
//! through the `xacro-rs` crate, so that they load with no Python.

mod ros;
mod shipped;

pub use ros::use_python_for_xacro;

use lodestone_input::{InputError, Source};
use lodestone_model::{Expander, Expansion, Permission};
use quick_xml::events::Event;
use std::path::Path;
use std::sync::PoisonError;

/// How many expansions an [`Expander`] remembers. A study that draws its arguments never asks for one twice.
const MAX_REMEMBERED: usize = 256;

/// Names and values that override the defaults of `xacro:arg`.
pub type Arguments = [(String, String)];

/// `text` is the contents of `source`. It is never given to Python, which reads the file on disk.
pub fn expand(
    expander: &Expander,
    source: &Source,
    text: &str,
    arguments: &Arguments,
) -> Result<Expansion, InputError> {
    let key = format!("{source:?} {arguments:?}");
    let remembered = || {
        expander
            .remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    if let Some(expansion) = remembered().get(&key) {
        return Ok(expansion.clone());
    }
    let expansion = expand_afresh(expander, source, text, arguments)
        .map_err(|cause| InputError::new(source, cause))?;
    let mut remembered = remembered();
    if remembered.len() < MAX_REMEMBERED {
        remembered.insert(key, expansion.clone());
    }
    Ok(expansion)
}

fn expand_afresh(
    expander: &Expander,
    source: &Source,
    text: &str,
    arguments: &Arguments,
) -> Result<Expansion, String> {
    if let Some(model) = shipped::model_with_text(text) {
        return shipped::expand(model, arguments);
    }
    let Source::Disk(path) = source else {
        return Err(
            "the bag has another version of this model, which takes only the recorded xacro_args"
                .into(),
        );
    };
    check_permission(expander, arguments)?;
    super::xml::check_limits(text, super::xml::MAX_MODEL_ELEMENTS)?;
    ros::expand(path, arguments)
}

fn check_permission(expander: &Expander, arguments: &Arguments) -> Result<(), String> {
    // With no brackets, quotes or operators but + - /, a value can call nothing and cannot grow.
    let is_plain = |value: &str| {
        value
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_+-./ ".contains(letter))
    };
    match expander.permission {
            Permission::Everything => Ok(()),
            Permission::PlainArguments => match arguments.iter().find(|(_, value)| !is_plain(value)) {
                None => Ok(()),
                Some((name, _)) => Err(format!(
                    "xacro_args.{name}: in a rerun, an argument may have only letters, digits, spaces and _ + - . /"
                )),
            },
            Permission::Nothing => Err("xacro runs Python, so it is not expanded for text that came over the graph \
                 or out of a bag; give the file's path as the model, or run `xacro FILE` and give the URDF"
                .into()),
        }
}

pub fn is_xacro(path: &Path, text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut events = std::iter::from_fn(|| {
        reader
            .read_event()
            .ok()
            .filter(|event| *event != Event::Eof)
    });
    let is_directive = |event| matches!(event, Event::Start(tag) | Event::Empty(tag) if tag.starts_with(b"xacro:"));
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("xacro"))
        || events.any(is_directive)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xacro_is_known_by_its_ending_or_its_elements() {
        assert!(is_xacro(Path::new("r.urdf.XACRO"), ""));
        assert!(is_xacro(
            Path::new("r.urdf"),
            "<robot><xacro:wheel/></robot>"
        ));
        assert!(!is_xacro(
            Path::new("r.urdf"),
            "<robot><!-- <xacro:wheel/> --></robot>"
        ));
    }
}
