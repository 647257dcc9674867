//! The folder that a run writes: `bag/`, `summary.json` and `report.html`.

use crate::earlier_run::{EarlierRun, in_the_way};
use lodestone_input::InputError;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

/// The name of the HTML report in a run's folder.
pub const REPORT_FILE: &str = "report.html";
/// The name of the file, in a replay's folder, that sums up how far it parted from the recording.
pub const REPLAY_JSON_FILE: &str = "replay.json";
/// The name of the file, in a replay's folder, that says so for each recorded pose.
pub const REPLAY_CSV_FILE: &str = "replay.csv";
/// The name of the bag's folder in a run's folder.
pub(crate) const BAG_FOLDER: &str = "bag";

/// The folder of a run. It is locked while this value lives, so that no other run can replace it.
pub struct RunFolder {
    /// The path of the folder, as the user gave it.
    pub path: PathBuf,
    /// The run that this one is to replace. Nothing may be written until that has been removed.
    pub earlier_run: Option<EarlierRun>,
    _lock: File,
}

impl RunFolder {
    /// Makes the folder and locks it, but removes nothing yet.
    ///
    /// An earlier run in the folder is an error unless `replace` is set. Anything else that is in
    /// the new run's way is always an error.
    pub fn reserve(path: &Path, replace: bool) -> Result<Self, InputError> {
        let error = |cause: &str| InputError::new(path.display(), cause);
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::open(path))
            .map_err(|cause| error(&format!("cannot write the run here: {cause}")))?;
        // A file system that has no locks is no reason to refuse.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(error("another run is writing to this folder"));
        }
        let earlier_run = EarlierRun::find(path)?;
        if earlier_run.is_some() && !replace {
            let cause =
                "this folder holds a run already; choose another, or replace it with --force";
            return Err(error(cause));
        }
        Ok(Self {
            path: path.into(),
            earlier_run,
            _lock: lock,
        })
    }

    /// Removes the run that this one replaces. Call it once the new run is sure to start.
    pub fn remove_earlier_run(&mut self) -> Result<(), InputError> {
        self.earlier_run.take().map_or(Ok(()), EarlierRun::remove)
    }

    /// Reserves the folder and removes any earlier run at once, for a run that has started already.
    pub fn claim(path: &Path, replace: bool) -> Result<Self, InputError> {
        let mut folder = Self::reserve(path, replace)?;
        folder.remove_earlier_run()?;
        Ok(folder)
    }

    /// Returns the folder for what follows a reset, which is a run of its own because time starts
    /// again. Resets are numbered from 1.
    pub fn after_reset(&self, number: u64) -> PathBuf {
        reset_folder(&self.path, number)
    }

    /// Returns whether a new run in this folder would remove any of these files.
    pub fn would_remove(&self, files: &[PathBuf]) -> bool {
        let earlier_run = self.earlier_run.as_ref();
        earlier_run.is_some_and(|run| files.iter().any(|file| run.includes(file)))
    }

    /// Refuses a folder in which a file of the user's has one of these names.
    pub fn check_names_are_free(&self, names: &[&str]) -> Result<(), InputError> {
        for path in names.iter().map(|name| self.path.join(name)) {
            let is_there = path.symlink_metadata().is_ok();
            if is_there && !self.would_remove(std::slice::from_ref(&path)) {
                return Err(in_the_way(&path));
            }
        }
        Ok(())
    }

    /// Returns the folder of the run's bag.
    pub fn bag(&self) -> PathBuf {
        self.path.join(BAG_FOLDER)
    }
}

/// Returns the folder, inside a run's, of the run that follows its reset of this number.
pub(crate) fn reset_folder(run_folder: &Path, number: u64) -> PathBuf {
    run_folder.join(format!("reset-{number}"))
}
