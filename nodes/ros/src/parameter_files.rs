//! The values that `--params-file` has for a node. r2r knows only `/**` and the node's own name, and ROS has wildcards anywhere.

use serde_json::Value;

/// In the order in which they apply. There are none unless r2r would have missed one.
pub fn sections_for(full_name: &str) -> Vec<Value> {
    let (words, mut sections) = (Vec::from_iter(std::env::args()), Vec::new());
    for pair in words.windows(2).filter(|pair| pair[0] == "--params-file") {
        // ROS has read it already, and takes a few things that YAML does not.
        if let Ok(tree) = lodestone_input::read_yaml(pair[1].as_ref()) {
            collect("", &tree, &mut sections);
        }
    }
    let own = parts(full_name);
    sections.retain(|(pattern, _)| {
        matches(&parts(pattern), &own) || own.last() == Some(&pattern.as_str())
    });
    let is_known =
        |pattern: &str| ["/**", "**", full_name].contains(&pattern) || own.last() == Some(&pattern);
    let has_missed = sections.iter().any(|own| !is_known(&own.0));
    sections
        .into_iter()
        .filter(|_| has_missed)
        .map(|own| own.1)
        .collect()
}

/// Whether `-p` gives it, which overrides any file.
pub fn is_on_command_line(name: &str) -> bool {
    std::env::args().any(|word| {
        word.split_once(":=")
            .is_some_and(|own| own.0.rsplit(':').next() == Some(name))
    })
}

/// A node's name may be one key, or be spread over nested ones.
fn collect(node: &str, tree: &Value, sections: &mut Vec<(String, Value)>) {
    for (key, child) in tree.as_object().into_iter().flatten() {
        match (key.as_str(), node) {
            ("ros__parameters", _) => sections.push((node.into(), child.clone())),
            (_, "") => collect(key, child, sections),
            _ => collect(&format!("{node}/{key}"), child, sections),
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
