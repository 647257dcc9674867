//! Finds and removes the files that an earlier run wrote. They are told from the user's own by what
//! they hold, and not by their names alone.

use crate::recorded;
use crate::run_folder::{BAG_FOLDER, REPLAY_CSV_FILE, REPLAY_JSON_FILE, REPORT_FILE, reset_folder};
use crate::source_files::{has_extension, read_start};
use lodestone_input::InputError;
use lodestone_sim::SUMMARY_FILE;
use lodestone_stored::FORMAT_1_MCAP_LIBRARY;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The bag's MCAP file, and the copy of it that a restarted recorder makes.
const MCAP_FILES: [&str; 2] = ["bag_0.mcap", "bag_0.resumed"];
const METADATA_FILE: &str = "metadata.yaml";
/// A reader would take a file with one of these extensions for a part of the new bag.
const BAG_EXTENSIONS: [&str; 4] = ["mcap", "zstd", "db3", "bag"];
/// The files that mark a sweep's folder and a fit's.
const STUDY_FILES: [&str; 2] = ["study.json", "fit.json"];
/// The files that a replay adds to its run, each with a text that is near its start.
const REPLAY_FILES: [(&str, &str); 2] = [
    (REPLAY_JSON_FILE, "\"replay_version\""),
    (REPLAY_CSV_FILE, "t,body,distance_m,angle_rad"),
];

/// What a run left in a folder, with the runs that followed its resets.
pub struct EarlierRun {
    files: Vec<PathBuf>,
    /// The folders to remove if they are left empty. Inner ones come first.
    folders: Vec<PathBuf>,
}

impl EarlierRun {
    /// Returns the run in a folder, if there is one. The error names a file that is in a new run's
    /// way, and that no run wrote.
    pub(crate) fn find(folder: &Path) -> Result<Option<Self>, InputError> {
        let mut files = files_of_run(folder)?;
        let mut folders = vec![folder.join(BAG_FOLDER)];
        for number in 1.. {
            let reset = reset_folder(folder, number);
            if !reset.is_dir() || reset.is_symlink() {
                break;
            }
            // A folder that holds something of the user's in a run's place stays as it is.
            if let Ok(reset_files) = files_of_run(&reset) {
                files.extend(reset_files);
                folders.extend([reset.join(BAG_FOLDER), reset]);
            }
        }
        Ok((!files.is_empty()).then_some(Self { files, folders }))
    }

    /// Returns whether removing the run would remove `file`, even through a symbolic link.
    pub fn includes(&self, file: &Path) -> bool {
        let Ok(file) = file.canonicalize() else {
            return false;
        };
        let is_file = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == file);
        self.files.iter().any(is_file)
    }

    /// Removes the run's files, and those of its folders that then hold nothing else.
    pub fn remove(self) -> Result<(), InputError> {
        for file in &self.files {
            if let Err(cause) = fs::remove_file(file)
                && cause.kind() != ErrorKind::NotFound
            {
                let cause = format!("cannot replace it: {cause}");
                return Err(InputError::new(file.display(), cause));
            }
        }
        for folder in &self.folders {
            // This fails for a folder that holds anything else, which is to stay.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Returns whether the file is an HTML report that Lodestone wrote.
pub fn is_report(path: &Path) -> bool {
    has_near_start(path, 4096, "· Lodestone</title>")
}

/// Lists the files of one run, without its resets. Anything else in their places is an error.
fn files_of_run(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let report = folder.join(REPORT_FILE);
    if report.exists() && STUDY_FILES.iter().any(|name| folder.join(name).exists()) {
        let cause = "this folder holds a sweep or a fit; choose another";
        return Err(InputError::new(folder.display(), cause));
    }
    let bag = folder.join(BAG_FOLDER);
    if bag.is_symlink() || bag.is_file() {
        return Err(in_the_way(&bag));
    }
    let has_summary = recorded::summary_in(folder).is_some();
    // An MCAP's header names the library that wrote it.
    let is_our_mcap = |path: &Path| {
        has_near_start(path, 40, "lodestone")
            || has_summary && has_near_start(path, 40, FORMAT_1_MCAP_LIBRARY)
    };
    let has_our_mcap = MCAP_FILES.iter().any(|name| is_our_mcap(&bag.join(name)));

    // Each place that a run writes, and whether a run wrote what is there.
    let mut places = vec![
        (folder.join(SUMMARY_FILE), has_summary),
        (report.clone(), is_report(&report)),
    ];
    for (name, text) in REPLAY_FILES {
        let path = folder.join(name);
        if has_summary && has_near_start(&path, 40, text) {
            places.push((path, true));
        }
    }
    if let Ok(entries) = bag.read_dir() {
        for entry in entries.flatten() {
            let path = entry.path();
            if MCAP_FILES.iter().any(|name| path.ends_with(name)) {
                places.push((path.clone(), is_our_mcap(&path)));
            } else if path.ends_with(METADATA_FILE) {
                places.push((path, has_our_mcap));
            } else if path.is_file() && has_extension(&path, &BAG_EXTENSIONS) {
                return Err(in_the_way(&path));
            }
        }
    }
    let mut files = Vec::new();
    for (path, is_ours) in places {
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

/// Returns whether `text` is among the first `length` bytes of a file.
fn has_near_start(path: &Path, length: u64, text: &str) -> bool {
    read_start(path, length).is_some_and(|start| String::from_utf8_lossy(&start).contains(text))
}

/// Returns the error for a file of the user's that is where a run would write.
pub(crate) fn in_the_way(path: &Path) -> InputError {
    let cause = "no run wrote this, and it is where the new run would go; move it, or choose \
                 another folder";
    InputError::new(path.display(), cause)
}
