//! ROS parameter files, as layers under a scenario.

use crate::ReadFiles;
use lodestone_input::{Fault, InputError, Kind, Layer, Source, unknown};
use lodestone_model::Archive;
use std::path::{Path, PathBuf};

/// The shipped files and then `own`, each of which overrides those before it.
pub fn layers(own: &[Source], archive: &mut Archive) -> Result<Vec<Layer>, InputError> {
    let mut layers = Vec::new();
    for name in Kind::Params.shipped_names() {
        let file = Source::Shipped(Kind::Params, format!("{name}.yaml").into());
        // An earlier release's file, from a bag, lacks the keys that have been added since.
        if archive.text(&file)? != file.read()? {
            collect_nodes(&Layer::read(&file)?, "", &mut layers)?;
        }
        collect_nodes(&archive.layer(&file)?, "", &mut layers)?;
    }
    own.iter()
        .try_for_each(|file| collect_nodes(&archive.layer(file)?, "", &mut layers))?;
    Ok(layers)
}

/// `path` is a file, or a folder whose YAML files are taken in order of name.
pub fn find(path: &Path) -> Result<Vec<Source>, InputError> {
    if !path.is_dir() {
        return Ok(vec![Source::Disk(path.into())]);
    }
    let entries = path
        .read_dir()
        .map_err(|cause| InputError::new(path.display(), cause))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let files: Vec<Source> = paths
        .into_iter()
        .map(Source::Disk)
        .filter(Source::is_yaml)
        .collect();
    if files.is_empty() {
        Err(InputError::new(
            path.display(),
            "there is no YAML file in this folder",
        ))
    } else {
        Ok(files)
    }
}

fn children(layer: &Layer) -> impl Iterator<Item = (&str, Layer)> {
    let keys = layer
        .tree()
        .as_object()
        .into_iter()
        .flat_map(|map| map.keys());
    keys.filter_map(|key| Some((key.as_str(), layer.at(key)?)))
}

/// A node's name may be one key, or be spread over nested ones.
fn collect_nodes(layer: &Layer, node: &str, layers: &mut Vec<Layer>) -> Result<(), InputError> {
    if !layer.tree().is_object() {
        return Err(layer.blame(&Fault::new(
            "",
            "expected a node's name, then ros__parameters, then its values",
        )));
    }
    for (key, child) in children(layer) {
        if key == "ros__parameters" {
            let path = scenario_path(node).map_err(|cause| layer.blame(&Fault::new("", cause)))?;
            collect_values(&child, &path, layers);
        } else {
            collect_nodes(&child, &format!("{node}/{key}"), layers)?;
        }
    }
    Ok(())
}

/// A layer per value, because ROS lets a dotted key stand for nested ones.
fn collect_values(layer: &Layer, path: &str, layers: &mut Vec<Layer>) {
    // Every node runs on simulation time, whatever a shared file says.
    for (key, child) in children(layer).filter(|(key, _)| *key != "use_sim_time") {
        let path = format!("{path}.{key}");
        if child.tree().is_object() {
            collect_values(&child, &path, layers)
        } else {
            layers.push(child.under(&path))
        }
    }
}

/// Where a node's parameters lie in a scenario.
fn scenario_path(node: &str) -> Result<String, String> {
    match node
        .split('/')
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()[..]
    {
        ["dynamics"] => Ok(String::new()),
        [name @ ("emff" | "contact" | "formation")] => Ok(name.into()),
        ["**" | "mobility"] | ["**" | "*", "mobility"] => Ok("mobility".into()),
        [robot, "mobility"] => Ok(format!("robot_mobility.{robot}")),
        _ => Err(unknown(
            "node",
            node.trim_start_matches('/'),
            [
                "dynamics",
                "emff",
                "contact",
                "formation",
                "**",
                "<ns>/mobility",
            ],
        )),
    }
}
