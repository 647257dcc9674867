//! Limits that XML parsers need but lack.
//!
//! They recurse on nested elements, and compare each attribute with all those before it.

use quick_xml::Reader;
use quick_xml::events::Event;

/// The most elements that a URDF or xacro file may have.
pub const MAX_MODEL_ELEMENTS: usize = 100_000;
const MAX_DEPTH: usize = 100;
const MAX_ATTRIBUTES: usize = 200;

/// A limit that an XML document exceeds, with the line at which it does.
#[derive(Debug, thiserror::Error)]
pub enum XmlLimitError {
    /// Elements nest deeper than the limit.
    #[error("line {line}: elements nest past the limit of {MAX_DEPTH} levels")]
    Depth { line: usize },
    /// The document has more elements than the limit.
    #[error("line {line}: more than the limit of {max_elements} elements")]
    Elements { line: usize, max_elements: usize },
    /// An element has more attributes than the limit.
    #[error("line {line}: an element has more than the limit of {MAX_ATTRIBUTES} attributes")]
    Attributes { line: usize },
}

/// Checks that a document is safe to parse. Text that is not well formed is left to the parser.
pub fn check_limits(text: &str, max_elements: usize) -> Result<(), XmlLimitError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let mut depth: usize = 0;
    let mut elements = 0;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                elements += 1;
                let line = || current_line(text, &reader);
                if depth > MAX_DEPTH {
                    return Err(XmlLimitError::Depth { line: line() });
                }
                if elements > max_elements {
                    let line = line();
                    return Err(XmlLimitError::Elements { line, max_elements });
                }
                if tag
                    .attributes()
                    .with_checks(false)
                    .nth(MAX_ATTRIBUTES)
                    .is_some()
                {
                    return Err(XmlLimitError::Attributes { line: line() });
                }
            }
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

/// Returns the line of `text` that `reader` has reached, counted from 1.
pub fn current_line(text: &str, reader: &Reader<&[u8]>) -> usize {
    let read = text.bytes().take(reader.buffer_position() as usize);
    read.filter(|byte| *byte == b'\n').count() + 1
}
