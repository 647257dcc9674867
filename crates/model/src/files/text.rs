//! Text as editors and spreadsheets save it.

use crate::InputError;
use std::io::Read;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|cause| InputError::new(path.display(), cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(InputError::new(path.display(), format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(decode_text(&bytes))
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
