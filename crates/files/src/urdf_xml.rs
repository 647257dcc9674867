//! Reads URDF text as ROS's urdfdom does, which lets more pass than the `urdf-rs` crate.

use super::urdf_lint;
use super::xml::{MAX_MODEL_ELEMENTS, at_line, check_limits};
use quick_xml::events::{BytesStart, Event};
use std::error::Error;

/// One mistake in a macro or an exporter is repeated for every link.
const MAX_SUSPICIONS: usize = 20;

pub struct Parsed {
    pub robot: urdf_rs::Robot,
    /// The reason for each `<visual>` that was left out.
    pub undrawn: Vec<String>,
    /// What looks like a mistake, though it is valid URDF.
    pub suspicions: Vec<String>,
}

/// Messages name lines only with `has_users_lines`, since those of a xacro's expansion are in no file.
pub fn parse(text: &str, has_users_lines: bool) -> Result<Parsed, String> {
    check_limits(text, MAX_MODEL_ELEMENTS)?;
    let read = |xml: &str| urdf_rs::read_from_string(xml).map_err(|cause| cause.to_string());
    let (xml, suspicions) = tidy(text, has_users_lines, |_| true)?;
    if let Ok(robot) = read(&xml) {
        return Ok(Parsed {
            robot,
            undrawn: Vec::new(),
            suspicions,
        });
    }
    let mut undrawn = Vec::new();
    let is_sound = |visual: &str| {
        let alone = read(&format!(
            r#"<robot name="r"><link name="l">{visual}</link></robot>"#
        ));
        alone.map_err(|cause| undrawn.push(cause)).is_ok()
    };
    let (xml, _) = tidy(text, has_users_lines, is_sound)?;
    let robot = read(&xml).map_err(|cause| [&[cause][..], &suspicions].concat().join("; "))?;
    Ok(Parsed {
        robot,
        undrawn,
        suspicions,
    })
}

/// An element whose end tag has not come yet.
struct Open {
    name: String,
    /// The link or joint that it is, or is part of, such as `joint 'elbow': `.
    owner: String,
    is_in_visual: bool,
    /// Where it starts in the tidy text.
    start: usize,
    /// Those of its children that may come only once.
    singles: Vec<String>,
}

impl Open {
    fn new(name: String, tag: &BytesStart, parent: Option<&Self>, start: usize) -> Self {
        let owner = match parent {
            None => String::new(),
            Some(parent) if parent.name == "robot" => {
                format!(
                    "{name} '{}': ",
                    urdf_lint::attribute(tag, "name").unwrap_or_default()
                )
            }
            Some(parent) => parent.owner.clone(),
        };
        let is_in_visual = name == "visual" || parent.is_some_and(|parent| parent.is_in_visual);
        Self {
            name,
            owner,
            is_in_visual,
            start,
            singles: Vec::new(),
        }
    }

    /// Of two children that should be one, the first counts.
    fn takes(&mut self, child: &str, tag: &BytesStart) -> bool {
        let has = |attribute: &str| {
            tag.try_get_attribute(attribute)
                .is_ok_and(|found| found.is_some())
        };
        let kind = match (self.name.as_str(), child) {
            ("robot", "link" | "joint" | "material") | ("link", "visual" | "collision") => {
                return true;
            }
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

/// Only the elements that are read, and no attribute with a prefix, which is often undeclared. Also gives suspicions.
fn tidy(
    text: &str,
    has_users_lines: bool,
    keeps_visual: impl FnMut(&str) -> bool,
) -> Result<(String, Vec<String>), String> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let placed = |reader: &quick_xml::Reader<&[u8]>, what: String| {
        if has_users_lines {
            at_line(text, reader, what)
        } else {
            what
        }
    };
    let mut suspicions = Vec::new();
    let suspect = |reader: &quick_xml::Reader<&[u8]>, what: String| {
        if suspicions.len() < MAX_SUSPICIONS {
            suspicions.push(placed(reader, what));
        }
    };
    let xml = tidy_root(&mut reader, keeps_visual, suspect)
        .map_err(|cause| placed(&reader, cause.to_string()))?;
    Ok((xml, suspicions))
}

fn tidy_root(
    reader: &mut quick_xml::Reader<&[u8]>,
    mut keeps_visual: impl FnMut(&str) -> bool,
    mut suspect: impl FnMut(&quick_xml::Reader<&[u8]>, String),
) -> Result<String, Box<dyn Error>> {
    let mut xml = String::new();
    let mut open: Vec<Open> = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                let name = str::from_utf8(tag.name().as_ref())?.to_owned();
                if let Some(parent) = open.last_mut()
                    && !parent.takes(&name, &tag)
                {
                    if let Some(what) = urdf_lint::of_skipped_element(&parent.name, &name, &tag) {
                        suspect(reader, format!("{}{what}", parent.owner));
                    }
                    reader.read_to_end(tag.name())?;
                    continue;
                } else if open.is_empty() && name != "robot" {
                    return Err(format!("expected <robot>, got <{name}>").into());
                }
                let element = Open::new(name, &tag, open.last(), xml.len());
                xml += &start_tag(&element.name, &tag)?;
                for what in urdf_lint::of_attributes(&element.name, &tag) {
                    suspect(reader, format!("{}{what}", element.owner));
                }
                // A visual that cannot be read is only left out.
                if !element.is_in_visual {
                    urdf_lint::check_numbers(&element.name, &tag)
                        .map_err(|cause| format!("{}{cause}", element.owner))?;
                }
                open.push(element);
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
        let (key, value) = (
            str::from_utf8(attribute.key.as_ref())?,
            str::from_utf8(&attribute.value)?,
        );
        if !key.contains(':') && key != "xmlns" {
            xml.extend([" ", key, "=\"", &value.replace('"', "&quot;"), "\""]);
        }
    }
    Ok(xml + ">")
}
