//! Parses the text of `.msg` files. The build script shares this file.

use std::collections::BTreeMap;

/// Returns the Rust type of a primitive of `.msg` files, or `None` for any other name.
pub fn rust_primitive(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "bool" => "bool",
        "int8" => "i8",
        "uint8" | "byte" | "char" => "u8",
        "int16" => "i16",
        "uint16" => "u16",
        "int32" => "i32",
        "uint32" => "u32",
        "int64" => "i64",
        "uint64" => "u64",
        "float32" => "f32",
        "float64" => "f64",
        "string" => "std::string::String",
        _ => return None,
    })
}

/// How many values a field holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Multiplicity {
    /// The field is a single value.
    One,
    /// The field is an array of this length.
    Fixed(usize),
    /// The field is a list whose length comes before it on the wire.
    Sequence,
}

impl Multiplicity {
    /// Parses what stands between a type's square brackets. A bounded sequence is a sequence.
    pub fn from_brackets(size: &str) -> Self {
        match size.parse() {
            Ok(length) if length > 0 => Self::Fixed(length),
            _ => Self::Sequence,
        }
    }
}

/// One field of a message type.
#[derive(Clone)]
pub struct FieldDefinition {
    /// The field's name.
    pub name: String,
    /// The type of the field's values: a primitive's name, or `package/Type`.
    pub type_name: String,
    /// Whether the field is one value, an array or a sequence.
    pub multiplicity: Multiplicity,
    /// The comment on the field's line, which by custom starts with the unit.
    pub comment: String,
}

/// Cuts a schema at its `MSG: package/Type` lines, and returns each type's text by its name. What
/// comes before the first such line is filed under `first`.
pub fn sections(first: &str, text: &str) -> BTreeMap<String, String> {
    let mut sections = BTreeMap::<String, String>::new();
    let mut name = short_name(first);
    sections.insert(name.clone(), String::new());
    for line in text.lines().filter(|line| !line.starts_with("===")) {
        match line.strip_prefix("MSG:") {
            Some(next) => {
                name = short_name(next.trim());
                // Some writers repeat a type for each use.
                sections.insert(name.clone(), String::new());
            }
            None => *sections.entry(name.clone()).or_default() += &format!("{line}\n"),
        }
    }
    sections
}

/// Parses `text` as the definition of `name`, which is `package/Type`. Constants are left out.
pub fn fields(name: &str, text: &str) -> Vec<FieldDefinition> {
    let package = name.split('/').next().unwrap_or_default();
    let fields = text.lines().filter_map(|line| parse_field(package, line));
    fields.collect()
}

/// Parses a line of the form `type[size] name default # comment`, unless it is blank or a constant.
fn parse_field(package: &str, line: &str) -> Option<FieldDefinition> {
    let (declaration, comment) = line.split_once('#').unwrap_or((line, ""));
    let (declared_type, rest) = declaration.trim().split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    let (name, after_name) = rest.split_at(rest.find([' ', '\t', '=']).unwrap_or(rest.len()));
    if after_name.trim_start().starts_with('=') {
        return None;
    }
    let (item_type, multiplicity) = match declared_type.split_once('[') {
        Some((item, size)) => (
            item,
            Multiplicity::from_brackets(size.trim_end_matches(']')),
        ),
        None => (declared_type, Multiplicity::One),
    };
    let mut type_name = short_name(item_type.split("<=").next()?);
    let is_primitive = type_name == "wstring" || rust_primitive(&type_name).is_some();
    if !is_primitive && !type_name.contains('/') {
        type_name = format!("{package}/{type_name}");
    }
    Some(FieldDefinition {
        name: name.into(),
        type_name,
        multiplicity,
        comment: comment.trim().into(),
    })
}

/// Returns `package/Type` for a name of that form or of the form `package/msg/Type`.
pub fn short_name(name: &str) -> String {
    match name.split('/').collect::<Vec<_>>()[..] {
        [package, _, type_name] => format!("{package}/{type_name}"),
        _ => name.into(),
    }
}
