//! What a sweep has finished, kept so that it can be killed at any moment.
//!
//! `study.json` says whose results these are. Each process appends whole lines to a file of its own in `parts/`,
//! whose name begins with a checksum of that, since parts may be copied between folders.

use super::Study;
use super::case::Row;
use crate::folder::{Owner, unusable};
use lodestone_input::InputError;
use lodestone_report::{ReportError, save};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const PARTS: &str = "parts";
pub const RESULT_FILES: [&str; 3] = ["cases.csv", "cases.parquet", "report.html"];

/// The cases whose place in the study, counted from 1, leaves `number` when divided by `count`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').and_then(|(a, b)| {
            Some(Self {
                number: a.trim().parse().ok()?,
                count: b.trim().parse().ok()?,
            })
        });
        parts
            .filter(|own| own.number <= own.count && own.count > 0)
            .ok_or("expected i/n, with i from 1 to n, or from 0 to n − 1")
    }
}

pub struct Journal {
    pub folder: PathBuf,
    /// The checksum of its study.
    mark: String,
    part: File,
    shard: Option<Shard>,
    _lock: File,
}

impl Journal {
    /// Makes the folder, or goes on with it. With `shares`, other processes may add to it too.
    pub fn open(
        study: &Study,
        folder: &Path,
        shard: Option<Shard>,
        shares: bool,
        replaces: bool,
    ) -> Result<Self, ReportError> {
        let refuse = |cause: &str| Err(InputError::new(folder.display(), cause).into());
        let unusable = |cause| unusable(folder, cause);
        let lock = fs::create_dir_all(folder)
            .and_then(|()| File::open(folder))
            .map_err(unusable)?;
        // A file system that has no locks is no reason to refuse.
        if matches!(
            if shares && !replaces {
                lock.try_lock_shared()
            } else {
                lock.try_lock()
            },
            Err(TryLockError::WouldBlock)
        ) {
            return refuse("another run is writing to this folder");
        }
        let identity = format!("{:#}\n", study.identity);
        let mark = format!("{:08x}", crc32fast::hash(identity.as_bytes()));
        if !Owner::Sweep.has_results_in(folder) && Owner::Sweep.finds_another_in(folder) {
            return refuse("this folder holds a run or a fit; choose another");
        }
        Owner::Sweep.check_not_in_the_way(folder, &RESULT_FILES)?;
        let is_of_another = match fs::read_to_string(folder.join(Owner::Sweep.file())) {
            Ok(stored) => stored != identity,
            Err(cause) if cause.kind() == ErrorKind::NotFound => false,
            Err(cause) => return Err(unusable(cause).into()),
        };
        fs::create_dir_all(folder.join(PARTS)).map_err(unusable)?;
        let parts = parts(folder).map_err(unusable)?;
        if replaces {
            let results = RESULT_FILES
                .iter()
                .map(|name| folder.join(name))
                .filter(|own| own.exists());
            results
                .chain(parts.into_iter().map(|own| own.1))
                .try_for_each(fs::remove_file)
                .map_err(unusable)?;
        } else if is_of_another || parts.iter().any(|own| own.0 != mark) {
            return refuse(
                "it has results of another study, scenario, model or version; choose another folder, or start again with --force",
            );
        }
        save(&folder.join(Owner::Sweep.file()), |out| {
            Ok(out.write_all(identity.as_bytes())?)
        })?;
        if shares {
            let _ = lock.lock_shared();
        }
        let name = shard.map_or("all".into(), |own| {
            format!("{}-of-{}", own.number % own.count, own.count)
        });
        let path = folder.join(PARTS).join(format!("{mark}-{name}.jsonl"));
        let part = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(unusable)?;
        if matches!(part.try_lock(), Err(TryLockError::WouldBlock)) {
            return refuse("another process is running these cases");
        }
        let whole = fs::read(&path)
            .map_err(unusable)?
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |last| last + 1);
        part.set_len(whole as u64).map_err(unusable)?;
        let journal = Self {
            folder: folder.into(),
            mark,
            part,
            shard,
            _lock: lock,
        };
        journal.check_controller_files(study, &journal.rows(study)?)?;
        Ok(journal)
    }

    /// Refuses rows for which the controller read a file that has changed since.
    pub(super) fn check_controller_files(
        &self,
        study: &Study,
        rows: &BTreeMap<usize, Row>,
    ) -> Result<(), InputError> {
        let files: BTreeSet<(&String, &u32)> = rows
            .values()
            .flat_map(|row| &row.controller_files)
            .collect();
        match files
            .into_iter()
            .find(|(name, checksum)| study.subject.checksum_of_file(name) != Some(**checksum))
        {
            Some((name, _)) => Err(InputError::new(
                self.folder.display(),
                format!(
                    "it has results of another study: the controller read {name}, which has changed; \
                     choose another folder, or start again with --force"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Those of its shard that nobody has finished.
    pub fn pending(&self, study: &Study) -> Result<Vec<usize>, InputError> {
        let (rows, Shard { number, count }) = (
            self.rows(study)?,
            self.shard.unwrap_or(Shard {
                number: 0,
                count: 1,
            }),
        );
        let own = study.cases().enumerate().filter(|(place, case)| {
            (place + 1) % count == number % count && !rows.contains_key(case)
        });
        Ok(own.map(|own| own.1).collect())
    }

    pub(super) fn add(&self, row: &Row) -> Result<(), InputError> {
        let line = format!("{}\n", serde_json::json!(row));
        (&self.part).write_all(line.as_bytes()).map_err(|cause| {
            InputError::new(
                self.folder.display(),
                format!("cannot save a case: {cause}"),
            )
        })
    }

    /// From every part. A line that was cut short, or damaged, is a case that is still to run.
    pub(super) fn rows(&self, study: &Study) -> Result<BTreeMap<usize, Row>, InputError> {
        let mut rows = BTreeMap::new();
        let unreadable =
            |cause: io::Error| InputError::new(self.folder.join(PARTS).display(), cause);
        for (_, path) in parts(&self.folder)
            .map_err(unreadable)?
            .into_iter()
            .filter(|own| own.0 == self.mark)
        {
            let bytes = fs::read(path).map_err(unreadable)?;
            let whole = bytes
                .split_inclusive(|byte| *byte == b'\n')
                .filter(|line| line.ends_with(b"\n"));
            let read = whole.filter_map(|line| serde_json::from_slice::<Row>(line).ok());
            rows.extend(
                read.filter(|row| row.values.len() == study.spec.columns.len())
                    .map(|row| (row.case, row)),
            );
        }
        Ok(rows)
    }
}

/// Those of any study, each with its checksum. Other files are the user's.
fn parts(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let paths = folder
        .join(PARTS)
        .read_dir()?
        .map(|entry| entry.map(|own| own.path()));
    let marked = |path: PathBuf| {
        let mark = path
            .file_name()?
            .to_str()?
            .strip_suffix(".jsonl")?
            .split_once('-')?
            .0
            .to_owned();
        (mark.len() == 8 && u32::from_str_radix(&mark, 16).is_ok()).then_some((mark, path))
    };
    Ok(paths
        .collect::<io::Result<Vec<_>>>()?
        .into_iter()
        .filter_map(marked)
        .collect())
}
