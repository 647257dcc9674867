//! Reads files up to a size limit, and decodes text as editors and spreadsheets save it.

use crate::InputError;
use encoding_rs::UTF_8;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_FILE_BYTES: u64 = 4 << 20;

/// Reads a text file in UTF-8, or in the encoding that its byte-order mark names.
///
/// A stray byte becomes U+FFFD, which no number or key can hold.
pub fn read(path: &Path) -> Result<String, InputError> {
    let bytes = read_file_limited(path, MAX_FILE_BYTES)
        .map_err(|cause| InputError::new(path.display(), cause))?;
    Ok(UTF_8.decode(&bytes).0.into_owned())
}

/// Reads a file of at most `max_bytes`. One that is known to be larger is refused unread.
pub fn read_file_limited(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    check_size(path.metadata()?.len(), max_bytes)?;
    read_limited(File::open(path)?, max_bytes)
}

/// Reads a stream to its end, and fails as soon as it exceeds `max_bytes`.
pub fn read_limited(input: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(max_bytes + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, max_bytes)?;
    Ok(bytes)
}

/// Applies the size limit of text files to text that arrived in another way.
pub fn check_text_size(text: &str) -> io::Result<()> {
    check_size(text.len() as u64, MAX_FILE_BYTES)
}

fn check_size(bytes: u64, max_bytes: u64) -> io::Result<()> {
    if bytes > max_bytes {
        let cause = format!("larger than the limit of {} MiB", max_bytes >> 20);
        return Err(io::Error::other(cause));
    }
    Ok(())
}
