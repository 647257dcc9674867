//! Recognises the files that people write for a simulation, so that no result is saved over one.

use lodestone_input::{Document, InputError};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const SOURCE_EXTENSIONS: [&str; 8] = ["yaml", "yml", "urdf", "xacro", "stl", "dae", "obj", "py"];
/// One of these is at the top of any scenario, model, study, fit, or file of zones or figures.
const SOURCE_KEYS: [&str; 12] = [
    "bodies",
    "duration_s",
    "script",
    "scenario",
    "world",
    "environment",
    "shape",
    "mass_kg",
    "urdf",
    "coils",
    "figures",
    "zones",
];
/// A longer file is not parsed to see what it is.
const MAX_PARSED_BYTES: u64 = 1 << 20;

/// Refuses a path at which there is a scenario, a model or another input. It goes by the file's
/// name and by what the file holds.
pub fn check_not_a_source(path: &Path) -> Result<(), InputError> {
    if let Ok(target) = path.canonicalize()
        && target.is_file()
        && (has_extension(path, &SOURCE_EXTENSIONS)
            || has_extension(&target, &SOURCE_EXTENSIONS)
            || holds_a_source(&target))
    {
        let cause = "this is a scenario, a model or another input, which is never replaced; \
                     choose another name";
        return Err(InputError::new(path.display(), cause));
    }
    Ok(())
}

/// Returns whether the path has one of the extensions, in either case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions.iter().any(|ext| found.eq_ignore_ascii_case(ext))
}

/// Returns at most `length` bytes from the start of a regular file, if it can be read.
pub(crate) fn read_start(path: &Path, length: u64) -> Option<Vec<u8>> {
    // Opening a named pipe would block.
    if !path.is_file() {
        return None;
    }
    let mut start = Vec::new();
    let file = File::open(path).ok()?;
    file.take(length).read_to_end(&mut start).ok()?;
    Some(start)
}

fn holds_a_source(path: &Path) -> bool {
    let Some(start) = read_start(path, MAX_PARSED_BYTES) else {
        return false;
    };
    let text = String::from_utf8_lossy(&start);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.starts_with('<') {
        // A page or a picture of ours escapes the text that it shows, so only a URDF has this tag.
        return text.contains("<robot");
    }
    if start.len() as u64 == MAX_PARSED_BYTES {
        return false;
    }
    let values = Document::open(path, &[]).and_then(|document| document.values());
    values.is_ok_and(|values| SOURCE_KEYS.iter().any(|key| values.get(key).is_some()))
}
