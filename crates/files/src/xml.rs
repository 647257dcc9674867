//! Limits that XML parsers need and lack: they recurse on nesting, and compare each attribute with all before it.

use quick_xml::Reader;
use quick_xml::events::Event;

/// Of a URDF or xacro file.
pub const MAX_MODEL_ELEMENTS: usize = 100_000;
const MAX_DEPTH: usize = 100;
const MAX_ATTRIBUTES: usize = 200;

/// Text that is not well formed is left for the parser to refuse.
pub fn check_limits(text: &str, max_elements: usize) -> Result<(), String> {
    let (mut reader, mut depth, mut elements) = (Reader::from_str(text), 0, 0);
    (
        reader.config_mut().expand_empty_elements,
        reader.config_mut().check_end_names,
    ) = (true, false);
    loop {
        let cause = match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                format!("elements nest past the limit of {MAX_DEPTH} levels")
            }
            Ok(Event::Start(_)) if elements == max_elements => {
                format!("more than the limit of {max_elements} elements")
            }
            Ok(Event::Start(tag))
                if tag
                    .attributes()
                    .with_checks(false)
                    .nth(MAX_ATTRIBUTES)
                    .is_some() =>
            {
                format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes")
            }
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(other) => {
                match other {
                    Event::Start(_) => (depth, elements) = (depth + 1, elements + 1),
                    Event::End(_) => depth = depth.saturating_sub(1),
                    _ => {}
                }
                continue;
            }
        };
        return Err(at_line(text, &reader, cause));
    }
}

/// Puts the line to which `reader` has come before `cause`.
pub fn at_line(text: &str, reader: &Reader<&[u8]>, cause: impl ToString) -> String {
    let read = text.bytes().take(reader.buffer_position() as usize);
    format!(
        "line {}: {:.300}",
        read.filter(|byte| *byte == b'\n').count() + 1,
        cause.to_string().replace('\n', " ")
    )
}
