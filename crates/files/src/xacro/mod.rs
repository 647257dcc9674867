//! Expands xacro to plain URDF.
//!
//! Users' files go through ROS's own `xacro`, so that they mean here what they mean in ROS. The
//! shipped models go through the `xacro-rs` crate, so that they load with no Python.

mod error;
mod ros;
mod shipped;

pub use ros::use_python_for_xacro;

use crate::xml;
pub use error::XacroError;
use lodestone_input::{InputError, InputFile};
use lodestone_model::{XacroExpander, XacroExpansion, XacroPermission};
use quick_xml::events::Event;
use std::path::Path;
use std::sync::PoisonError;

/// The most expansions that are cached. A study that draws its arguments never asks for one twice.
const MAX_CACHED: usize = 256;

/// Names and values that override the defaults of `xacro:arg`.
pub type Arguments = [(String, String)];

/// Expands `file`, or returns the cached result.
///
/// `text` is the file's contents. It is never given to Python, which reads the file on disk.
pub fn expand(
    expander: &XacroExpander,
    file: &InputFile,
    text: &str,
    arguments: &Arguments,
) -> Result<XacroExpansion, InputError> {
    let key = format!("{file:?} {arguments:?}");
    let lock_cache = || {
        expander
            .cache
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    if let Some(expansion) = lock_cache().get(&key) {
        return Ok(expansion.clone());
    }
    let expansion = expand_uncached(expander.permission, file, text, arguments)
        .map_err(|cause| InputError::new(file, cause))?;
    let mut cache = lock_cache();
    if cache.len() < MAX_CACHED {
        cache.insert(key, expansion.clone());
    }
    Ok(expansion)
}

fn expand_uncached(
    permission: XacroPermission,
    file: &InputFile,
    text: &str,
    arguments: &Arguments,
) -> Result<XacroExpansion, XacroError> {
    if let Some(model) = shipped::model_with_text(text) {
        return shipped::expand(model, arguments);
    }
    let InputFile::Disk(path) = file else {
        return Err(XacroError::OtherVersionInBag);
    };
    match permission {
        XacroPermission::Everything => {}
        XacroPermission::PlainArguments => check_arguments_are_plain(arguments)?,
        XacroPermission::Nothing => return Err(XacroError::NotPermitted),
    }
    xml::check_limits(text, xml::MAX_MODEL_ELEMENTS)?;
    ros::expand(path, arguments)
}

/// With no brackets, no quotes and no operators but + - /, a value can call nothing and cannot
/// grow.
fn check_arguments_are_plain(arguments: &Arguments) -> Result<(), XacroError> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_+-./ ".contains(letter);
    for (name, value) in arguments {
        if !value.chars().all(is_plain) {
            return Err(XacroError::ArgumentNotPlain { name: name.clone() });
        }
    }
    Ok(())
}

/// Returns whether a file is xacro, by its extension or by a `xacro:` element in its `text`.
pub fn is_xacro(path: &Path, text: &str) -> bool {
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("xacro") {
        return true;
    }
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if tag.starts_with(b"xacro:") => return true,
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xacro_is_known_by_its_extension_or_its_elements() {
        assert!(is_xacro(Path::new("r.urdf.XACRO"), ""));
        let plain = Path::new("r.urdf");
        assert!(is_xacro(plain, "<robot><xacro:wheel/></robot>"));
        assert!(!is_xacro(plain, "<robot><!-- <xacro:wheel/> --></robot>"));
    }
}
