//! Reads ROS parameter files into layers that lie under a scenario's own values.

use crate::ReadFiles;
use lodestone_input::{InputError, InputFile, InputFileKind, KeyError, Layer, UnknownName};
use lodestone_model::Archive;
use std::path::{Path, PathBuf};

/// The nodes that take parameters, as an error lists them.
const NODES: [&str; 6] = [
    "dynamics",
    "emff",
    "contact",
    "formation",
    "**",
    "<ns>/mobility",
];

/// Reads the shipped parameter files and then `user_files`. Each overrides those before it.
pub fn layers(user_files: &[InputFile], archive: &mut Archive) -> Result<Vec<Layer>, InputError> {
    let mut layers = Vec::new();
    for name in InputFileKind::Params.shipped_names() {
        let file = InputFile::Shipped(InputFileKind::Params, format!("{name}.yaml").into());
        // An earlier release's file, from a bag, lacks the keys that have been added since.
        if archive.text(&file)? != file.read()? {
            collect_nodes(&Layer::read(&file)?, "", &mut layers)?;
        }
        collect_nodes(&archive.layer(&file)?, "", &mut layers)?;
    }
    for file in user_files {
        collect_nodes(&archive.layer(file)?, "", &mut layers)?;
    }
    Ok(layers)
}

/// Lists the parameter files at `path`: the file itself, or a folder's YAML files in order of name.
pub fn find(path: &Path) -> Result<Vec<InputFile>, InputError> {
    if !path.is_dir() {
        return Ok(vec![InputFile::Disk(path.into())]);
    }
    let entries = path
        .read_dir()
        .map_err(|cause| InputError::new(path.display(), cause))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut files: Vec<InputFile> = paths.into_iter().map(InputFile::Disk).collect();
    files.retain(InputFile::is_yaml);
    if files.is_empty() {
        let cause = "there is no YAML file in this folder";
        return Err(InputError::new(path.display(), cause));
    }
    Ok(files)
}

fn children(layer: &Layer) -> Vec<(&str, Layer)> {
    let Some(map) = layer.tree().as_object() else {
        return Vec::new();
    };
    map.keys()
        .filter_map(|key| Some((key.as_str(), layer.at(key)?)))
        .collect()
}

/// Collects the parameters of every node below `node`, whose name may span nested keys.
fn collect_nodes(layer: &Layer, node: &str, layers: &mut Vec<Layer>) -> Result<(), InputError> {
    if !layer.tree().is_object() {
        let cause = "expected a node's name, then ros__parameters, then its values";
        return Err(layer.locate(&KeyError::new("", cause)));
    }
    for (key, child) in children(layer) {
        if key == "ros__parameters" {
            let path =
                scenario_path(node).map_err(|cause| layer.locate(&KeyError::new("", cause)))?;
            collect_values(&child, &path, layers);
        } else {
            collect_nodes(&child, &format!("{node}/{key}"), layers)?;
        }
    }
    Ok(())
}

/// Makes a layer of each value, because ROS lets a dotted key stand for nested ones.
fn collect_values(layer: &Layer, path: &str, layers: &mut Vec<Layer>) {
    for (key, child) in children(layer) {
        // Every node runs on simulation time, whatever a shared file says.
        if key == "use_sim_time" {
            continue;
        }
        let path = format!("{path}.{key}");
        if child.tree().is_object() {
            collect_values(&child, &path, layers);
        } else {
            layers.push(child.nested_under(&path));
        }
    }
}

/// Returns the dotted path at which a node's parameters lie in a scenario.
fn scenario_path(node: &str) -> Result<String, UnknownName> {
    let parts: Vec<&str> = node.split('/').filter(|part| !part.is_empty()).collect();
    match parts[..] {
        ["dynamics"] => Ok(String::new()),
        [name @ ("emff" | "contact" | "formation")] => Ok(name.into()),
        ["**" | "mobility"] | ["**" | "*", "mobility"] => Ok("mobility".into()),
        [robot, "mobility"] => Ok(format!("robot_mobility.{robot}")),
        _ => Err(UnknownName::new(
            "node",
            node.trim_start_matches('/'),
            NODES,
        )),
    }
}
