//! Finds the files and ROS packages that a URDF names, with or without a ROS installation.

use lodestone_input::{path_from_file_url, text};
use quick_xml::events::Event;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The variables of ROS 1 and of Gazebo that list folders of packages or models.
const SEARCH_PATHS: [&str; 4] = [
    "ROS_PACKAGE_PATH",
    "GZ_SIM_RESOURCE_PATH",
    "IGN_GAZEBO_RESOURCE_PATH",
    "GAZEBO_MODEL_PATH",
];

/// Why a package was not found.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PackageError {
    /// The text is not a valid package name.
    #[error("'{0}' is not a package name")]
    InvalidName(String),
    /// The package is neither near the file nor on ROS's search paths.
    #[error(
        "no package '{package}' in, above or beside '{near}', \
         in AMENT_PREFIX_PATH, in ROS_PACKAGE_PATH or in GZ_SIM_RESOURCE_PATH"
    )]
    NotFound { package: String, near: PathBuf },
}

/// Why a URI leads to no file.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UriError {
    /// The URI names a package that cannot be found.
    #[error("cannot find '{0}': {1}")]
    Package(String, PackageError),
    /// The URI's scheme is none of `package://`, `model://` and `file://`.
    #[error("cannot find '{0}': only package://, model://, file:// and plain paths are read")]
    Scheme(String),
    /// The URI resolves to a path at which there is no file.
    #[error("cannot find '{0}': there is no file '{1}'")]
    NoFile(String, PathBuf),
}

/// Returns the file that `uri` means in `from_file`: `package://name/rest`, Gazebo's
/// `model://name/rest`, `file://path` or a path.
pub fn resolve(uri: &str, from_file: &Path) -> Result<PathBuf, UriError> {
    let folder = from_file.parent().unwrap_or(Path::new(""));
    let path = match uri.trim().split_once("://") {
        Some(("package" | "model", rest)) => {
            let rest = rest.trim_start_matches('/');
            let (package, rest) = rest.split_once('/').unwrap_or((rest, ""));
            let root =
                find(package, from_file).map_err(|cause| UriError::Package(uri.into(), cause))?;
            root.join(rest.trim_start_matches('/'))
        }
        Some(("file", _)) => path_from_file_url(uri.trim(), folder).unwrap_or_default(),
        Some(_) => return Err(UriError::Scheme(uri.into())),
        None => folder.join(uri.trim()),
    };
    if !path.is_file() {
        return Err(UriError::NoFile(uri.into(), path));
    }
    Ok(path)
}

/// Returns the absolute path of a package's folder. Sources near `from_file` win over an installed
/// copy.
pub fn find(package: &str, from_file: &Path) -> Result<PathBuf, PackageError> {
    find_with(package, from_file, |name| std::env::var_os(name))
}

/// Does the work of [`find`], and reads environment variables through `variable`.
fn find_with(
    package: &str,
    from_file: &Path,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Result<PathBuf, PackageError> {
    if matches!(package, "" | "." | "..") || package.contains('/') {
        return Err(PackageError::InvalidName(package.into()));
    }
    // Links are followed for the folder but not for the file, because a symlink install keeps its
    // generated files beside the links.
    let file = std::path::absolute(from_file).unwrap_or_else(|_| from_file.into());
    let folder = file.parent().unwrap_or(&file);
    let near = folder.canonicalize().unwrap_or_else(|_| folder.into());
    if let Some(found) = find_near(package, &near) {
        return Ok(found);
    }
    let folders_in = |name| -> Vec<PathBuf> {
        let list = variable(name).unwrap_or_default();
        std::env::split_paths(&list)
            .flat_map(std::path::absolute)
            .collect()
    };
    for prefix in folders_in("AMENT_PREFIX_PATH") {
        let installed = prefix.join("share").join(package);
        if installed.is_dir() {
            return Ok(installed);
        }
    }
    for root in SEARCH_PATHS.into_iter().flat_map(folders_in) {
        if declares(&root, package) {
            return Ok(root);
        }
        if let Some(found) = find_inside(package, &root) {
            return Ok(found);
        }
    }
    let package = package.into();
    Err(PackageError::NotFound { package, near })
}

/// Looks for the package among the ancestors of `folder`, and then among their children.
fn find_near(package: &str, folder: &Path) -> Option<PathBuf> {
    let has_its_name = |above: &&Path| {
        above.ends_with(package) && above.is_dir() && !declares(&above.join(package), package)
    };
    let by_manifest = folder.ancestors().find(|above| declares(above, package));
    match by_manifest.or_else(|| folder.ancestors().find(has_its_name)) {
        Some(ancestor) => Some(ancestor.into()),
        None => folder
            .ancestors()
            .find_map(|above| find_inside(package, above)),
    }
}

/// Looks for the package among the children of `folder`.
///
/// A repository or a colcon prefix often has the name of the package inside it, so a manifest
/// outranks a folder's name.
fn find_inside(package: &str, folder: &Path) -> Option<PathBuf> {
    let named = folder.join(package);
    let installed = named.join("share").join(package);
    let mut candidates = vec![named.clone(), named.join(package), installed];
    candidates.extend(sorted_children(folder));
    let by_manifest = candidates
        .into_iter()
        .find(|child| declares(child, package));
    by_manifest.or_else(|| named.is_dir().then_some(named))
}

/// The order is fixed so that the same child wins on every machine.
fn sorted_children(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn declares(folder: &Path, package: &str) -> bool {
    let manifest = folder.join("package.xml");
    manifest.is_file() && declared_name(&manifest).is_some_and(|name| name == package)
}

fn declared_name(manifest: &Path) -> Option<String> {
    let xml = text::read(manifest).ok()?;
    let mut reader = quick_xml::Reader::from_str(&xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if tag.name().as_ref() == b"name" => {
                return Some(reader.read_text(tag.name()).ok()?.trim().into());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), text).unwrap();
        }
        (folder, root)
    }

    #[test]
    fn packages_are_found_above_and_beside_the_file() {
        let (_folder, root) = folder_with(&[
            (
                "src/rover-main/package.xml",
                "\u{feff}<package><!-- <name>old</name> -->\r\n<name> rover </name></package>",
            ),
            ("src/rover-main/urdf/rover.urdf", ""),
            (
                "src/wheels-1.0/package.xml",
                "<package><name>wheels</name></package>",
            ),
            (
                "src/lidar/lidar/package.xml",
                "<package><name>lidar</name></package>",
            ),
            ("src/bare/mesh.stl", ""),
            (
                "arm/share/arm/package.xml",
                "<package><name>arm</name></package>",
            ),
        ]);
        let file = root.join("src/rover-main/urdf/rover.urdf");
        for (package, folder) in [
            ("rover", "src/rover-main"),
            ("rover-main", "src/rover-main"),
            ("wheels", "src/wheels-1.0"),
            ("lidar", "src/lidar/lidar"),
            ("bare", "src/bare"),
            ("arm", "arm/share/arm"),
        ] {
            assert_eq!(find_with(package, &file, |_| None), Ok(root.join(folder)));
        }
    }

    #[test]
    fn sources_win_over_ament_and_ament_over_the_ros_package_path() {
        let files = [
            "ws/near/a",
            "opt/share/near/a",
            "opt/share/both/a",
            "ros/one/both/a",
            "ros/one/last/a",
        ];
        let (_folder, root) = folder_with(&files.map(|name| (name, "")));
        let variable = |name: &str| {
            let entry = root.join(if name == "AMENT_PREFIX_PATH" {
                "opt"
            } else {
                "ros/one"
            });
            std::env::join_paths([root.join("gone"), entry]).ok()
        };
        for (package, folder) in [
            ("near", "ws/near"),
            ("both", "opt/share/both"),
            ("last", "ros/one/last"),
        ] {
            let found = find_with(package, &root.join("ws/robot.urdf"), variable);
            assert_eq!(found, Ok(root.join(folder)));
        }
    }

    #[test]
    fn every_kind_of_address_resolves_or_says_where_it_looked() {
        let (_folder, root) = folder_with(&[("rover/my meshes/a.stl", "")]);
        let file = root.join("rover/rover.urdf");
        let mesh = root.join("rover/my meshes/a.stl");
        let absolute = mesh.to_str().unwrap();
        for uri in [
            "package://rover/my meshes/a.stl",
            "package:///rover/my meshes/a.stl",
            "model://rover/my meshes/a.stl",
            "my meshes/a.stl",
            absolute,
            &format!("file://{absolute}"),
        ] {
            assert_eq!(resolve(uri, &file).as_ref(), Ok(&mesh));
        }
        let missing = root.join("rover/b.stl");
        for (uri, words) in [
            ("package://rover/b.stl", missing.to_str().unwrap()),
            (
                "package://no_such_rover/a.stl",
                "no package 'no_such_rover'",
            ),
            ("package://../a.stl", "not a package name"),
            ("my meshes", "there is no file"),
            ("https://rover/a.stl", "only package://"),
        ] {
            let error = resolve(uri, &file).unwrap_err().to_string();
            assert!(error.contains(uri) && error.contains(words), "{error}");
        }
    }
}
