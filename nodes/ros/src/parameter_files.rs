//! Finds the values that `--params-file` has for a node. r2r knows only `/**` and the node's name,
//! whereas ROS allows wildcards anywhere.

use serde_json::Value;

/// The `ros__parameters` of a file for the nodes whose names match a pattern.
struct FileSection {
    pattern: String,
    values: Value,
}

/// Returns a node's values in the order in which they apply, or none if r2r has read them all.
pub fn sections_for(full_name: &str) -> Vec<Value> {
    let words = Vec::from_iter(std::env::args());
    let mut sections = Vec::new();
    for pair in words.windows(2).filter(|pair| pair[0] == "--params-file") {
        // ROS has read it already, and takes a few things that YAML does not.
        if let Ok(tree) = lodestone_input::read_yaml(pair[1].as_ref()) {
            collect("", &tree, &mut sections);
        }
    }
    let name = parts(full_name);
    let is_bare_name = |pattern: &str| name.last() == Some(&pattern);
    sections.retain(|FileSection { pattern, .. }| {
        matches(&parts(pattern), &name) || is_bare_name(pattern)
    });
    if sections.iter().all(|FileSection { pattern, .. }| {
        ["/**", "**", full_name].contains(&pattern.as_str()) || is_bare_name(pattern)
    }) {
        return Vec::new();
    }
    sections.into_iter().map(|section| section.values).collect()
}

/// Returns whether `-p` gives a parameter, which overrides any file.
pub fn is_on_command_line(name: &str) -> bool {
    std::env::args().any(|word| {
        word.split_once(":=")
            .is_some_and(|(key, _)| key.rsplit(':').next() == Some(name))
    })
}

/// A node's name may be one key, or be spread over nested ones.
fn collect(pattern: &str, tree: &Value, sections: &mut Vec<FileSection>) {
    let Value::Object(entries) = tree else { return };
    for (key, child) in entries {
        if key == "ros__parameters" {
            sections.push(FileSection {
                pattern: pattern.into(),
                values: child.clone(),
            });
        } else if pattern.is_empty() {
            collect(key, child, sections);
        } else {
            collect(&format!("{pattern}/{key}"), child, sections);
        }
    }
}

fn parts(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !part.is_empty()).collect()
}

fn matches(pattern: &[&str], name: &[&str]) -> bool {
    match (pattern, name) {
        (["**", rest @ ..], _) => (0..=name.len()).any(|skipped| matches(rest, &name[skipped..])),
        ([wanted, rest @ ..], [part, others @ ..]) => {
            ["*", part].contains(wanted) && matches(rest, others)
        }
        _ => pattern.is_empty() && name.is_empty(),
    }
}
