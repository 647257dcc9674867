//! Writes a result to a file, whole or not at all.

use crate::ReportError;
use lodestone_input::InputError;
use lodestone_record::check_not_a_source;
use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// How the files of a bag begin: MCAP, zstd and SQLite.
const RECORDING_MAGICS: [&[u8]; 3] = [b"\x89MCAP", b"\x28\xb5\x2f\xfd", b"SQLite f"];

/// A file that is there already is replaced only once `write` has succeeded, and never if it is a recording or an input.
///
/// The new file takes the old one's name, so a hard link to the old one keeps what it held.
pub fn save(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), ReportError>,
) -> Result<(), ReportError> {
    let unusable = |cause: std::io::Error| {
        InputError::new(path.display(), format!("cannot write here: {cause}"))
    };
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| Ok(out.flush()?))
    };
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let name = target
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    if [".mcap", ".zstd", ".db3", "metadata.yaml", "summary.json"]
        .iter()
        .any(|ending| name.ends_with(ending))
    {
        return Err(InputError::new(
            path.display(),
            "that is the name of a recording; choose another",
        )
        .into());
    } else if is_recording(path) {
        return Err(
            InputError::new(path.display(), "that is a recording; choose another name").into(),
        );
    } else if path.exists() && !path.is_file() {
        // A pipe or a device cannot be replaced, and a folder is refused.
        return fill(&File::create(path).map_err(unusable)?);
    }
    check_not_a_source(path)?;
    let folder = target
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new();
    let draft = fs::create_dir_all(folder).and_then(|()| {
        draft
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
    });
    let draft = draft.map_err(unusable)?;
    fill(draft.as_file())?;
    draft
        .persist(&target)
        .map_err(|failure| unusable(failure.error))?;
    Ok(())
}

fn is_recording(path: &Path) -> bool {
    let mut start = [0; 8];
    let is_read = path.is_file()
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok();
    is_read
        && RECORDING_MAGICS
            .iter()
            .any(|magic| start.starts_with(magic))
}
