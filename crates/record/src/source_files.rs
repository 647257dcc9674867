//! Recognises the files that people write for a simulation, so that no result is saved over one.

use lodestone_input::{Document, InputError};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const SOURCE_ENDINGS: [&str; 8] = ["yaml", "yml", "urdf", "xacro", "stl", "dae", "obj", "py"];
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

/// Refuses a path at which there is a scenario, a model or the like. It goes by the file's name and by what it holds.
pub fn check_not_a_source(path: &Path) -> Result<(), InputError> {
    let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) else {
        return Ok(());
    };
    if has_source_ending(path) || has_source_ending(&target) || holds_a_source(&target) {
        let cause = "this is a scenario, a model or another input, which is never replaced; choose another name";
        return Err(InputError::new(path.display(), cause));
    }
    Ok(())
}

fn has_source_ending(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    SOURCE_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

fn holds_a_source(path: &Path) -> bool {
    let mut start = Vec::new();
    if File::open(path)
        .and_then(|file| file.take(MAX_PARSED_BYTES).read_to_end(&mut start))
        .is_err()
    {
        return false;
    }
    let text = String::from_utf8_lossy(&start);
    // A page or a picture of ours escapes the text that it shows, so only a URDF has this tag.
    if text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('<')
    {
        return text.contains("<robot");
    }
    let is_whole = (start.len() as u64) < MAX_PARSED_BYTES;
    let keys = is_whole
        .then(|| {
            Document::at(path, &[])
                .and_then(|document| document.values())
                .ok()
        })
        .flatten();
    keys.is_some_and(|keys| SOURCE_KEYS.iter().any(|key| keys.get(key).is_some()))
}
