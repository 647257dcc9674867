//! The folder and the open bag of a simulation that is being recorded.

use crate::{BagPlan, Destination, Error, Recorder, Scenario, Summary};
use lodestone_record::RunFolder;
use std::path::Path;

/// What to do if the folder for a recording holds a run already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfRunExists {
    /// Return an error, and leave that run as it is.
    Refuse,
    /// Remove that run, as `--force` does. Other files in the folder stay.
    Replace,
}

/// A locked run folder, and the writer of the bag in it.
pub(crate) struct OpenRecording {
    folder: RunFolder,
    pub recorder: Recorder,
}

impl OpenRecording {
    /// Locks the folder, and starts a bag in it.
    pub fn start(
        folder: &Path,
        if_run_exists: IfRunExists,
        scenario: &Scenario,
    ) -> Result<Self, Error> {
        let replace = if_run_exists == IfRunExists::Replace;
        let folder = RunFolder::claim(folder, replace).map_err(Error::RunFolder)?;
        let recorder = Recorder::create(&BagPlan::new(
            Destination::new(folder.bag(), None),
            scenario,
        ))?;
        Ok(Self { folder, recorder })
    }

    /// Closes the bag and writes `summary.json`. Each is tried even if the other fails.
    pub fn finish(self, summary: &Summary) -> Result<(), Error> {
        let closed = self.recorder.finish(Some(&summary.to_json()));
        let written = summary.write(&self.folder.path);
        closed?;
        Ok(written?)
    }
}
