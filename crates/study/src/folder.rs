//! Whose results a folder holds. Runs, sweeps and fits never share one.

use lodestone_model::InputError;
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

    pub fn has_results_in(self, folder: &Path) -> bool {
        folder.join(self.file()).exists()
    }

    pub fn finds_another_in(self, folder: &Path) -> bool {
        [Self::Run, Self::Sweep, Self::Fit].into_iter().any(|other| other != self && other.has_results_in(folder))
    }
}

pub fn unusable(folder: &Path, cause: std::io::Error) -> InputError {
    InputError::new(folder.display(), format!("cannot keep results here: {cause}"))
}
