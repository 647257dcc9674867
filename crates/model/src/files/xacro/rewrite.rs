//! Plants the supervisor's commands in a xacro file, and mends what `xacro-rs` would misread.

use super::limits::{CALL_BYTES, MAX_VALUE_BYTES, bytes_for_elements, too_long};
use crate::files::xml::{MAX_MODEL_ELEMENTS, at_line, check_limits};
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

/// Starts the second name of a global property, which no macro parameter hides.
pub const GLOBAL: &str = "_global_";
pub const NAMESPACE: &str = "http://www.ros.org/wiki/xacro";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Main,
    Included,
    IncludedInMacro,
}

#[derive(Clone)]
struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    /// Already rewritten.
    content: String,
    start_byte: usize,
}

/// The same document with the supervisor's commands planted, and without comments or an encoding declaration.
pub fn rewrite(text: &str, role: Role) -> Result<String, String> {
    check_limits(text, MAX_MODEL_ELEMENTS)?;
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    rewrite_root(&mut reader, role).map_err(|cause| at_line(text, &reader, cause))
}

fn rewrite_root(reader: &mut quick_xml::Reader<&[u8]>, role: Role) -> Result<String, Box<dyn std::error::Error>> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        let start_byte = reader.buffer_position() as usize;
        let xml = match reader.read_event()? {
            Event::Start(tag) => {
                open.push(Element::new(&tag, start_byte)?);
                continue;
            }
            Event::End(_) => {
                let element = open.pop().ok_or("an end tag has no start")?;
                if open.is_empty() {
                    return Ok(element.into_root(role));
                }
                let in_macro = role == Role::IncludedInMacro || open.iter().any(|outer| outer.name == "xacro:macro");
                element.supervised(reader.buffer_position() as usize, in_macro)?
            }
            Event::Text(words) if words.trim_ascii().is_empty() => continue,
            Event::Text(words) => map_expressions(&words.decode()?, mend_expression)?,
            Event::CData(words) => escape(words.decode()?).into(),
            Event::GeneralRef(name) => format!("&{};", name.decode()?),
            Event::Eof => return Err("the XML is empty or cut short".into()),
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.content += &xml;
        }
    }
}

impl Element {
    fn new(tag: &BytesStart, start_byte: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let (key, value) = (str::from_utf8(attribute.key.as_ref())?, str::from_utf8(&attribute.value)?);
            // Files bind the prefix to many addresses, or to none; the root gets the usual one.
            if key != "xmlns:xacro" {
                attributes.push((key.into(), map_expressions(&quick_xml::escape::unescape(value)?, mend_expression)?));
            }
        }
        Ok(Self { name: str::from_utf8(tag.name().as_ref())?.into(), attributes, content: String::new(), start_byte })
    }

    fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    fn xml(&self) -> String {
        let Self { name, content, .. } = self;
        let attributes = self.attributes.iter().map(|(key, value)| format!(" {key}=\"{}\"", escape(value)));
        format!("<{name}{}>{content}</{name}>", attributes.collect::<String>())
    }

    fn into_root(mut self, role: Role) -> String {
        if role != Role::Main {
            // Leaves only the children, yet keeps the prefixes that the root declared.
            self.name = "xacro:if".into();
            self.attributes.retain(|(key, _)| key.starts_with("xmlns:"));
            self.attributes.push(("value".into(), "1".into()));
        }
        self.attributes.push(("xmlns:xacro".into(), NAMESPACE.into()));
        self.xml()
    }

    fn supervised(mut self, end_byte: usize, in_macro: bool) -> Result<String, String> {
        let spend = |more: usize| command(&format!("_spend {}", end_byte - self.start_byte + more));
        match self.name.strip_prefix("xacro:") {
            None => {}
            Some("include") => return self.include(in_macro),
            Some("property") if self.content.is_empty() => return Ok(self.property(in_macro)),
            Some("insert_block") => return Ok(command("_insert") + &self.xml()),
            Some("macro") => self.content.insert_str(0, &spend(CALL_BYTES + bytes_for_elements(&self.content))),
            Some(directive) => {
                if !self.content.is_empty() && !matches!(directive, "if" | "unless") {
                    self.content = [
                        command("_begin"),
                        spend(bytes_for_elements(&self.content)),
                        self.content,
                        command("_end_block"),
                    ]
                    .concat();
                }
                self.attributes.iter_mut().for_each(|(_, value)| supervise_value(value));
            }
        }
        Ok(self.xml())
    }

    /// The crate evaluates a property where it is used, so a macro's `radius` would change a global `${2*radius}`.
    /// Globals therefore get a second name, and refer to each other by it.
    fn property(mut self, in_macro: bool) -> String {
        for (_, value) in self.attributes.iter_mut().filter(|(key, _)| key == "value" || key == "default") {
            if !in_macro {
                *value = map_expressions(value, |expression| Ok(with_global_names(expression))).unwrap_or_default();
            }
            supervise_value(value);
        }
        if in_macro && self.attribute("scope").is_none() {
            return self.xml();
        }
        let mut alias = self.clone();
        for (key, value) in &mut alias.attributes {
            if key == "name" {
                value.insert_str(0, GLOBAL);
            }
        }
        // Whichever the value may refer to is defined last: a scoped property is evaluated at once.
        if in_macro { alias.xml() + &self.xml() } else { self.xml() + &alias.xml() }
    }

    /// The crate keeps a block property as XML text under `**name`, which lets the supervisor supply one.
    fn include(&self, in_macro: bool) -> Result<String, String> {
        if self.attribute("ns").is_some() {
            return Err("xacro:include with ns is not supported".into());
        }
        let name = escape(self.attribute("filename").ok_or("xacro:include has no filename")?);
        let include = if in_macro { "_include_in_macro" } else { "_include" };
        let load = format!(r#"<xacro:property name="**_included" value="$({include} {name})" scope="global"/>"#);
        Ok(load + r#"<xacro:insert_block name="_included"/>"# + &command("_end_include"))
    }
}

/// An element that runs a command and leaves nothing behind.
fn command(words: &str) -> String {
    format!(r#"<xacro:if value="$({words})0"/>"#)
}

/// Passes a computed value through the supervisor. This also lets conditions use `sin`, `abs` and the like.
fn supervise_value(value: &mut String) {
    let count = |letter| value.matches(letter).count();
    let stays_whole_in_brackets = count('(') == count(')') && count('\'') % 2 == 0 && count('"') % 2 == 0;
    if count('$') > 0 && stays_whole_in_brackets {
        *value = format!("$(_begin)$(_end_value {value})");
    }
}

fn map_expressions(text: &str, mend: fn(&str) -> Result<String, String>) -> Result<String, String> {
    let mut mended = String::new();
    let mut rest = text;
    while let Some((before, (expression, after))) =
        rest.split_once("${").and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        mended.extend([before, "${", &mend(expression)?, "}"]);
        rest = after;
    }
    Ok(mended + rest)
}

fn with_global_names(expression: &str) -> String {
    const BUILT_IN: &str = "and or not in if else for True False None pi e tau M_PI inf nan math xacro";
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut renamed = String::new();
    let mut rest = expression;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' => rest[1..].find('\'').map(|at| at + 2),
            '$' => rest.find(')'),
            _ if is_word(first) => rest.find(|letter| !is_word(letter)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        let is_variable =
            is_word(first) && !first.is_numeric() && !renamed.ends_with('.') && !after.trim_start().starts_with('(');
        if is_variable && !BUILT_IN.split(' ').any(|word| word == token) {
            renamed += GLOBAL;
        }
        renamed += token;
        rest = after;
    }
    renamed
}

/// Works round the places where the crate's Python differs from the real one.
fn mend_expression(expression: &str) -> Result<String, String> {
    if expression.len() > MAX_VALUE_BYTES {
        return Err(too_long());
    } else if expression.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == "lambda") {
        // One that calls itself would overflow any stack.
        return Err("lambda is not supported".into());
    } else if expression.contains('\'') {
        return Ok(expression.into());
    } else if expression.contains('"') || !expression.contains("**") {
        return Ok(expression.replace('"', "'"));
    }
    // The crate reads -x**2 as (-x)**2, but -1*x**2 rightly.
    let mut mended = String::new();
    for letter in expression.chars() {
        let before = mended.trim_end();
        let in_number = mended.strip_suffix(['e', 'E']).is_some_and(|digits| {
            let word = digits.rsplit(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter)).next();
            word.is_some_and(|word| word.parse::<f64>().is_ok())
        });
        let negates = letter == '-' && !in_number && !before.ends_with(['/', '%']) && !before.ends_with("**");
        mended.push(letter);
        mended += if negates { "1*" } else { "" };
    }
    Ok(mended)
}
