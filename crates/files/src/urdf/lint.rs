//! Finds mistakes in a URDF's elements that ROS would ignore, and numbers that cannot be read.

use super::parse::UrdfXmlError;
use lodestone_input::{degrees_warning, looks_like_degrees};
use quick_xml::escape::unescape;
use quick_xml::events::BytesStart;

/// What the URDF specification allows in an element.
struct ElementSpec {
    element: &'static str,
    children: &'static [&'static str],
    attributes: &'static [&'static str],
}

const fn spec(
    element: &'static str,
    children: &'static [&'static str],
    attributes: &'static [&'static str],
) -> ElementSpec {
    ElementSpec {
        element,
        children,
        attributes,
    }
}

const JOINT_CHILDREN: &[&str] = &[
    "origin", "parent", "child", "axis", "limit", "dynamics", "mimic",
];
const SPECIFICATION: &[ElementSpec] = &[
    spec(
        "robot",
        &["link", "joint", "material"],
        &["name", "version"],
    ),
    spec("link", &["inertial", "visual", "collision"], &["name"]),
    spec("inertial", &["origin", "mass", "inertia"], &[]),
    spec("visual", &["origin", "geometry", "material"], &["name"]),
    spec("collision", &["origin", "geometry"], &["name"]),
    spec("joint", JOINT_CHILDREN, &["name", "type"]),
    spec("material", &["color", "texture"], &["name"]),
    spec("color", &[], &["rgba"]),
    spec("texture", &[], &["filename"]),
    spec("parent", &[], &["link"]),
    spec("child", &[], &["link"]),
    spec("origin", &[], &["xyz", "rpy", "quat_xyzw"]),
    spec("axis", &[], &["xyz"]),
    spec("limit", &[], &["lower", "upper", "effort", "velocity"]),
    spec("dynamics", &[], &["damping", "friction"]),
    spec("mimic", &[], &["joint", "multiplier", "offset"]),
    spec("mass", &[], &["value"]),
    spec("inertia", &[], &["ixx", "ixy", "ixz", "iyy", "iyz", "izz"]),
    spec("box", &[], &["size"]),
    spec("sphere", &[], &["radius"]),
    spec("cylinder", &[], &["radius", "length"]),
    spec("capsule", &[], &["radius", "length"]),
    spec("mesh", &[], &["filename", "scale"]),
];
const TEXT_ATTRIBUTES: [&str; 6] = ["name", "version", "type", "link", "joint", "filename"];

fn specification(element: &str) -> Option<&'static ElementSpec> {
    SPECIFICATION.iter().find(|spec| spec.element == element)
}

/// Returns the attributes of an element that are read.
pub fn known_attributes(element: &str) -> &'static [&'static str] {
    specification(element).map_or(&[], |spec| spec.attributes)
}

/// Returns the one of `known` that `name` seems to be a misspelling of.
fn likely_meant(name: &str, known: &[&'static str]) -> Option<&'static str> {
    let distance = |known: &str| strsim::damerau_levenshtein(&name.to_lowercase(), known);
    let nearest = known.iter().copied().min_by_key(|known| distance(known))?;
    (distance(nearest) <= nearest.len().div_ceil(4)).then_some(nearest)
}

fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (String, String)> + 'a {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    tag.attributes().flatten().map(move |attribute| {
        let raw = text(&attribute.value);
        // ROS keeps an ampersand that starts no escape.
        let value = unescape(&raw).map_or(raw.clone(), String::from);
        (text(attribute.key.as_ref()), value)
    })
}

/// Returns the value of a tag's attribute.
pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    attributes(tag)
        .find(|(key, _)| key == name)
        .map(|(_, value)| value)
}

/// Returns a warning if a child that is not read seems to be a mistake.
///
/// Other tools' elements, such as `<gazebo>`, give none.
pub fn skipped_element_warning(parent: &str, child: &str, tag: &BytesStart) -> Option<String> {
    let children = specification(parent)?.children;
    if child == "axis" && parent == "joint" && attribute(tag, "xyz").is_none() {
        let has_attributes = attributes(tag).next().is_some();
        has_attributes.then(|| "<axis> has no xyz, so it is passed over".into())
    } else if children.contains(&child) {
        // Of two elements that should be one, the first counts, as in ROS.
        None
    } else if let Some(meant) = likely_meant(child, children) {
        Some(format!("<{child}> is passed over; did you mean <{meant}>?"))
    } else if specification(child).is_some() && !["material", "color", "texture"].contains(&child) {
        Some(format!(
            "<{child}> does not belong in <{parent}>, so it is passed over"
        ))
    } else {
        None
    }
}

/// Returns a warning for each misspelt attribute, and for angles that look like degrees.
/// `is_later_version` says whether the file states a version of URDF after 1.0.
pub fn attribute_warnings(element: &str, tag: &BytesStart, is_later_version: bool) -> Vec<String> {
    let known = known_attributes(element);
    let mut warnings = Vec::new();
    for (key, value) in attributes(tag) {
        if !known.contains(&key.as_str()) {
            // An origin holds only a pose, so whatever else it has was meant to be part of one.
            let is_lost_pose = element == "origin" && !key.contains(':');
            if let Some(meant) = likely_meant(&key, known).or(is_lost_pose.then_some("xyz or rpy"))
            {
                warnings.push(format!(
                    "{key} in <{element}> is passed over; did you mean {meant}?"
                ));
            }
        } else if key == "quat_xyzw" && !is_later_version {
            warnings.push(format!(
                "{key} in <{element}> is passed over; it needs <robot version=\"1.1\">"
            ));
        } else if key == "rpy" {
            let mut angles = value.split_whitespace().flat_map(str::parse);
            if let Some(angle) = angles.find(|angle| looks_like_degrees(*angle)) {
                warnings.push(degrees_warning(&format!("{key} in <{element}>"), angle));
            }
        }
    }
    warnings
}

/// Checks that a tag's numeric attributes hold numbers. The error starts with `owner`.
///
/// `urdf-rs` drops the words of a vector that it cannot read, and does not say where they are.
pub fn check_numbers(owner: &str, element: &str, tag: &BytesStart) -> Result<(), UrdfXmlError> {
    let known = known_attributes(element);
    for (key, value) in attributes(tag) {
        if !known.contains(&key.as_str()) || TEXT_ATTRIBUTES.contains(&key.as_str()) {
            continue;
        }
        let mut words = value.split_whitespace();
        if let Some(word) = words.find(|word| word.parse::<f64>().is_err()) {
            return Err(UrdfXmlError::NotANumber {
                place: format!("{owner}{key} in <{element}>"),
                word: word.into(),
            });
        }
    }
    Ok(())
}
