//! Tells the files that a run wrote from the user's own, by what they hold and not by their names alone.

use super::recorded;
use crate::REPORT_FILE;
use lodestone_input::InputError;
use lodestone_sim::SUMMARY_FILE;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

pub(super) const BAG_FOLDER: &str = "bag";
pub(super) const RESET_PREFIX: &str = "reset-";
/// The second is the copy that a restarted recorder makes.
const MCAP_FILES: [&str; 2] = ["bag_0.mcap", "bag_0.resumed"];
const METADATA_FILE: &str = "metadata.yaml";
/// A reader would take a file that ends so for a part of the new bag.
const BAG_ENDINGS: [&str; 3] = ["mcap", "zstd", "db3"];
/// By these a sweep's folder and a fit's are known.
const STUDY_FILES: [&str; 2] = ["study.json", "fit.json"];

/// What a run left in a folder, with the runs that followed its resets.
pub struct EarlierRun {
    files: Vec<PathBuf>,
    /// Inner ones come first.
    folders: Vec<PathBuf>,
}

impl EarlierRun {
    /// `None` if the folder holds no run. The error names a file that is in a new run's way, and that no run wrote.
    pub(super) fn find(folder: &Path) -> Result<Option<Self>, InputError> {
        let mut run = Self {
            files: files_of_run(folder)?,
            folders: vec![folder.join(BAG_FOLDER)],
        };
        let resets = (1..).map(|number| folder.join(format!("{RESET_PREFIX}{number}")));
        for reset in resets.take_while(|path| path.is_dir() && !path.is_symlink()) {
            // One that holds something of the user's in a run's place stays as it is.
            if let Ok(files) = files_of_run(&reset) {
                run.files.extend(files);
                run.folders.extend([reset.join(BAG_FOLDER), reset]);
            }
        }
        Ok((!run.files.is_empty()).then_some(run))
    }

    /// Whether `file` would be removed with it, under this name or through a symbolic link.
    pub fn includes(&self, file: &Path) -> bool {
        let Ok(file) = file.canonicalize() else {
            return false;
        };
        self.files
            .iter()
            .any(|path| path.canonicalize().is_ok_and(|path| path == file))
    }

    pub fn remove(self) -> Result<(), InputError> {
        for file in &self.files {
            match fs::remove_file(file) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(InputError::new(
                        file.display(),
                        format!("cannot replace it: {cause}"),
                    ));
                }
                _ => {}
            }
        }
        for folder in &self.folders {
            // This fails for one that holds anything else, which is to stay.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Whether Lodestone wrote this page.
pub fn is_report(path: &Path) -> bool {
    has_near_start(path, 4096, "· Lodestone</title>")
}

fn files_of_run(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    if STUDY_FILES.iter().any(|name| folder.join(name).exists())
        && folder.join(REPORT_FILE).exists()
    {
        return Err(InputError::new(
            folder.display(),
            "this folder holds a sweep or a fit; choose another",
        ));
    }
    let bag = folder.join(BAG_FOLDER);
    if bag.is_symlink() || bag.is_file() {
        return Err(in_the_way(&bag));
    }
    let has_summary = recorded::summary_in(folder).is_some();
    // An MCAP's header names the library that wrote it. The first release used the `mcap` crate's.
    let is_our_mcap = |path: &Path| {
        has_near_start(path, 40, "lodestone")
            || has_summary && has_near_start(path, 40, "mcap-rust")
    };
    let has_our_mcap = MCAP_FILES.iter().any(|name| is_our_mcap(&bag.join(name)));

    let mut candidates = vec![
        (folder.join(SUMMARY_FILE), has_summary),
        (
            folder.join(REPORT_FILE),
            is_report(&folder.join(REPORT_FILE)),
        ),
    ];
    for path in bag
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        let ending = path.extension().unwrap_or_default();
        if MCAP_FILES.iter().any(|name| path.ends_with(name)) {
            candidates.push((path.clone(), is_our_mcap(&path)));
        } else if path.ends_with(METADATA_FILE) {
            candidates.push((path, has_our_mcap));
        } else if path.is_file()
            && BAG_ENDINGS
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        {
            return Err(in_the_way(&path));
        }
    }
    let mut files = Vec::new();
    for (path, is_ours) in candidates {
        let Ok(metadata) = path.symlink_metadata() else {
            continue;
        };
        // A full disk leaves empty files, and nothing is lost with those.
        if !metadata.is_file() || !is_ours && metadata.len() > 0 {
            return Err(in_the_way(&path));
        }
        files.push(path);
    }
    Ok(files)
}

/// Whether `text` is among the first `length` bytes of a file.
fn has_near_start(path: &Path, length: u64, text: &str) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path)
            .and_then(|file| file.take(length).read_to_end(&mut start))
            .is_ok();
    is_read && String::from_utf8_lossy(&start).contains(text)
}

fn in_the_way(path: &Path) -> InputError {
    let cause = "no run wrote this, and it is where the new run would go; move it, or choose another folder";
    InputError::new(path.display(), cause)
}
