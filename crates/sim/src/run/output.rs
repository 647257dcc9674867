//! The folder that a run writes: `bag/`, `summary.json` and `report.html`.

use crate::SUMMARY_FILE;
use lodestone_model::InputError;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub const REPORT_FILE: &str = "report.html";

/// Locked for as long as this lives, so that no other run can replace it.
pub struct RunFolder {
    pub path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// Makes the folder. An earlier run in it is refused, or if `replace` is set, removed.
    pub fn claim(path: &Path, replace: bool) -> Result<Self, InputError> {
        let refuse = |cause: &str| Err(InputError::new(path.display(), cause));
        let unusable =
            |cause: std::io::Error| InputError::new(path.display(), format!("cannot write the run here: {cause}"));
        let lock = fs::create_dir_all(path).and_then(|()| File::open(path)).map_err(unusable)?;
        // A file system that has no locks is no reason to refuse.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return refuse("another run is writing to this folder");
        }
        let folder = Self { path: path.into(), _lock: lock };
        let has_bag = folder.bag().read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let files = [SUMMARY_FILE, REPORT_FILE].map(|name| path.join(name));
        if !replace && (has_bag || files.iter().any(|file| file.exists())) {
            return refuse("this folder holds a run already; choose another, or replace it with --force");
        }
        for removed in [fs::remove_dir_all(folder.bag())].into_iter().chain(files.map(fs::remove_file)) {
            removed.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(unusable(cause)) })?;
        }
        for earlier in (1..).map(|number| folder.after_reset(number)).take_while(|path| replace && path.is_dir()) {
            // One that holds anything else stays.
            drop(Self::claim(&earlier, true).map(|_| fs::remove_dir(&earlier))?);
        }
        Ok(folder)
    }

    /// Time starts again at a reset, so what follows is a run of its own. They count from 1.
    pub fn after_reset(&self, number: u64) -> PathBuf {
        self.path.join(format!("reset-{number}"))
    }

    pub fn bag(&self) -> PathBuf {
        self.path.join("bag")
    }
}
