//! Whose results a folder holds. Runs, sweeps and fits never share one.

use lodestone_input::InputError;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Run,
    Sweep,
    Fit,
}

impl Owner {
    /// The file by which its folders are known.
    pub fn file(self) -> &'static str {
        match self {
            Self::Run => lodestone_sim::SUMMARY_FILE,
            Self::Sweep => "study.json",
            Self::Fit => "fit.json",
        }
    }

    /// A key that this file always has, and which a user's file of that name would not.
    fn key(self) -> &'static str {
        match self {
            Self::Run => "ticks",
            Self::Sweep => "program",
            Self::Fit => "correlation",
        }
    }

    pub fn has_results_in(self, folder: &Path) -> bool {
        let stored = std::fs::read(folder.join(self.file())).ok();
        let json =
            stored.and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        json.is_some_and(|json| json.get(self.key()).is_some())
    }

    /// Refuses a folder that holds no results of this kind, but has a file that they would be written over.
    pub fn check_not_in_the_way(
        self,
        folder: &Path,
        names: &[impl AsRef<Path>],
    ) -> Result<(), InputError> {
        if self.has_results_in(folder) {
            return Ok(());
        }
        let mut paths = names
            .iter()
            .map(|name| folder.join(name))
            .chain([folder.join(self.file())]);
        match paths.find(|path| path.symlink_metadata().is_ok()) {
            Some(path) => Err(InputError::new(
                path.display(),
                "this is of another study, or a file of your own, and is never replaced; move it, or choose another folder",
            )),
            None => Ok(()),
        }
    }

    pub fn finds_another_in(self, folder: &Path) -> bool {
        [Self::Run, Self::Sweep, Self::Fit]
            .into_iter()
            .any(|other| other != self && other.has_results_in(folder))
    }
}

pub fn unusable(folder: &Path, cause: std::io::Error) -> InputError {
    InputError::new(
        folder.display(),
        format!("cannot keep results here: {cause}"),
    )
}
