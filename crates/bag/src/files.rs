//! Finds the files of a bag, and notices those that are missing.

use crate::{BagError, BagErrorCause, metadata};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The ending that rosbag2 adds to a part that it has compressed as a whole.
const COMPRESSED_SUFFIX: &str = ".zstd";

/// The files that a bag was split into.
#[derive(Default)]
pub struct BagParts {
    /// The files, in the order in which they were written.
    pub files: Vec<PathBuf>,
    /// The names of the parts that the bag should have and does not, or their numbers if it has no
    /// metadata.
    pub missing: Vec<String>,
}

impl BagParts {
    fn single(file: &Path) -> Self {
        Self {
            files: vec![file.into()],
            missing: Vec::new(),
        }
    }
}

/// Returns the parts of the bag at `path`, which is one file, a bag's folder or its
/// `metadata.yaml`, or a run's folder.
pub fn find(path: &Path) -> Result<BagParts, BagError> {
    let kind = fs::metadata(path).map_err(|cause| BagError::new(path, cause))?;
    if path.join("bag").is_dir() {
        find_in_folder(&path.join("bag"))
    } else if kind.is_dir() {
        find_in_folder(path)
    } else if path.ends_with(metadata::FILE_NAME) {
        find_in_folder(&path.with_file_name("."))
    } else if kind.is_file() {
        Ok(BagParts::single(path))
    } else {
        Err(BagError::new(path, BagErrorCause::NotAFile))
    }
}

fn find_in_folder(folder: &Path) -> Result<BagParts, BagError> {
    let entries = fs::read_dir(folder).map_err(|cause| BagError::new(folder, cause))?;
    let mut present: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .collect();
    present.sort();

    // A recorder writes the metadata last, so a bag that was cut short has none, or only its start.
    let metadata_path = folder.join(metadata::FILE_NAME);
    if present.contains(&metadata_path) {
        match metadata::listed_files(&metadata_path) {
            Ok(listed) => return listed_parts(folder, &listed, &present),
            Err(cause) => tracing::warn!(
                "{}: {cause}; the bag's parts are taken from their names",
                metadata_path.display()
            ),
        }
    }
    numbered_parts(folder, &present)
}

/// Returns the parts that `metadata.yaml` lists, and warns of a bag's files that it does not.
fn listed_parts(
    folder: &Path,
    listed: &[PathBuf],
    present: &[PathBuf],
) -> Result<BagParts, BagError> {
    let mut parts = BagParts::default();
    for name in listed {
        match locate(folder, name) {
            Some(file) if parts.files.contains(&file) => {}
            Some(file) => parts.files.push(file),
            None => parts.missing.push(name.display().to_string()),
        }
    }
    if parts.files.is_empty() {
        let cause = BagErrorCause::AllPartsMissing(parts.missing);
        return Err(BagError::new(folder, cause));
    }
    for file in present.iter().filter(|file| is_part(file)) {
        if !parts.files.contains(file) && !parts.files.contains(&toggle_compression(file)) {
            tracing::warn!(
                "{} is left out, because {} does not list it",
                file.display(),
                metadata::FILE_NAME
            );
        }
    }
    Ok(parts)
}

/// Returns where a listed part is now. It may have been compressed or decompressed since, and old
/// bags list their folder with it.
fn locate(folder: &Path, listed: &Path) -> Option<PathBuf> {
    let places = [folder.join(listed.file_name()?), folder.join(listed)];
    places
        .into_iter()
        .flat_map(|place| [place.clone(), toggle_compression(&place)])
        .find(|place| place.is_file())
}

/// Returns the parts of a bag that has no metadata, by the numbers in their names.
fn numbered_parts(folder: &Path, present: &[PathBuf]) -> Result<BagParts, BagError> {
    // A recorder that was killed while compressing a part leaves it whole, beside half a copy.
    let is_spare =
        |file: &PathBuf| is_compressed(file) && present.contains(&toggle_compression(file));
    let files: Vec<PathBuf> = present
        .iter()
        .filter(|file| is_part(file) && !is_spare(file))
        .cloned()
        .collect();
    let refuse = |cause| Err(BagError::new(folder, cause));
    match &files[..] {
        [] => return refuse(BagErrorCause::NoBagFile),
        [only] => return Ok(BagParts::single(only)),
        _ => {}
    }
    let numbers = part_numbers(&files, split_number_last);
    let Some(numbers) = numbers.or_else(|| part_numbers(&files, split_number_first)) else {
        return refuse(BagErrorCause::UnrelatedFiles(files.len()));
    };
    let mut numbered: Vec<(u64, PathBuf)> = numbers.into_iter().map(u64::from).zip(files).collect();
    numbered.sort();

    let mut parts = BagParts::default();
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

/// Returns each file's number, if `split` finds one prefix in all names and no number twice.
fn part_numbers(files: &[PathBuf], split: fn(&str) -> Option<(&str, u32)>) -> Option<Vec<u32>> {
    let mut prefixes = BTreeSet::new();
    let mut numbers = Vec::new();
    for file in files {
        let uncompressed = if is_compressed(file) {
            toggle_compression(file)
        } else {
            file.clone()
        };
        let stem = uncompressed.file_stem()?.to_string_lossy();
        let (prefix, number) = split(&stem)?;
        prefixes.insert(prefix.to_owned());
        numbers.push(number);
    }
    let are_distinct = BTreeSet::from_iter(&numbers).len() == numbers.len();
    (prefixes.len() == 1 && are_distinct).then_some(numbers)
}

/// Splits `PREFIX_COUNTER`, as rosbag2 names parts in Jazzy and before. ROS 1 may end the prefix with
/// the time at which the part began, which is left out.
fn split_number_last(stem: &str) -> Option<(&str, u32)> {
    let (prefix, counter) = stem.rsplit_once('_')?;
    let untimed = prefix.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
    let has_time = prefix.len() - untimed.len() == "YYYY-MM-DD-HH-MM-SS".len();
    let prefix = if has_time { untimed } else { prefix };
    Some((prefix, counter.parse().ok()?))
}

/// Splits `COUNTER_PREFIX_YYYY_MM_DD-HH_MM_SS`, as versions after Jazzy name parts.
fn split_number_first(stem: &str) -> Option<(&str, u32)> {
    let (counter, rest) = stem.split_once('_')?;
    let (prefix, stamp) =
        rest.split_at_checked(rest.len().checked_sub("_YYYY_MM_DD-HH_MM_SS".len())?)?;
    let is_stamp = stamp
        .chars()
        .all(|letter| letter.is_ascii_digit() || letter == '_' || letter == '-');
    is_stamp.then_some((prefix, counter.parse().ok()?))
}

/// Returns `a.mcap` for `a.mcap.zstd`, and the other way round.
fn toggle_compression(file: &Path) -> PathBuf {
    if is_compressed(file) {
        return file.with_extension("");
    }
    let mut compressed = file.as_os_str().to_owned();
    compressed.push(COMPRESSED_SUFFIX);
    compressed.into()
}

/// Returns whether the file is compressed as a whole, so that it can be read only from its start.
pub fn is_compressed(file: &Path) -> bool {
    ends_in(file, COMPRESSED_SUFFIX)
}

/// Returns whether a path is a folder, or has the name of one of a bag's files.
pub fn is_named_as_bag(path: &Path) -> bool {
    path.is_dir() || is_part(path) || is_compressed(path) || path.ends_with(metadata::FILE_NAME)
}

fn is_part(file: &Path) -> bool {
    is_sqlite(file)
        || [".mcap", ".mcap.zstd", ".bag"]
            .iter()
            .any(|ending| ends_in(file, ending))
}

/// Returns whether the file has the name of an SQLite part.
pub fn is_sqlite(file: &Path) -> bool {
    ends_in(file, ".db3") || ends_in(file, ".db3.zstd")
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.as_os_str()
        .as_encoded_bytes()
        .to_ascii_lowercase()
        .ends_with(ending.as_bytes())
}
