//! Text as editors and spreadsheets save it.

use crate::InputError;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_FILE_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<String, InputError> {
    let bytes = read_file_limited(path, MAX_FILE_BYTES).map_err(|cause| InputError::new(path.display(), cause))?;
    Ok(decode_text(&bytes))
}

/// A file whose size is known to be beyond the limit is refused unread.
pub fn read_file_limited(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    check_size(path.metadata()?.len(), max_bytes)?;
    read_limited(File::open(path)?, max_bytes)
}

pub fn read_limited(input: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    check_size(input.take(max_bytes + 1).read_to_end(&mut bytes)? as u64, max_bytes)?;
    Ok(bytes)
}

pub fn check_text_size(text: &str) -> io::Result<()> {
    check_size(text.len() as u64, MAX_FILE_BYTES)
}

fn check_size(bytes: u64, max_bytes: u64) -> io::Result<()> {
    if bytes > max_bytes {
        return Err(io::Error::other(format!("larger than the limit of {} MiB", max_bytes >> 20)));
    }
    Ok(())
}

/// Reads UTF-8, UTF-16 with a byte-order mark, or else Latin-1, and gives plain spaces and line ends.
pub fn decode_text(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Into::into),
    };
    let is_space = |letter: char| ('\u{80}'..='\u{a0}').contains(&letter);
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace(is_space, " ")
}
