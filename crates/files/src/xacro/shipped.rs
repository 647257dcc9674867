//! Expands the shipped models with the `xacro-rs` crate.
//!
//! The crate differs from ROS's `xacro` in scopes and in arithmetic, so it sees no other text. A
//! test compares the two on every shipped model.

use super::{Arguments, XacroError, XacroExpansion};
use lodestone_input::{InputFileKind, UnknownName};
use xacro_rs::XacroProcessor;

/// The deepest nesting allowed. A recursive macro uses two levels a turn: its call and its `if`.
pub const MAX_DEPTH: usize = 1000;
/// Enough stack for the deepest expansion. Only the pages that are touched are ever allocated.
const STACK_BYTES: usize = 256 << 20;
/// The largest number that an argument may be. A larger count of links would only fill the memory.
pub const MAX_ARGUMENT: f64 = 10_000.0;

/// Returns the shipped text that equals `text`, so that an unchanged copy needs no Python either.
pub fn model_with_text(text: &str) -> Option<&'static str> {
    InputFileKind::Model
        .shipped_texts()
        .find(|model| *model == text)
}

/// Expands the text of a shipped model, on a thread with a large stack.
pub fn expand(model: &'static str, arguments: &Arguments) -> Result<XacroExpansion, XacroError> {
    check_arguments(model, arguments)?;
    let arguments = arguments.iter().cloned().collect();
    let run = move || {
        let builder = XacroProcessor::builder()
            .with_args(arguments)
            .with_compat_all()
            .with_max_depth(MAX_DEPTH);
        builder
            .build()
            .run_from_string(model)
            .map_err(convert_error)
    };
    let thread = std::thread::Builder::new()
        .name("xacro".into())
        .stack_size(STACK_BYTES);
    let worker = thread.spawn(run)?;
    let urdf = worker.join().map_err(|_| XacroError::Panicked)??;
    Ok(XacroExpansion {
        urdf,
        ..XacroExpansion::default()
    })
}

fn check_arguments(model: &str, arguments: &Arguments) -> Result<(), XacroError> {
    let document = roxmltree::Document::parse(model)?;
    let declarations = document
        .descendants()
        .filter(|node| node.has_tag_name("arg"));
    let declared: Vec<&str> = declarations
        .filter_map(|node| node.attribute("name"))
        .collect();
    for (name, value) in arguments {
        if !declared.contains(&name.as_str()) {
            return Err(UnknownName::new("xacro argument", name, declared).into());
        }
        let is_number = value
            .parse()
            .is_ok_and(|number: f64| number.abs() <= MAX_ARGUMENT);
        if !is_number && value.parse::<bool>().is_err() {
            return Err(XacroError::ArgumentValue {
                name: name.clone(),
                value: value.clone(),
            });
        }
    }
    Ok(())
}

/// The crate's messages run to several lines, and advise on its own command line.
fn convert_error(error: xacro_rs::XacroError) -> XacroError {
    match error {
        xacro_rs::XacroError::WithContext { source, .. } => convert_error(*source),
        xacro_rs::XacroError::MacroRecursionLimit { .. } => XacroError::TooDeep,
        other => XacroError::Refused {
            message: other.to_string().lines().next().unwrap_or_default().into(),
        },
    }
}
