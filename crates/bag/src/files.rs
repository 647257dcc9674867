//! Finds the MCAP files of a bag, and notices those that are missing.

use crate::{BagError, metadata};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const SQLITE_ADVICE: &str =
    "this bag is stored as SQLite, and only MCAP is read; `ros2 bag convert` can rewrite it";
/// The ending that rosbag2 adds to a part that it has compressed as a whole.
const PACKED: &str = ".zstd";

/// The files that a bag was split into.
#[derive(Default)]
pub struct Parts {
    /// In the order in which they were written.
    pub files: Vec<PathBuf>,
    /// The names of the parts that the bag should have and does not, or their numbers if it has no metadata.
    pub missing: Vec<String>,
}

/// `path` is an `.mcap` file, a bag's folder or its `metadata.yaml`, or a run's folder.
pub fn find(path: &Path) -> Result<Parts, BagError> {
    let kind = fs::metadata(path)
        .map_err(|cause| BagError::new(path, cause))?
        .file_type();
    let folder = match kind.is_dir() {
        true if path.join("bag").is_dir() => path.join("bag"),
        true => path.into(),
        false if path.ends_with(metadata::FILE_NAME) => path.with_file_name("."),
        false if is_sqlite(path) => return Err(BagError::new(path, SQLITE_ADVICE)),
        false if kind.is_file() => {
            return Ok(Parts {
                files: vec![path.into()],
                missing: Vec::new(),
            });
        }
        false => {
            return Err(BagError::new(
                path,
                "a bag is a file or a folder, and not a pipe or a device",
            ));
        }
    };
    let entries = fs::read_dir(&folder).map_err(|cause| BagError::new(&folder, cause))?;
    let mut present: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .collect();
    present.sort();

    // A recorder writes the metadata last, so a bag that was cut short has none, or only the start of it.
    let metadata_path = folder.join(metadata::FILE_NAME);
    if present.contains(&metadata_path) {
        match metadata::listed_files(&metadata_path) {
            Ok(listed) => return listed_parts(&folder, &listed, &present),
            Err(cause) => {
                tracing::warn!(
                    "{}: {cause}; the bag's parts are taken from their names",
                    metadata_path.display()
                )
            }
        }
    }
    numbered_parts(&folder, &present)
}

/// The parts that `metadata.yaml` lists.
fn listed_parts(folder: &Path, listed: &[PathBuf], present: &[PathBuf]) -> Result<Parts, BagError> {
    let mut parts = Parts::default();
    for name in listed {
        match locate(folder, name) {
            Some(file) if is_sqlite(&file) => return Err(BagError::new(folder, SQLITE_ADVICE)),
            Some(file) if parts.files.contains(&file) => {}
            Some(file) => parts.files.push(file),
            None => parts.missing.push(name.display().to_string()),
        }
    }
    if parts.files.is_empty() {
        let cause = format!(
            "none of the files that {} lists is there ({}); name an .mcap file to read it alone",
            metadata::FILE_NAME,
            parts.missing.join(", ")
        );
        return Err(BagError::new(folder, cause));
    }
    for file in present.iter().filter(|file| is_mcap(file)) {
        if !parts.files.contains(file) && !parts.files.contains(&other_form(file)) {
            tracing::warn!(
                "{} is left out, because {} does not list it",
                file.display(),
                metadata::FILE_NAME
            );
        }
    }
    Ok(parts)
}

/// Where a listed part is now. It may have been packed or unpacked since, and old bags list their folder with it.
fn locate(folder: &Path, listed: &Path) -> Option<PathBuf> {
    let places = [folder.join(listed.file_name()?), folder.join(listed)];
    places
        .into_iter()
        .flat_map(|place| [place.clone(), other_form(&place)])
        .find(|place| place.is_file())
}

/// The parts of a bag that has no metadata, by the numbers in their names.
fn numbered_parts(folder: &Path, present: &[PathBuf]) -> Result<Parts, BagError> {
    // A recorder that was killed while it packed a part leaves the whole part beside half a packed one.
    let is_spare = |file: &PathBuf| is_packed(file) && present.contains(&other_form(file));
    let files: Vec<PathBuf> = present
        .iter()
        .filter(|file| is_mcap(file) && !is_spare(file))
        .cloned()
        .collect();
    match files.len() {
        0 if present.iter().any(|file| is_sqlite(file)) => {
            return Err(BagError::new(folder, SQLITE_ADVICE));
        }
        0 => {
            return Err(BagError::new(
                folder,
                "there is no .mcap file in this folder",
            ));
        }
        1 => {
            return Ok(Parts {
                files,
                missing: Vec::new(),
            });
        }
        _ => {}
    }
    let Some(numbers) = part_numbers(&files, split_number_last)
        .or_else(|| part_numbers(&files, split_number_first))
    else {
        let cause = format!(
            "these {} files are not the parts of one bag; name one of them",
            files.len()
        );
        return Err(BagError::new(folder, cause));
    };
    let mut numbered: Vec<(u64, PathBuf)> = numbers.into_iter().map(u64::from).zip(files).collect();
    numbered.sort();

    let mut parts = Parts::default();
    let mut expected = 0;
    for (number, file) in numbered {
        match number - expected {
            0 => {}
            1 => parts.missing.push(format!("part {expected}")),
            _ => parts
                .missing
                .push(format!("parts {expected} to {}", number - 1)),
        }
        parts.files.push(file);
        expected = number + 1;
    }
    Ok(parts)
}

/// Each file's number, if `split` finds one prefix in all their names, and no number twice.
fn part_numbers(files: &[PathBuf], split: fn(&str) -> Option<(&str, u32)>) -> Option<Vec<u32>> {
    let mut prefixes = BTreeSet::new();
    let mut numbers = Vec::new();
    for file in files {
        let unpacked = if is_packed(file) {
            other_form(file)
        } else {
            file.clone()
        };
        let stem = unpacked.file_stem()?.to_string_lossy();
        let (prefix, number) = split(&stem)?;
        prefixes.insert(prefix.to_owned());
        numbers.push(number);
    }
    let are_distinct = BTreeSet::from_iter(&numbers).len() == numbers.len();
    (prefixes.len() == 1 && are_distinct).then_some(numbers)
}

/// The prefix and the number of `PREFIX_COUNTER`, as rosbag2 names parts in Jazzy and before.
fn split_number_last(stem: &str) -> Option<(&str, u32)> {
    let (prefix, counter) = stem.rsplit_once('_')?;
    Some((prefix, counter.parse().ok()?))
}

/// The prefix and the number of `COUNTER_PREFIX_YYYY_MM_DD-HH_MM_SS`, as later versions name them.
fn split_number_first(stem: &str) -> Option<(&str, u32)> {
    let (counter, rest) = stem.split_once('_')?;
    let (prefix, stamp) =
        rest.split_at_checked(rest.len().checked_sub("_YYYY_MM_DD-HH_MM_SS".len())?)?;
    let is_stamp = stamp
        .chars()
        .all(|letter| letter.is_ascii_digit() || letter == '_' || letter == '-');
    if is_stamp {
        Some((prefix, counter.parse().ok()?))
    } else {
        None
    }
}

/// `a.mcap` for `a.mcap.zstd`, and the other way round.
fn other_form(file: &Path) -> PathBuf {
    if is_packed(file) {
        return file.with_extension("");
    }
    let mut packed = file.as_os_str().to_owned();
    packed.push(PACKED);
    packed.into()
}

/// Whether the file is compressed as a whole, so that it can be read only from its start.
pub fn is_packed(file: &Path) -> bool {
    ends_in(file, PACKED)
}

fn is_mcap(file: &Path) -> bool {
    ends_in(file, ".mcap") || ends_in(file, ".mcap.zstd")
}

fn is_sqlite(file: &Path) -> bool {
    ends_in(file, ".db3") || ends_in(file, ".db3.zstd")
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.as_os_str()
        .as_encoded_bytes()
        .to_ascii_lowercase()
        .ends_with(ending.as_bytes())
}
