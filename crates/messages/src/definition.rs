//! Reads `.msg` text. The build script shares this file.

use std::collections::BTreeMap;

/// Each primitive's name in a `.msg` file and in Rust.
pub const PRIMITIVES: [(&str, &str); 14] = [
    ("bool", "bool"),
    ("byte", "u8"),
    ("char", "u8"),
    ("int8", "i8"),
    ("uint8", "u8"),
    ("int16", "i16"),
    ("uint16", "u16"),
    ("int32", "i32"),
    ("uint32", "u32"),
    ("int64", "i64"),
    ("uint64", "u64"),
    ("float32", "f32"),
    ("float64", "f64"),
    ("string", "std::string::String"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    Fixed(usize),
    Sequence,
}

impl Count {
    /// From what stands between square brackets. A bounded sequence is a sequence.
    pub fn of_size(size: &str) -> Self {
        size.parse()
            .ok()
            .filter(|&length| length > 0)
            .map_or(Self::Sequence, Self::Fixed)
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    /// A primitive's name, or `package/Type`.
    pub kind: String,
    pub count: Count,
    /// What follows it on its line, which by custom starts with the unit.
    pub comment: String,
}

/// Cuts text at its `MSG: package/Type` lines. What comes before the first is filed under `first`.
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

/// The fields of `package/Type`, whose text this is. Constants are left out.
pub fn fields(name: &str, text: &str) -> Vec<Field> {
    let package = name.split('/').next().unwrap_or_default();
    let field = |line: &str| {
        let (declaration, comment) = line.split_once('#').unwrap_or((line, ""));
        let (declared, rest) = declaration.trim().split_once(char::is_whitespace)?;
        let rest = rest.trim_start();
        let (name, after) = rest.split_at(rest.find([' ', '\t', '=']).unwrap_or(rest.len()));
        if after.trim_start().starts_with('=') {
            return None;
        }
        let (kind, count) = match declared.split_once('[') {
            Some((kind, size)) => (kind, Count::of_size(size.trim_end_matches(']'))),
            None => (declared, Count::One),
        };
        let kind = short_name(kind.split("<=").next()?);
        let is_whole = kind.contains('/')
            || kind == "wstring"
            || PRIMITIVES.iter().any(|known| known.0 == kind);
        let kind = if is_whole {
            kind
        } else {
            format!("{package}/{kind}")
        };
        Some(Field {
            name: name.into(),
            kind,
            count,
            comment: comment.trim().into(),
        })
    };
    text.lines().filter_map(field).collect()
}

/// `package/Type`, from that or `package/msg/Type`.
pub fn short_name(name: &str) -> String {
    match name.split('/').collect::<Vec<_>>()[..] {
        [package, _, own] => format!("{package}/{own}"),
        _ => name.into(),
    }
}
