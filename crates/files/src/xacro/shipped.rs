//! The shipped models, expanded by the `xacro-rs` crate.
//!
//! The crate differs from ROS's `xacro` in scopes and in arithmetic, so it sees no other text. A test compares the two
//! on every shipped model.

use super::{Arguments, Expansion};
use lodestone_input::{Kind, unknown};
use xacro_rs::{XacroError, XacroProcessor};

/// A recursive macro uses two levels a turn: its call and its `xacro:if`.
const MAX_DEPTH: usize = 1000;
/// Room for the deepest expansion allowed. Only the pages touched are ever allocated.
const STACK_BYTES: usize = 256 << 20;
/// Arguments are counts, lengths and switches. A larger count would only fill the memory.
const MAX_ARGUMENT: f64 = 10_000.0;

/// The built-in text that equals `text`, so that an unchanged copy of a shipped model needs no Python either.
pub fn model_with_text(text: &str) -> Option<&'static str> {
    Kind::Model.shipped_texts().find(|model| *model == text)
}

pub fn expand(model: &'static str, arguments: &Arguments) -> Result<Expansion, String> {
    check_arguments(model, arguments)?;
    let arguments = arguments.iter().cloned().collect();
    let run = move || {
        let builder = XacroProcessor::builder()
            .with_args(arguments)
            .with_compat_all()
            .with_max_depth(MAX_DEPTH);
        builder.build().run_from_string(model).map_err(describe)
    };
    let thread = std::thread::Builder::new()
        .name("xacro".into())
        .stack_size(STACK_BYTES);
    let worker = thread.spawn(run).map_err(|cause| cause.to_string())?;
    let urdf = worker
        .join()
        .map_err(|_| "it cannot be expanded with these xacro_args")??;
    Ok(Expansion {
        urdf,
        ..Expansion::default()
    })
}

fn check_arguments(model: &str, arguments: &Arguments) -> Result<(), String> {
    let document = roxmltree::Document::parse(model).map_err(|cause| cause.to_string())?;
    let declarations = document
        .descendants()
        .filter(|node| node.has_tag_name("arg"));
    let declared: Vec<&str> = declarations
        .filter_map(|node| node.attribute("name"))
        .collect();
    for (name, value) in arguments {
        if !declared.contains(&name.as_str()) {
            return Err(unknown("xacro argument", name, declared));
        }
        let is_number = value
            .parse()
            .is_ok_and(|number: f64| number.abs() <= MAX_ARGUMENT);
        if !is_number && value.parse::<bool>().is_err() {
            return Err(format!(
                "xacro_args.{name}: expected a number up to {MAX_ARGUMENT}, or true or false, got {value:?}"
            ));
        }
    }
    Ok(())
}

/// The crate's messages run to several lines, and advise on its own command line.
fn describe(error: XacroError) -> String {
    match error {
        XacroError::WithContext { source, .. } => describe(*source),
        XacroError::MacroRecursionLimit { .. } => {
            format!("with these xacro_args it nests past {MAX_DEPTH} levels")
        }
        other => other.to_string().lines().next().unwrap_or_default().into(),
    }
}
