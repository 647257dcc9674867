//! Reads URDF text as ROS's urdfdom does, which lets more pass than the `urdf-rs` crate.

use super::xml::{MAX_MODEL_ELEMENTS, at_line, check_limits};
use quick_xml::events::{BytesStart, Event};
use std::error::Error;

/// Also gives the reason for each `<visual>` that was left out.
pub fn parse(text: &str) -> Result<(urdf_rs::Robot, Vec<String>), String> {
    check_limits(text, MAX_MODEL_ELEMENTS)?;
    let read = |xml: String| urdf_rs::read_from_string(&xml).map_err(|cause| cause.to_string());
    if let Ok(robot) = read(tidy(text, |_| true)?) {
        return Ok((robot, Vec::new()));
    }
    let mut faults = Vec::new();
    let is_sound = |visual: &str| {
        let alone = read(format!(r#"<robot name="r"><link name="l">{visual}</link></robot>"#));
        alone.map_err(|cause| faults.push(cause)).is_ok()
    };
    Ok((read(tidy(text, is_sound)?)?, faults))
}

struct Open {
    name: String,
    /// Where it starts in the tidy text.
    start: usize,
    /// Those of its children that may come only once.
    singles: Vec<String>,
}

impl Open {
    /// Of two children that should be one, the first counts.
    fn takes(&mut self, child: &str, tag: &BytesStart) -> bool {
        let has = |attribute: &str| tag.try_get_attribute(attribute).is_ok_and(|found| found.is_some());
        let kind = match (self.name.as_str(), child) {
            ("robot", "link" | "joint" | "material") | ("link", "visual" | "collision") => return true,
            ("link", "inertial") | ("inertial", "origin" | "mass" | "inertia") => child,
            ("visual" | "collision", "origin" | "geometry") | ("visual", "material") => child,
            ("joint", "origin" | "parent" | "child" | "limit" | "dynamics" | "mimic") => child,
            ("joint", "axis") if has("xyz") => child,
            ("material", "color") if has("rgba") => child,
            ("geometry", _) if !child.contains(':') => "shape",
            _ => return false,
        };
        let is_first = !self.singles.iter().any(|own| own == kind);
        self.singles.extend(is_first.then(|| kind.into()));
        is_first
    }
}

/// Only the elements that are read, and no attribute with a prefix, which is often undeclared.
fn tidy(text: &str, keeps_visual: impl FnMut(&str) -> bool) -> Result<String, String> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    tidy_root(&mut reader, keeps_visual).map_err(|cause| at_line(text, &reader, cause))
}

fn tidy_root(
    reader: &mut quick_xml::Reader<&[u8]>,
    mut keeps_visual: impl FnMut(&str) -> bool,
) -> Result<String, Box<dyn Error>> {
    let (mut xml, mut open) = (String::new(), Vec::<Open>::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                let name = str::from_utf8(tag.name().as_ref())?.to_owned();
                if open.last_mut().is_some_and(|parent| !parent.takes(&name, &tag)) {
                    reader.read_to_end(tag.name())?;
                    continue;
                } else if open.is_empty() && name != "robot" {
                    return Err(format!("expected <robot>, got <{name}>").into());
                }
                let start = xml.len();
                xml += &start_tag(&name, &tag)?;
                open.push(Open { name, start, singles: Vec::new() });
            }
            Event::End(_) => {
                let Open { name, start, .. } = open.pop().ok_or("an end tag has no start")?;
                xml.extend(["</", &name, ">"]);
                if open.is_empty() {
                    return Ok(xml);
                } else if name == "visual" && !keeps_visual(&xml[start..]) {
                    xml.truncate(start);
                }
            }
            Event::Eof => return Err("the XML is empty or cut short".into()),
            _ => {}
        }
    }
}

fn start_tag(name: &str, tag: &BytesStart) -> Result<String, Box<dyn Error>> {
    let mut xml = format!("<{name}");
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let (key, value) = (str::from_utf8(attribute.key.as_ref())?, str::from_utf8(&attribute.value)?);
        if !key.contains(':') && key != "xmlns" {
            xml.extend([" ", key, "=\"", &value.replace('"', "&quot;"), "\""]);
        }
    }
    Ok(xml + ">")
}
