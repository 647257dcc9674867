//! Tells what kind of results a folder holds. Runs, sweeps and fits never share a folder.

use lodestone_input::InputError;
use serde_json::Value;
use std::path::Path;

/// The kinds of command that fill a folder with results.
#[derive(Clone, Copy, PartialEq)]
pub enum ResultKind {
    /// One run of a scenario.
    Run,
    /// The cases of a study.
    Sweep,
    /// A fit to measured data.
    Fit,
}

impl ResultKind {
    /// Returns the name of the JSON file that marks a folder as holding results of this kind.
    pub fn marker_file(self) -> &'static str {
        match self {
            Self::Run => lodestone_sim::SUMMARY_FILE,
            Self::Sweep => "study.json",
            Self::Fit => "fit.json",
        }
    }

    /// Returns a key that the marker file always has, and a user's file of that name would not.
    fn marker_key(self) -> &'static str {
        match self {
            Self::Run => "ticks",
            Self::Sweep => "program",
            Self::Fit => "correlation",
        }
    }

    /// Returns whether `folder` holds results of this kind.
    pub fn is_in(self, folder: &Path) -> bool {
        let bytes = std::fs::read(folder.join(self.marker_file())).unwrap_or_default();
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        json.get(self.marker_key()).is_some()
    }

    /// Returns whether `folder` holds results of any other kind.
    pub fn another_is_in(self, folder: &Path) -> bool {
        [Self::Run, Self::Sweep, Self::Fit]
            .into_iter()
            .any(|other| other != self && other.is_in(folder))
    }

    /// Refuses a folder that holds no results of this kind, but has the marker file or one of the
    /// files in `names`, which the results would overwrite.
    pub fn check_nothing_is_overwritten(
        self,
        folder: &Path,
        names: &[impl AsRef<str>],
    ) -> Result<(), InputError> {
        if self.is_in(folder) {
            return Ok(());
        }
        for name in names.iter().map(AsRef::as_ref).chain([self.marker_file()]) {
            let path = folder.join(name);
            if path.symlink_metadata().is_ok() {
                let cause = "this is of another study, or a file of your own, and is never \
                             replaced; move it, or choose another folder";
                return Err(InputError::new(path.display(), cause));
            }
        }
        Ok(())
    }
}

/// Returns the error for a folder in which results cannot be read or written.
pub fn unusable_folder(folder: &Path, cause: std::io::Error) -> InputError {
    let cause = format!("cannot keep results here: {cause}");
    InputError::new(folder.display(), cause)
}
