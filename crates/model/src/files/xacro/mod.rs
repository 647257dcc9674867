//! Xacro expanded to plain URDF.
//!
//! `xacro-rs` limits only nesting, and would read includes itself, undecoded and at any size. Its one hook is
//! `$(command …)`, so each file is first rewritten to call a [`Supervisor`] wherever the expansion can grow.

mod limits;
mod rewrite;
mod supervisor;
#[cfg(test)]
mod tests;

use super::Source;
use crate::InputError;
use limits::{MAX_EXPANDED_BYTES, MAX_EXPANSION_DEPTH, MAX_TIME, STACK_BYTES, too_deep, too_large, too_slow};
use quick_xml::events::Event;
use rewrite::{GLOBAL, Role, rewrite};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use supervisor::Supervisor;
use xacro_rs::extensions::OptEnvExtension;
use xacro_rs::{XacroError, XacroProcessor};

pub fn is_xacro(path: &Path, text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut events = std::iter::from_fn(|| reader.read_event().ok().filter(|event| *event != Event::Eof));
    let is_directive = |event| matches!(event, Event::Start(tag) | Event::Empty(tag) if tag.starts_with(b"xacro:"));
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xacro")) || events.any(is_directive)
}

/// `text` is the decoded contents of `source`; `args` override the defaults of `xacro:arg`.
pub fn expand(source: &Source, text: &str, args: &[(String, String)]) -> Result<String, InputError> {
    let refuse = |cause: String| InputError::new(source, cause);
    let document = rewrite(text, Role::Main).map_err(refuse)?;
    let supervisor = Supervisor::new(source);
    let args = args.iter().cloned().collect();
    let (sender, receiver) = mpsc::channel();
    // A thread of its own gives a known stack, and contains a panic or a stall in the crate.
    let worker = std::thread::Builder::new().name("xacro".into()).stack_size(STACK_BYTES).spawn(move || {
        let builder = XacroProcessor::builder().with_args(args).with_compat_all().with_max_depth(MAX_EXPANSION_DEPTH);
        let builder = builder.with_extension(Box::new(supervisor)).with_extension(Box::new(OptEnvExtension::new()));
        sender.send(builder.build().run_from_string(&document).map_err(describe)).ok();
    });
    worker.map_err(|cause| refuse(cause.to_string()))?;
    match receiver.recv_timeout(MAX_TIME) {
        Ok(Ok(urdf)) if urdf.len() > MAX_EXPANDED_BYTES => Err(refuse(too_large())),
        Ok(outcome) => outcome.map_err(refuse),
        Err(RecvTimeoutError::Timeout) => Err(refuse(too_slow())),
        Err(RecvTimeoutError::Disconnected) => Err(refuse("the xacro expander failed on this file".into())),
    }
}

/// The crate's messages run to several lines, and advise on its own command line.
fn describe(error: XacroError) -> String {
    let cause = match error {
        XacroError::WithContext { source, context } => match context.macro_stack.last() {
            Some(name) => format!("in macro '{name}': {}", describe(*source)),
            None => describe(*source),
        },
        XacroError::InvalidExtension { reason, .. } => reason,
        XacroError::EvalError { source, .. } => source.to_string(),
        XacroError::MacroRecursionLimit { .. } => too_deep(),
        XacroError::UndefinedArgument { name } => format!("argument '{name}' is not given and has no default"),
        XacroError::UnimplementedFeature(words) => {
            format!("{} is neither a macro nor a supported element", words.lines().next().unwrap_or_default())
        }
        other => other.to_string(),
    };
    format!("{:.500}", cause.lines().next().unwrap_or_default().replace(GLOBAL, ""))
}
