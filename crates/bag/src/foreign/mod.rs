//! The files of bags that are not stored as MCAP: rosbag2's SQLite, and ROS 1's own format.
//!
//! Each is cut into segments that can be read by themselves, as the chunks of an MCAP file can. Their
//! messages come out as CDR, so no tool need know the difference.

mod ros1;
mod sqlite;

use crate::BagErrorCause;
use crate::catalog::{Catalog, MessageRecord};
use crate::files::{is_compressed, is_sqlite};
use crate::index::FileSegment;
use ros1::Ros1File;
use sqlite::SqliteFile;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// An open file that is not MCAP.
pub enum ForeignFile {
    Sqlite(SqliteFile),
    Ros1(Ros1File),
}

impl ForeignFile {
    /// Opens a file, and adds its topics to `catalog`. Returns `None` for one of neither kind.
    pub fn open(path: &Path, catalog: &mut Catalog) -> Result<Option<Self>, BagErrorCause> {
        let mut start = Vec::new();
        File::open(path)?.take(16).read_to_end(&mut start)?;
        if start.starts_with(b"#ROSBAG V") {
            Ok(Some(Self::Ros1(Ros1File::open(path, catalog)?)))
        } else if start == b"SQLite format 3\0" || is_sqlite(path) && is_compressed(path) {
            Ok(Some(Self::Sqlite(SqliteFile::open(path, catalog)?)))
        } else {
            Ok(None)
        }
    }

    /// Returns the file's segments, which are marked with its index `file`.
    pub fn segments(&self, file: usize) -> Result<Vec<FileSegment>, BagErrorCause> {
        match self {
            Self::Sqlite(database) => Ok(database.segments(file)?),
            Self::Ros1(bag) => bag.segments(file),
        }
    }

    /// Calls `visit` with each message of a segment, in the order in which they were written.
    pub fn read(
        &self,
        segment: &FileSegment,
        visit: impl FnMut(MessageRecord),
    ) -> Result<(), BagErrorCause> {
        match self {
            Self::Sqlite(database) => database.read(segment, visit),
            Self::Ros1(bag) => bag.read(segment, visit),
        }
    }
}
