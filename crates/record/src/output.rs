//! The folder that a run writes: `bag/`, `summary.json` and `report.html`.

use super::earlier_run::{BAG_FOLDER, EarlierRun, RESET_PREFIX};
use lodestone_input::InputError;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub const REPORT_FILE: &str = "report.html";

/// Locked for as long as this lives, so that no other run can replace it.
pub struct RunFolder {
    pub path: PathBuf,
    /// The run that this one is to replace. Nothing may be written in the folder until that has been removed.
    pub earlier_run: Option<EarlierRun>,
    _lock: File,
}

impl RunFolder {
    /// Makes the folder and locks it, but removes nothing yet.
    ///
    /// An earlier run in it is refused unless `replace` is set. Anything else that is in the new run's way always is.
    pub fn reserve(path: &Path, replace: bool) -> Result<Self, InputError> {
        let refuse = |cause: &str| Err(InputError::new(path.display(), cause));
        let unusable = |cause| {
            InputError::new(
                path.display(),
                format!("cannot write the run here: {cause}"),
            )
        };
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::open(path))
            .map_err(unusable)?;
        // A file system that has no locks is no reason to refuse.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return refuse("another run is writing to this folder");
        }
        let earlier_run = EarlierRun::find(path)?;
        if earlier_run.is_some() && !replace {
            return refuse(
                "this folder holds a run already; choose another, or replace it with --force",
            );
        }
        Ok(Self {
            path: path.into(),
            earlier_run,
            _lock: lock,
        })
    }

    /// For when the new run is sure to start.
    pub fn remove_earlier_run(&mut self) -> Result<(), InputError> {
        self.earlier_run.take().map_or(Ok(()), EarlierRun::remove)
    }

    /// Reserves the folder and removes any earlier run at once, for a run that has started already.
    pub fn claim(path: &Path, replace: bool) -> Result<Self, InputError> {
        let mut folder = Self::reserve(path, replace)?;
        folder.remove_earlier_run()?;
        Ok(folder)
    }

    /// Time starts again at a reset, so what follows is a run of its own. They count from 1.
    pub fn after_reset(&self, number: u64) -> PathBuf {
        self.path.join(format!("{RESET_PREFIX}{number}"))
    }

    pub fn bag(&self) -> PathBuf {
        self.path.join(BAG_FOLDER)
    }
}
