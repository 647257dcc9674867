//! Paths as `file://` URLs, which is how ROS's viewers and services name files.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

/// The characters that a reader of URLs would refuse, or take for something else.
const SPECIAL: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');

/// Returns the `file://` URL of an absolute path.
pub fn file_url(path: &str) -> String {
    format!("file://{}", utf8_percent_encode(path, SPECIAL))
}

/// Returns the path that a `file://` URL names, relative to `folder`, or `None` for other text.
///
/// Many writers encode nothing, so a file whose name is exactly as written is preferred.
pub fn path_from_file_url(url: &str, folder: &Path) -> Option<PathBuf> {
    let path = url.strip_prefix("file://")?;
    let path = path
        .strip_prefix("localhost")
        .filter(|rest| rest.starts_with('/'))
        .unwrap_or(path);
    let as_written = folder.join(path);
    if as_written.exists() {
        return Some(as_written);
    }
    Some(folder.join(&*percent_decode_str(path).decode_utf8_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_leads_back_to_its_path() {
        assert_eq!(
            file_url("/my meshes/a+b_#1?%20.stl"),
            "file:///my%20meshes/a+b_%231%3F%2520.stl"
        );
        for path in ["/mèches/a+b_1.stl", "/my meshes/#1?%20\t.stl"] {
            assert_eq!(
                path_from_file_url(&file_url(path), Path::new("")),
                Some(path.into())
            );
        }
        assert_eq!(
            path_from_file_url("file://localhost/a.stl", Path::new("")),
            Some("/a.stl".into())
        );
    }
}
