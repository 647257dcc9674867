//! Keeps the cases that a sweep has finished, so that it can be killed at any moment and resumed.
//!
//! `study.json` says which study the results are of. Each process appends whole lines to a file of
//! its own in `parts/`. A part's name begins with the checksum of `study.json`, since parts may be
//! copied between folders.

use super::case::CaseResult;
use super::{Shard, Study};
use crate::folder::{ResultKind, unusable_folder};
use lodestone_input::InputError;
use lodestone_report::{ReportError, save};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const PARTS_FOLDER: &str = "parts";
/// The files that a finished sweep writes: its table in two formats, and its report.
pub const RESULT_FILES: [&str; 3] = ["cases.csv", "cases.parquet", "report.html"];
const START_AGAIN: &str = "choose another folder, or start again with --force";

/// How a [`Journal`] is opened.
#[derive(Clone, Copy)]
pub struct JournalOptions {
    /// The cases that this process runs, if not all of them.
    pub shard: Option<Shard>,
    /// Whether other processes may add to the folder at the same time.
    pub is_shared: bool,
    /// Whether the results in the folder are deleted, and not resumed.
    pub replace: bool,
}

/// The folder of a sweep, locked and open for adding finished cases.
pub struct Journal {
    /// The folder that holds the sweep's results.
    pub folder: PathBuf,
    /// The CRC-32 of `study.json`, as eight hexadecimal digits.
    checksum: String,
    /// The file to which this process appends.
    part: File,
    shard: Option<Shard>,
    _folder_lock: File,
}

impl Journal {
    /// Creates the folder for the results of `study`, or resumes the sweep that it holds.
    pub fn open(
        study: &Study,
        folder: &Path,
        options: JournalOptions,
    ) -> Result<Self, ReportError> {
        let folder_lock = lock_folder(folder, options.is_shared && !options.replace)?;
        let identity = format!("{:#}\n", study.identity);
        let checksum = format!("{:08x}", crc32fast::hash(identity.as_bytes()));
        prepare_folder(folder, &identity, &checksum, options.replace)?;
        let marker = folder.join(ResultKind::Sweep.marker_file());
        save(&marker, |out| Ok(out.write_all(identity.as_bytes())?))?;
        if options.is_shared {
            let _ = folder_lock.lock_shared();
        }
        let shard_name = options.shard.map_or("all".into(), Shard::name);
        let journal = Self {
            folder: folder.into(),
            part: open_part(folder, &format!("{checksum}-{shard_name}.jsonl"))?,
            checksum,
            shard: options.shard,
            _folder_lock: folder_lock,
        };
        journal.check_controller_files(study, &journal.rows(study)?)?;
        Ok(journal)
    }

    /// Refuses rows for which the controller read a file that has changed since.
    pub(super) fn check_controller_files(
        &self,
        study: &Study,
        rows: &BTreeMap<usize, CaseResult>,
    ) -> Result<(), InputError> {
        let files = rows.values().flat_map(|row| &row.controller_files);
        for (name, &checksum) in BTreeSet::from_iter(files) {
            if study.base.controller_file_checksum(name) != Some(checksum) {
                let cause = format!(
                    "it has results of another study: the controller read {name}, which has \
                     changed; {START_AGAIN}"
                );
                return Err(InputError::new(self.folder.display(), cause));
            }
        }
        Ok(())
    }

    /// Returns the cases of this process's shard that no process has finished.
    pub fn pending(&self, study: &Study) -> Result<Vec<usize>, InputError> {
        let finished = self.rows(study)?;
        let mut pending = Vec::new();
        for (place, case) in (1..).zip(study.cases()) {
            let is_in_shard = self.shard.is_none_or(|shard| shard.contains(place));
            if is_in_shard && !finished.contains_key(&case) {
                pending.push(case);
            }
        }
        Ok(pending)
    }

    /// Appends a finished case, in one write.
    pub(super) fn add(&self, row: &CaseResult) -> Result<(), InputError> {
        let line = format!("{}\n", serde_json::json!(row));
        (&self.part).write_all(line.as_bytes()).map_err(|cause| {
            let cause = format!("cannot save a case: {cause}");
            InputError::new(self.folder.display(), cause)
        })
    }

    /// Reads the finished cases of every part, by their numbers.
    ///
    /// A line that was cut short, or is damaged, is a case that is still to run.
    pub(super) fn rows(&self, study: &Study) -> Result<BTreeMap<usize, CaseResult>, InputError> {
        let unreadable =
            |cause: io::Error| InputError::new(self.folder.join(PARTS_FOLDER).display(), cause);
        let mut rows = BTreeMap::new();
        for path in list_parts(&self.folder).map_err(unreadable)? {
            if part_checksum(&path) != Some(&self.checksum) {
                continue;
            }
            let bytes = fs::read(path).map_err(unreadable)?;
            for line in whole_lines(&bytes).split(|byte| *byte == b'\n') {
                if let Ok(row) = serde_json::from_slice::<CaseResult>(line)
                    && row.values.len() == study.spec.columns.len()
                {
                    rows.insert(row.case, row);
                }
            }
        }
        Ok(rows)
    }
}

/// Creates the folder and locks it. A file system that has no locks is no reason to refuse.
fn lock_folder(folder: &Path, is_shared: bool) -> Result<File, InputError> {
    let unusable = |cause| unusable_folder(folder, cause);
    fs::create_dir_all(folder).map_err(unusable)?;
    let lock = File::open(folder).map_err(unusable)?;
    let locked = if is_shared {
        lock.try_lock_shared()
    } else {
        lock.try_lock()
    };
    if let Err(TryLockError::WouldBlock) = locked {
        let cause = "another run is writing to this folder";
        return Err(InputError::new(folder.display(), cause));
    }
    Ok(lock)
}

/// Checks that the folder holds no results but those of the study with this `identity` and
/// `checksum`. With `replace`, it deletes the results of any sweep instead.
fn prepare_folder(
    folder: &Path,
    identity: &str,
    checksum: &str,
    replace: bool,
) -> Result<(), InputError> {
    let unusable = |cause| unusable_folder(folder, cause);
    let sweep = ResultKind::Sweep;
    if !sweep.is_in(folder) && sweep.another_is_in(folder) {
        let cause = "this folder holds a run or a fit; choose another";
        return Err(InputError::new(folder.display(), cause));
    }
    sweep.check_nothing_is_overwritten(folder, &RESULT_FILES)?;
    let is_of_another_study = match fs::read_to_string(folder.join(sweep.marker_file())) {
        Ok(stored) => stored != identity,
        Err(cause) if cause.kind() == ErrorKind::NotFound => false,
        Err(cause) => return Err(unusable(cause)),
    };
    fs::create_dir_all(folder.join(PARTS_FOLDER)).map_err(unusable)?;
    let parts = list_parts(folder).map_err(unusable)?;
    let is_foreign = |part: &PathBuf| part_checksum(part) != Some(checksum);
    if replace {
        let results = RESULT_FILES.iter().map(|name| folder.join(name));
        for path in results.filter(|path| path.exists()).chain(parts) {
            fs::remove_file(path).map_err(unusable)?;
        }
    } else if is_of_another_study || parts.iter().any(is_foreign) {
        let cause =
            format!("it has results of another study, scenario, model or version; {START_AGAIN}");
        return Err(InputError::new(folder.display(), cause));
    }
    Ok(())
}

/// Opens and locks a part for appending, and drops its last line if that was cut short.
fn open_part(folder: &Path, name: &str) -> Result<File, InputError> {
    let unusable = |cause| unusable_folder(folder, cause);
    let path = folder.join(PARTS_FOLDER).join(name);
    let opened = File::options().create(true).append(true).open(&path);
    let part = opened.map_err(unusable)?;
    if let Err(TryLockError::WouldBlock) = part.try_lock() {
        let cause = "another process is running these cases";
        return Err(InputError::new(folder.display(), cause));
    }
    let length = whole_lines(&fs::read(&path).map_err(unusable)?).len();
    part.set_len(length as u64).map_err(unusable)?;
    Ok(part)
}

/// Returns `bytes` up to and including the last newline.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    match bytes.iter().rposition(|byte| *byte == b'\n') {
        Some(last) => &bytes[..=last],
        None => &[],
    }
}

/// Lists the parts of any study in `folder`. Other files there are the user's.
fn list_parts(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    for entry in folder.join(PARTS_FOLDER).read_dir()? {
        let path = entry?.path();
        if part_checksum(&path).is_some() {
            parts.push(path);
        }
    }
    Ok(parts)
}

/// Returns the checksum that begins a part's name, or `None` if the file is not a part.
fn part_checksum(path: &Path) -> Option<&str> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".jsonl")?;
    let (checksum, _) = stem.split_once('-')?;
    (checksum.len() == 8 && u32::from_str_radix(checksum, 16).is_ok()).then_some(checksum)
}
