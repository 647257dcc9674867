//! Xacro expanded to plain URDF.
//!
//! Users' files go through ROS's own `xacro`, so that they mean here what they mean in ROS. The shipped models go
//! through the `xacro-rs` crate, so that they load with no Python.

mod ros;
mod shipped;

pub use ros::use_python_for_xacro;

use super::Source;
use crate::InputError;
use quick_xml::events::Event;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// How many expansions an [`Expander`] remembers. A study that draws its arguments never asks for one twice.
const MAX_REMEMBERED: usize = 256;

/// Names and values that override the defaults of `xacro:arg`.
pub type Arguments = [(String, String)];

#[derive(Clone, Debug, Default)]
pub struct Expansion {
    pub urdf: String,
    /// The text of each file that was read for it.
    pub files: BTreeMap<PathBuf, String>,
    pub warnings: Vec<String>,
}

/// What may be given to ROS's `xacro`, which evaluates files and arguments as Python.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Permission {
    /// The user named the files, and they are on this machine.
    #[default]
    Everything,
    /// The user asked for another expansion of a recorded model. Some arguments may still come from the bag.
    PlainArguments,
    /// The model came out of a bag or over the graph.
    Nothing,
}

/// Expands xacro. Its clones share their results, so the cases of a sweep do not each start Python.
#[derive(Clone, Debug, Default)]
pub struct Expander {
    pub permission: Permission,
    remembered: Arc<Mutex<HashMap<String, Expansion>>>,
}

/// An expander is no part of what a world is, so it never makes two worlds differ.
impl PartialEq for Expander {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Expander {
    /// For models that came out of a bag or over the graph.
    pub fn without_python() -> Self {
        Self {
            permission: Permission::Nothing,
            ..Self::default()
        }
    }

    /// `text` is the contents of `source`. It is never given to Python, which reads the file on disk.
    pub fn expand(
        &self,
        source: &Source,
        text: &str,
        arguments: &Arguments,
    ) -> Result<Expansion, InputError> {
        let key = format!("{source:?} {arguments:?}");
        let remembered = || {
            self.remembered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(expansion) = remembered().get(&key) {
            return Ok(expansion.clone());
        }
        let expansion = self
            .expand_afresh(source, text, arguments)
            .map_err(|cause| InputError::new(source, cause))?;
        let mut remembered = remembered();
        if remembered.len() < MAX_REMEMBERED {
            remembered.insert(key, expansion.clone());
        }
        Ok(expansion)
    }

    fn expand_afresh(
        &self,
        source: &Source,
        text: &str,
        arguments: &Arguments,
    ) -> Result<Expansion, String> {
        if let Some(model) = shipped::model_with_text(text) {
            return shipped::expand(model, arguments);
        }
        let Source::Disk(path) = source else {
            return Err("the bag has another version of this model, which takes only the recorded xacro_args".into());
        };
        self.check_permission(arguments)?;
        super::xml::check_limits(text, super::xml::MAX_MODEL_ELEMENTS)?;
        ros::expand(path, arguments)
    }

    fn check_permission(&self, arguments: &Arguments) -> Result<(), String> {
        // With no brackets, quotes or operators but + - /, a value can call nothing and cannot grow.
        let is_plain = |value: &str| {
            value
                .chars()
                .all(|letter| letter.is_alphanumeric() || "_+-./ ".contains(letter))
        };
        match self.permission {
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
