//! Finds the MCAP files of a bag.

use crate::BagError;
use std::fs;
use std::path::{Path, PathBuf};

const SQLITE_ADVICE: &str = "this bag is stored as SQLite, and only MCAP is read; `ros2 bag convert` can rewrite it";

/// In the order in which they were written.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, BagError> {
    let kind = fs::metadata(path).map_err(|cause| BagError::new(path, cause))?.file_type();
    let folder = match kind.is_dir() {
        true if path.join("bag").is_dir() => path.join("bag"),
        true => path.into(),
        false if path.ends_with("metadata.yaml") => path.with_file_name("."),
        false if ends_in(path, ".db3") => return Err(BagError::new(path, SQLITE_ADVICE)),
        false if kind.is_file() => return Ok(vec![path.into()]),
        false => return Err(BagError::new(path, "a bag is a file or a folder, and not a pipe or a device")),
    };
    let entries = fs::read_dir(&folder).map_err(|cause| BagError::new(&folder, cause))?;
    let paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    let with_ending = |ending| Vec::from_iter(paths.iter().filter(|path| ends_in(path, ending)).cloned());
    // A player leaves the unpacked file beside the compressed one.
    match [".mcap", ".mcap.zstd"].map(with_ending).into_iter().find(|files| !files.is_empty()) {
        Some(files) if files.iter().any(|file| series(file) != series(&files[0])) => Err(BagError::new(
            &folder,
            format!("these {} files are not the parts of one bag; name one of them", files.len()),
        )),
        Some(mut files) => {
            // A split bag's files end in _0, _1, … _10.
            files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
            Ok(files)
        }
        None if !with_ending(".db3").is_empty() => Err(BagError::new(&folder, SQLITE_ADVICE)),
        None => Err(BagError::new(&folder, "there is no .mcap file in this folder")),
    }
}

/// A file's path without its number and ending.
fn series(path: &Path) -> String {
    let path = path.to_string_lossy();
    let stem = path.rsplit_once(".mcap").map_or(&*path, |parts| parts.0);
    stem.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(&*path, |parts| parts.0).into()
}

pub fn ends_in(path: &Path, ending: &str) -> bool {
    path.as_os_str().as_encoded_bytes().to_ascii_lowercase().ends_with(ending.as_bytes())
}
