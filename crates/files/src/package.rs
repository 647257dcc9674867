//! The files that a URDF names, found with or without ROS.

use lodestone_input::{addressed_file, text};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The file that `uri` means in `from_file`: `package://name/rest`, `file://path` or a plain path.
pub fn resolve(uri: &str, from_file: &Path) -> Result<PathBuf, String> {
    let folder = from_file.parent().unwrap_or(Path::new(""));
    let path = match uri.trim().split_once("://") {
        Some(("package", rest)) => {
            let (package, rest) = rest.split_once('/').unwrap_or((rest, ""));
            let root = find(package, from_file)
                .map_err(|cause| format!("cannot find '{uri}': {cause}"))?;
            root.join(rest.trim_start_matches('/'))
        }
        Some(("file", _)) => addressed_file(uri.trim(), folder).unwrap_or_default(),
        Some(_) => {
            return Err(format!(
                "cannot find '{uri}': only package://, file:// and plain paths are read"
            ));
        }
        None => folder.join(uri.trim()),
    };
    if path.is_file() {
        Ok(path)
    } else {
        Err(format!(
            "cannot find '{uri}': there is no file '{}'",
            path.display()
        ))
    }
}

/// The package's folder, as an absolute path. Sources near `from_file` win over an installed copy.
pub fn find(package: &str, from_file: &Path) -> Result<PathBuf, String> {
    find_with(package, from_file, |name| std::env::var_os(name))
}

fn find_with(
    package: &str,
    from_file: &Path,
    variable: impl Fn(&str) -> Option<OsString>,
) -> Result<PathBuf, String> {
    if matches!(package, "" | "." | "..") || package.contains('/') {
        return Err(format!("'{package}' is not a package name"));
    }
    // The folder is resolved but the file is not: a symlink install keeps its generated files beside the links.
    let file = std::path::absolute(from_file).unwrap_or_else(|_| from_file.into());
    let folder = file.parent().unwrap_or(&file);
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let listed = |name| -> Vec<PathBuf> {
        let list = variable(name).unwrap_or_default();
        std::env::split_paths(&list)
            .filter_map(|path| std::path::absolute(path).ok())
            .collect()
    };
    let declares = |folder: &Path| declared_name(folder).is_some_and(|name| name == package);
    let is_named = |folder: &Path| folder.ends_with(package) && folder.is_dir();
    // A repository or colcon prefix often has the name of the package inside it, so a manifest outranks a name.
    let child_of = |folder: &Path| {
        let named = folder.join(package);
        let installed = named.join("share").join(package);
        let mut candidates = [named.clone(), named.join(package), installed]
            .into_iter()
            .chain(children(folder));
        candidates
            .find(|child| declares(child))
            .or_else(|| named.is_dir().then_some(named))
    };

    let ancestor = folder.ancestors().find(|folder| declares(folder));
    let ancestor = ancestor.or_else(|| {
        folder
            .ancestors()
            .find(|f| is_named(f) && !declares(&f.join(package)))
    });
    ancestor
        .map(PathBuf::from)
        .or_else(|| folder.ancestors().find_map(child_of))
        .or_else(|| listed("AMENT_PREFIX_PATH").iter().map(|at| at.join("share").join(package)).find(|at| at.is_dir()))
        .or_else(|| {
            let roots = listed("ROS_PACKAGE_PATH");
            roots.into_iter().find_map(|root| if declares(&root) { Some(root) } else { child_of(&root) })
        })
        .ok_or_else(|| {
            let near = folder.display();
            format!("no package '{package}' in, above or beside '{near}', in AMENT_PREFIX_PATH or in ROS_PACKAGE_PATH")
        })
}

/// Sorted, so that the same one wins on every machine.
fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn declared_name(folder: &Path) -> Option<String> {
    let manifest = Some(folder.join("package.xml")).filter(|path| path.is_file())?;
    let manifest = text::read(&manifest).ok()?;
    let mut reader = quick_xml::Reader::from_str(&manifest);
    loop {
        match reader.read_event().ok()? {
            quick_xml::events::Event::Start(tag) if tag.name().as_ref() == b"name" => {
                return Some(reader.read_text(tag.name()).ok()?.trim().into());
            }
            quick_xml::events::Event::Eof => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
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
        let (_keep, root) = tree(&[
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
        let (_keep, root) = tree(&files.map(|name| (name, "")));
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
            assert_eq!(
                find_with(package, &root.join("ws/robot.urdf"), variable),
                Ok(root.join(folder))
            );
        }
    }

    #[test]
    fn every_kind_of_address_resolves_or_says_where_it_looked() {
        let (_keep, root) = tree(&[("rover/my meshes/a.stl", "")]);
        let (file, mesh) = (
            root.join("rover/rover.urdf"),
            root.join("rover/my meshes/a.stl"),
        );
        let absolute = mesh.to_str().unwrap();
        for uri in [
            "package://rover/my meshes/a.stl",
            "my meshes/a.stl",
            absolute,
            &format!("file://{absolute}"),
        ] {
            assert_eq!(resolve(uri, &file).as_ref(), Ok(&mesh));
        }
        for (uri, words) in [
            (
                "package://rover/b.stl",
                root.join("rover/b.stl").to_str().unwrap(),
            ),
            (
                "package://no_such_rover/a.stl",
                "no package 'no_such_rover'",
            ),
            ("package:///a.stl", "not a package name"),
            ("my meshes", "there is no file"),
            ("model://rover/a.stl", "only package://"),
        ] {
            let error = resolve(uri, &file).unwrap_err();
            assert!(error.contains(uri) && error.contains(words), "{error}");
        }
    }
}
