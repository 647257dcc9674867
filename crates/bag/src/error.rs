//! The ways in which reading or writing a bag can fail.

use crate::{MAX_RECORD_BYTES, metadata::FILE_NAME};
use std::io;
use std::path::{Path, PathBuf};

/// A failure to read or write a bag.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct BagError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with that file or folder.
    pub cause: BagErrorCause,
}

impl BagError {
    pub(crate) fn new(path: &Path, cause: impl Into<BagErrorCause>) -> Self {
        Self {
            path: path.into(),
            cause: cause.into(),
        }
    }
}

/// What is wrong with a bag's file or folder.
#[derive(Debug, thiserror::Error)]
pub enum BagErrorCause {
    /// The operating system refused to read or write.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The path names a pipe, a socket or a device.
    #[error("a bag is a file or a folder, and not a pipe or a device")]
    NotAFile,
    /// SQLite cannot read the file as rosbag2's database.
    #[error("this SQLite file is damaged, or is no bag: {0}")]
    Sqlite(#[from] rusqlite::Error),
    /// A ROS 1 bag breaks its format. The variant holds the parser's message.
    #[error("this ROS 1 bag is damaged: {0}")]
    Ros1(String),
    /// A ROS 1 bag lacks the index that its recorder writes last.
    #[error("this ROS 1 bag was cut short or is damaged; `rosbag reindex` can save its sound part")]
    Ros1Unindexed,
    /// The parts of an SQLite or a ROS 1 file do not agree with each other.
    #[error("the bag is damaged: {0}")]
    Unsound(Damage),
    /// The folder holds no file of a bag.
    #[error("there is no .mcap, .db3 or .bag file in this folder")]
    NoBagFile,
    /// Every part that the metadata lists is missing. The variant holds their names.
    #[error("none of the files that {FILE_NAME} lists is there ({}); name one file to read it alone", .0.join(", "))]
    AllPartsMissing(Vec<String>),
    /// The folder has no metadata, and holds this many MCAP files that are not numbered as parts.
    #[error("these {0} files are not the parts of one bag; name one of them")]
    UnrelatedFiles(usize),
    /// The file does not begin with MCAP's magic bytes.
    #[error("this is not an MCAP file, an SQLite bag or a ROS 1 bag")]
    NotMcap,
    /// The file ends before a place that was there when it was opened.
    #[error("the file ends early")]
    CutShort,
    /// The file's contents break the MCAP format or fail a checksum.
    #[error("the bag is damaged at byte {offset}{}: {damage}", after_message(*last_time_ns))]
    Damaged {
        /// The offset in the file of the top-level record that is damaged.
        offset: u64,
        /// The time of the last sound message, if any was read.
        last_time_ns: Option<u64>,
        /// What is wrong with the record.
        damage: Damage,
    },
    /// The bag that is being written has used all of MCAP's channel numbers.
    #[error("a bag can have at most {} topics", u16::MAX)]
    TooManyTopics,
}

fn after_message(time_ns: Option<u64>) -> String {
    match time_ns {
        Some(time_ns) => format!(", after the message at {} s", time_ns as f64 / 1e9),
        None => String::new(),
    }
}

/// What is wrong with a damaged record.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    /// MCAP defines no record with this opcode.
    #[error("there is no kind of record numbered {0}")]
    UnknownOpcode(u8),
    /// A record states a size above the limit.
    #[error("a record is longer than the limit of {} GiB", MAX_RECORD_BYTES >> 30)]
    TooLong,
    /// A record of a closed file states more bytes than the file has left.
    #[error("a record runs past the end of the file")]
    PastEndOfFile,
    /// A record states more bytes than its chunk has left.
    #[error("a record runs past the end of its chunk")]
    PastEndOfChunk,
    /// The fields of a record that describes the bag cannot be parsed.
    #[error("a record about the topics or the bag makes no sense")]
    BadRecord,
    /// The fields of a chunk cannot be parsed.
    #[error("a chunk's header makes no sense")]
    BadChunkHeader,
    /// The length of a chunk's record disagrees with the chunk's header.
    #[error("a chunk has the wrong length")]
    ChunkLength,
    /// A chunk names a compression other than zstd and LZ4.
    #[error("a chunk has the unknown compression {0:?}")]
    UnknownCompression(String),
    /// A chunk cannot be decompressed to the size that its header states.
    #[error("a chunk does not unpack to its stated size")]
    ChunkSize,
    /// The records of a chunk do not have the checksum that its header states.
    #[error("a chunk fails its CRC check")]
    ChunkCrc,
    /// A sound chunk has the opcode of another record.
    #[error("a chunk is marked as another kind of record")]
    ChunkOpcode,
    /// The offsets in the chunk index are not the boundaries of records.
    #[error("a chunk is not where the index has it")]
    ChunkOffset,
    /// The length of a message index disagrees with its entries.
    #[error("a message index has the wrong length")]
    MessageIndexLength,
    /// A message comes after the end of the data section.
    #[error("a message lies in the index")]
    MessageAfterData,
    /// A message's record is too short to hold its channel and times.
    #[error("a message is shorter than its header")]
    ShortMessage,
    /// A message names a channel that the file has not defined.
    #[error("a message belongs to no topic")]
    UnknownChannel,
    /// A message is earlier than one that was already given out.
    #[error("a message is earlier than the file's index or header says that it can be")]
    OutOfOrder,
    /// A message that was compressed by itself cannot be decompressed.
    #[error("a compressed message does not unpack")]
    BadCompressedMessage,
}

/// Why the next record of a file cannot be read. The reader adds the file and the place.
#[derive(Debug)]
pub(crate) enum ReadError {
    /// The file ends early, as it does while it is being written or if its writer was killed.
    CutShort,
    NotMcap,
    Damaged(Damage),
    Io(io::Error),
    /// A file that is not MCAP cannot be read.
    Foreign(Box<BagErrorCause>),
}

impl From<Damage> for ReadError {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::UnexpectedEof {
            Self::CutShort
        } else {
            Self::Io(cause)
        }
    }
}
