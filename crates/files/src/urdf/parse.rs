//! Parses URDF text as ROS's urdfdom does, which accepts more than the `urdf-rs` crate.
//!
//! The text is first normalised into XML that holds only what is read, and that goes to `urdf-rs`.

use super::lint;
use crate::xml::{self, XmlLimitError};
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

/// One mistake in a macro or an exporter is repeated for every link, so warnings are capped.
const MAX_WARNINGS: usize = 20;

const ZERO_MASS: &str = r#"<mass value="0"/>"#;
const ZERO_INERTIA: &str = r#"<inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>"#;

/// Why text is not valid URDF.
#[derive(Debug, thiserror::Error)]
pub enum UrdfXmlError {
    /// The XML exceeds a limit on its size or depth.
    #[error(transparent)]
    Limit(#[from] XmlLimitError),
    /// The text is not well-formed XML.
    #[error(transparent)]
    Xml(#[from] quick_xml::Error),
    /// An attribute is malformed.
    #[error(transparent)]
    Attribute(#[from] quick_xml::events::attributes::AttrError),
    /// A name or a value is not valid UTF-8.
    #[error(transparent)]
    Utf8(#[from] std::str::Utf8Error),
    /// The root element has this name, where `robot` is expected.
    #[error("expected <robot>, got <{0}>")]
    WrongRoot(String),
    /// An end tag has no start tag.
    #[error("an end tag has no start")]
    StrayEndTag,
    /// The XML is empty, or ends inside an element.
    #[error("the XML is empty or cut short")]
    CutShort,
    /// A word that should be a number is not one.
    #[error("{place}: '{word:.40}' is not a number")]
    NotANumber { place: String, word: String },
    /// `urdf-rs` refused the robot. The warnings often explain why.
    #[error("{}", [&[cause.to_string()], &warnings[..]].concat().join("; "))]
    Structure {
        cause: urdf_rs::UrdfError,
        warnings: Vec<String>,
    },
    /// Another of these errors, with the line on which it was found.
    #[error("{}", at_line(*line, cause))]
    AtLine { line: usize, cause: Box<Self> },
}

/// A robot as `urdf-rs` reads it, with what was noticed on the way.
pub struct ParsedUrdf {
    /// The robot's links, joints and materials.
    pub robot: urdf_rs::Robot,
    /// The reason for each `<visual>` that was left out.
    pub dropped_visuals: Vec<String>,
    /// What looks like a mistake, though it is valid URDF.
    pub warnings: Vec<String>,
}

/// Parses a URDF. Messages name lines only if `name_lines`, since an expansion's are in no file.
pub fn parse(text: &str, name_lines: bool) -> Result<ParsedUrdf, UrdfXmlError> {
    xml::check_limits(text, xml::MAX_MODEL_ELEMENTS)?;
    let mut normaliser = Normaliser::new(text, name_lines);
    let mut robot = urdf_rs::read_from_string(&normaliser.run()?);
    if robot.is_err() {
        // A bad shape or material need not stop a run. Checking each is slow, so it comes second.
        normaliser = Normaliser::new(text, name_lines);
        normaliser.checks_parts = true;
        robot = urdf_rs::read_from_string(&normaliser.run()?);
    }
    let warnings = normaliser.warnings;
    match robot {
        Ok(robot) => Ok(ParsedUrdf {
            robot,
            dropped_visuals: normaliser.dropped_visuals,
            warnings,
        }),
        Err(cause) => Err(UrdfXmlError::Structure { cause, warnings }),
    }
}

/// Copies only the elements and attributes that are read, in an order that `urdf-rs` takes, and
/// fills in those that urdfdom does without.
struct Normaliser<'a> {
    text: &'a str,
    reader: quick_xml::Reader<&'a [u8]>,
    name_lines: bool,
    /// Whether each shape and material is parsed by itself, and dropped if that fails.
    checks_parts: bool,
    /// Whether the robot states a version of URDF after 1.0.
    is_later_version: bool,
    output: String,
    open_elements: Vec<OpenElement>,
    warnings: Vec<String>,
    dropped_visuals: Vec<String>,
}

impl<'a> Normaliser<'a> {
    fn new(text: &'a str, name_lines: bool) -> Self {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self {
            text,
            reader,
            name_lines,
            checks_parts: false,
            is_later_version: false,
            output: String::new(),
            open_elements: Vec::new(),
            warnings: Vec::new(),
            dropped_visuals: Vec::new(),
        }
    }

    /// Returns the normalised XML.
    fn run(&mut self) -> Result<String, UrdfXmlError> {
        match self.copy_root() {
            Ok(()) => Ok(std::mem::take(&mut self.output)),
            Err(cause) if self.name_lines => Err(UrdfXmlError::AtLine {
                line: xml::current_line(self.text, &self.reader),
                cause: cause.into(),
            }),
            Err(cause) => Err(cause),
        }
    }

    fn copy_root(&mut self) -> Result<(), UrdfXmlError> {
        loop {
            match self.reader.read_event()? {
                Event::Start(tag) => self.start_element(&tag)?,
                Event::End(_) => {
                    self.end_element()?;
                    if self.open_elements.is_empty() {
                        return Ok(());
                    }
                }
                Event::Eof => return Err(UrdfXmlError::CutShort),
                _ => {}
            }
        }
    }

    fn start_element(&mut self, tag: &BytesStart) -> Result<(), UrdfXmlError> {
        let mut name = str::from_utf8(tag.name().as_ref())?.to_owned();
        // URDF 1.0 has no capsule. Written in this way, it is a plain cylinder to ROS.
        if name == "cylinder" && lint::attribute(tag, "ends").as_deref() == Some("round") {
            name = "capsule".into();
        }
        if self.open_elements.is_empty() && name != "robot" {
            return Err(UrdfXmlError::WrongRoot(name));
        }
        if name == "robot" && self.open_elements.is_empty() {
            let version = lint::attribute(tag, "version");
            self.is_later_version = version.is_some_and(|version| version.trim() != "1.0");
        }
        if let Some(parent) = self.open_elements.last_mut()
            && !parent.accept_child(&name, tag)
        {
            if let Some(warning) = lint::skipped_element_warning(&parent.name, &name, tag) {
                let warning = format!("{}{warning}", parent.owner);
                self.warn(warning);
            }
            self.reader.read_to_end(tag.name())?;
            return Ok(());
        }
        let element = OpenElement::new(name, tag, self.open_elements.last(), self.output.len());
        let mut warnings = lint::attribute_warnings(&element.name, tag, self.is_later_version);
        self.output += &start_tag(&element.name, tag, &mut warnings)?;
        for warning in warnings {
            self.warn(format!("{}{warning}", element.owner));
        }
        // A visual or a material that cannot be read is only left out.
        if !element.is_only_drawn {
            lint::check_numbers(&element.owner, &element.name, tag)?;
        }
        self.open_elements.push(element);
        Ok(())
    }

    fn end_element(&mut self) -> Result<(), UrdfXmlError> {
        let element = self.open_elements.pop().ok_or(UrdfXmlError::StrayEndTag)?;
        if element.name == "inertial" {
            for (child, zero) in [("mass", ZERO_MASS), ("inertia", ZERO_INERTIA)] {
                if !element.unique_children.iter().any(|seen| seen == child) {
                    self.warn(format!(
                        "{}<inertial> has no <{child}>, so that is taken as 0",
                        element.owner
                    ));
                    self.output += zero;
                }
            }
        }
        self.output.extend([
            &element.visuals,
            &element.collisions,
            "</",
            &element.name,
            ">",
        ]);
        if self.checks_parts && !self.check_alone(&element) {
            self.output.truncate(element.start);
        }
        if let Some(link) = self.open_elements.last_mut() {
            match element.name.as_str() {
                "visual" => link.visuals.extend(self.output.drain(element.start..)),
                "collision" => link.collisions.extend(self.output.drain(element.start..)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Parses the shape or material that has just ended by itself, and reports it if that fails.
    /// Returns whether the element is to be kept.
    fn check_alone(&mut self, element: &OpenElement) -> bool {
        let OpenElement { name, owner, .. } = element;
        let text = &self.output[element.start..];
        let alone = match name.as_str() {
            "visual" | "collision" => {
                format!(r#"<robot name="r"><link name="l">{text}</link></robot>"#)
            }
            "material" => format!(r#"<robot name="r">{text}</robot>"#),
            _ => return true,
        };
        let Err(cause) = urdf_rs::read_from_string(&alone) else {
            return true;
        };
        if name == "visual" {
            self.dropped_visuals.push(format!("{owner}{cause}"));
        } else {
            self.warn(format!("{owner}a <{name}> is passed over: {cause}"));
        }
        false
    }

    fn warn(&mut self, mut warning: String) {
        if self.warnings.len() < MAX_WARNINGS {
            if self.name_lines {
                warning = at_line(xml::current_line(self.text, &self.reader), warning);
            }
            self.warnings.push(warning);
        }
    }
}

/// An element whose end tag has not come yet.
struct OpenElement {
    name: String,
    /// The link or joint that it is or belongs to, as a message starts: `joint 'elbow': `.
    owner: String,
    /// Whether it is, or is inside, a `<visual>` or a `<material>`.
    is_only_drawn: bool,
    /// Whether it is a joint of a type whose `<axis>` is never read.
    ignores_axis: bool,
    /// The normalised `<visual>` children, which `urdf-rs` needs to be next to each other.
    visuals: String,
    /// The normalised `<collision>` children, likewise.
    collisions: String,
    /// The offset at which it starts in the normalised text.
    start: usize,
    /// The children so far that may appear only once.
    unique_children: Vec<String>,
}

impl OpenElement {
    fn new(name: String, tag: &BytesStart, parent: Option<&Self>, start: usize) -> Self {
        let owner = match parent {
            None => String::new(),
            Some(parent) if parent.name == "robot" => {
                let label = lint::attribute(tag, "name").unwrap_or_default();
                format!("{name} '{label}': ")
            }
            Some(parent) => parent.owner.clone(),
        };
        Self {
            is_only_drawn: name == "visual"
                || name == "material"
                || parent.is_some_and(|parent| parent.is_only_drawn),
            ignores_axis: matches!(
                lint::attribute(tag, "type").as_deref(),
                Some("fixed" | "floating")
            ),
            visuals: String::new(),
            collisions: String::new(),
            name,
            owner,
            start,
            unique_children: Vec::new(),
        }
    }

    /// Returns whether a child is read. Of two children that should be one, the first counts.
    fn accept_child(&mut self, child: &str, tag: &BytesStart) -> bool {
        let has = |attribute: &str| matches!(tag.try_get_attribute(attribute), Ok(Some(_)));
        let role = match (self.name.as_str(), child) {
            ("robot", "link" | "joint" | "material") | ("link", "visual" | "collision") => {
                return true;
            }
            ("link", "inertial") | ("inertial", "origin" | "mass" | "inertia") => child,
            ("visual" | "collision", "origin" | "geometry") | ("visual", "material") => child,
            ("joint", "origin" | "parent" | "child" | "limit" | "dynamics" | "mimic") => child,
            ("joint", "axis") if has("xyz") && !self.ignores_axis => child,
            ("material", "color") if has("rgba") => child,
            ("material", "texture") if has("filename") => child,
            ("geometry", _) if !child.contains(':') => "shape",
            _ => return false,
        };
        if self.unique_children.iter().any(|seen| seen == role) {
            return false;
        }
        self.unique_children.push(role.into());
        true
    }
}

/// Returns a start tag with the attributes that are read. A figure of an inertial that is missing
/// is filled in, with a warning.
fn start_tag(
    name: &str,
    tag: &BytesStart,
    warnings: &mut Vec<String>,
) -> Result<String, UrdfXmlError> {
    for attribute in tag.attributes() {
        attribute?;
    }
    // A <limit> that gives neither end, as a wheel's often does, bounds only effort and velocity.
    let has_no_range = || {
        lint::attribute(tag, "lower")
            .or(lint::attribute(tag, "upper"))
            .is_none()
    };
    let mut xml = format!("<{name}");
    for &key in lint::known_attributes(name) {
        let value = match (lint::attribute(tag, key), name) {
            (Some(value), _) => value,
            (None, "mass" | "inertia") => {
                warnings.push(format!("<{name}> has no {key}, so that is taken as 0"));
                "0".into()
            }
            (None, "limit") if key == "lower" && has_no_range() => "-inf".into(),
            (None, "limit") if key == "upper" && has_no_range() => "inf".into(),
            (None, "material") => String::new(),
            (None, _) => continue,
        };
        xml.extend([" ", key, "=\"", &escape(&value), "\""]);
    }
    Ok(xml + ">")
}

/// Puts a line number before a message, which is cut to one short line.
fn at_line(line: usize, message: impl ToString) -> String {
    let message = message.to_string().replace('\n', " ");
    format!("line {line}: {message:.300}")
}
