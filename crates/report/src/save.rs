//! Writes a result to a file, whole or not at all.

use crate::ReportError;
use lodestone_input::InputError;
use lodestone_record::check_not_a_source;
use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// How the files of a bag begin: MCAP, zstd, SQLite and ROS 1.
const RECORDING_MAGICS: [&[u8]; 4] = [b"\x89MCAP", b"\x28\xb5\x2f\xfd", b"SQLite f", b"#ROSBAG"];
/// How the names of a recording's files end.
const RECORDING_ENDINGS: [&str; 6] = [
    ".mcap",
    ".zstd",
    ".db3",
    ".bag",
    "metadata.yaml",
    "summary.json",
];

/// Saves what `write` writes as the file at `path`.
///
/// An existing file is replaced only once `write` has succeeded, and never if it is a recording or
/// an input. The new file takes the old one's name, so a hard link to the old one keeps what it
/// held.
pub fn save(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), ReportError>,
) -> Result<(), ReportError> {
    let refuse = |cause: &str| ReportError::from(InputError::new(path.display(), cause));
    let unwritable = |cause: std::io::Error| refuse(&format!("cannot write here: {cause}"));
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        Ok(out.flush()?)
    };
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let name = target.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    if RECORDING_ENDINGS.iter().any(|end| name.ends_with(end)) {
        return Err(refuse("that is the name of a recording; choose another"));
    } else if is_recording(path) {
        return Err(refuse("that is a recording; choose another name"));
    } else if path.exists() && !path.is_file() {
        // A pipe or a device cannot be replaced, and a folder is refused.
        return fill(&File::create(path).map_err(unwritable)?);
    }
    check_not_a_source(path)?;
    let folder = match target.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    fs::create_dir_all(folder).map_err(unwritable)?;
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    let draft = builder.tempfile_in(folder).map_err(unwritable)?;
    fill(draft.as_file())?;
    draft
        .persist(&target)
        .map_err(|failure| unwritable(failure.error))?;
    Ok(())
}

/// Returns the extension of a file's name in lower case, or an empty string if it has none.
pub fn lowercase_extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

fn is_recording(path: &Path) -> bool {
    let mut start = [0; 8];
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && RECORDING_MAGICS
            .iter()
            .any(|magic| start.starts_with(magic))
}
