//! The folder that a run writes: `bag/` and `summary.json`.

use lodestone_model::InputError;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(crate) const SUMMARY_FILE: &str = "summary.json";

pub fn bag_folder(out: &Path) -> PathBuf {
    out.join("bag")
}

/// Makes the folder. An earlier run in it is refused, or if `replace` is set, removed.
pub fn prepare_output(out: &Path, replace: bool) -> Result<(), InputError> {
    let unusable =
        |cause: std::io::Error| InputError::new(out.display(), format!("cannot write the run here: {cause}"));
    let bag = bag_folder(out);
    let has_run = out.join(SUMMARY_FILE).exists() || bag.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if has_run && !replace {
        return Err(InputError::new(
            out.display(),
            "this folder holds a run already; choose another, or replace it with --force",
        ));
    }
    fs::create_dir_all(out).map_err(unusable)?;
    for removed in [fs::remove_dir_all(bag), fs::remove_file(out.join(SUMMARY_FILE))] {
        removed.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(unusable(cause)) })?;
    }
    Ok(())
}
