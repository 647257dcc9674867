//! Mistakes in a URDF's elements that ROS would pass over, and numbers that cannot be read.

use lodestone_input::{degrees_warning, looks_like_degrees};
use quick_xml::events::BytesStart;

/// What the URDF specification allows in an element.
struct Allowed {
    element: &'static str,
    children: &'static [&'static str],
    attributes: &'static [&'static str],
}

const fn allowed(
    element: &'static str,
    children: &'static [&'static str],
    attributes: &'static [&'static str],
) -> Allowed {
    Allowed {
        element,
        children,
        attributes,
    }
}

const OF_JOINT: &[&str] = &[
    "origin", "parent", "child", "axis", "limit", "dynamics", "mimic",
];
const SPECIFICATION: &[Allowed] = &[
    allowed("robot", &["link", "joint", "material"], &["name"]),
    allowed("link", &["inertial", "visual", "collision"], &["name"]),
    allowed("inertial", &["origin", "mass", "inertia"], &[]),
    allowed("visual", &["origin", "geometry", "material"], &["name"]),
    allowed("collision", &["origin", "geometry"], &["name"]),
    allowed("joint", OF_JOINT, &["name", "type"]),
    allowed("material", &["color", "texture"], &["name"]),
    allowed("origin", &[], &["xyz", "rpy"]),
    allowed("axis", &[], &["xyz"]),
    allowed("limit", &[], &["lower", "upper", "effort", "velocity"]),
    allowed("dynamics", &[], &["damping", "friction"]),
    allowed("mimic", &[], &["joint", "multiplier", "offset"]),
    allowed("mass", &[], &["value"]),
    allowed("inertia", &[], &["ixx", "ixy", "ixz", "iyy", "iyz", "izz"]),
    allowed("box", &[], &["size"]),
    allowed("sphere", &[], &["radius"]),
    allowed("cylinder", &[], &["radius", "length"]),
    allowed("capsule", &[], &["radius", "length"]),
    allowed("mesh", &[], &["filename", "scale"]),
];
const TEXT_ATTRIBUTES: [&str; 4] = ["name", "type", "joint", "filename"];

fn specification(element: &str) -> Option<&'static Allowed> {
    SPECIFICATION
        .iter()
        .find(|allowed| allowed.element == element)
}

/// The one of `known` that `name` is a slip of the keys away from.
fn meant(name: &str, known: &[&'static str]) -> Option<&'static str> {
    let distance = |known: &str| strsim::damerau_levenshtein(&name.to_lowercase(), known);
    let nearest = known.iter().copied().min_by_key(|known| distance(known))?;
    (distance(nearest) <= nearest.len().div_ceil(4)).then_some(nearest)
}

fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (String, String)> + 'a {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    tag.attributes()
        .flatten()
        .map(move |attribute| (text(attribute.key.as_ref()), text(&attribute.value)))
}

pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    attributes(tag)
        .find(|(key, _)| key == name)
        .map(|(_, value)| value)
}

/// Why a child that is not read may be a mistake. Other tools' elements, such as `<gazebo>`, are none.
pub fn of_skipped_element(parent: &str, child: &str, tag: &BytesStart) -> Option<String> {
    let children = specification(parent)?.children;
    if child == "axis" && parent == "joint" && attribute(tag, "xyz").is_none() {
        let has_attributes = attributes(tag).next().is_some();
        has_attributes.then(|| "<axis> has no xyz, so it is passed over".into())
    } else if children.contains(&child) {
        // Of two that should be one the first counts, as in ROS.
        None
    } else if let Some(meant) = meant(child, children) {
        Some(format!("<{child}> is passed over; did you mean <{meant}>?"))
    } else {
        let is_misplaced = specification(child).is_some() && child != "material";
        is_misplaced
            .then(|| format!("<{child}> does not belong in <{parent}>, so it is passed over"))
    }
}

/// Misspelt attributes, and angles that look like degrees.
pub fn of_attributes(element: &str, tag: &BytesStart) -> Vec<String> {
    let known = specification(element).map_or(&[][..], |allowed| allowed.attributes);
    let mut found = Vec::new();
    for (key, value) in attributes(tag) {
        if !known.contains(&key.as_str()) {
            // An origin has nothing but a pose, so whatever else it holds was meant to be part of one.
            let is_lost_pose = element == "origin" && !key.contains(':');
            let meant = meant(&key, known).or(is_lost_pose.then_some("xyz or rpy"));
            found.extend(meant.map(|meant| {
                format!("{key} in <{element}> is passed over; did you mean {meant}?")
            }));
        } else if key == "rpy" {
            let angle = value
                .split_whitespace()
                .flat_map(str::parse)
                .find(|angle| looks_like_degrees(*angle));
            found.extend(
                angle.map(|angle| degrees_warning(&format!("{key} in <{element}>"), angle)),
            );
        }
    }
    found
}

/// `urdf-rs` drops the words of a vector that it cannot read, and does not say where a bad number is.
pub fn check_numbers(element: &str, tag: &BytesStart) -> Result<(), String> {
    let known = specification(element).map_or(&[][..], |allowed| allowed.attributes);
    for (key, value) in attributes(tag) {
        if !known.contains(&key.as_str()) || TEXT_ATTRIBUTES.contains(&key.as_str()) {
            continue;
        }
        let value = quick_xml::escape::unescape(&value).map_err(|cause| cause.to_string())?;
        if let Some(word) = value
            .split_whitespace()
            .find(|word| word.parse::<f64>().is_err())
        {
            return Err(format!(
                "{key} in <{element}>: '{word:.40}' is not a number"
            ));
        }
    }
    Ok(())
}
