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
    ("string", "String"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    Fixed(usize),
    Sequence,
}

pub struct Field {
    pub name: String,
    /// A primitive's name, or `package/Type`.
    pub kind: String,
    pub count: Count,
}

/// Cuts text at its `MSG: package/Type` lines. What comes before the first is filed under `first`.
pub fn sections(first: &str, text: &str) -> BTreeMap<String, String> {
    let mut sections = BTreeMap::<String, String>::new();
    let mut name = first.replace("/msg/", "/");
    for line in text.lines().filter(|line| !line.starts_with("===")) {
        match line.strip_prefix("MSG:") {
            Some(next) => name = next.trim().replace("/msg/", "/"),
            None => *sections.entry(name.clone()).or_default() += &format!("{line}\n"),
        }
    }
    sections
}

/// The fields of `package/Type`, whose text this is. Constants are left out.
pub fn fields(name: &str, text: &str) -> Vec<Field> {
    let package = name.split('/').next().unwrap_or_default();
    let field = |line: &str| {
        let (declared, rest) = line.split('#').next()?.trim().split_once(char::is_whitespace)?;
        if rest.contains('=') {
            return None;
        }
        let (kind, count) = match declared.split_once('[') {
            Some((kind, size)) => (kind, size.trim_end_matches(']').parse().map_or(Count::Sequence, Count::Fixed)),
            None => (declared, Count::One),
        };
        let kind = kind.split("<=").next()?.replace("/msg/", "/");
        let is_whole = kind.contains('/') || PRIMITIVES.iter().any(|primitive| primitive.0 == kind);
        let kind = if is_whole { kind } else { format!("{package}/{kind}") };
        Some(Field { name: rest.split_whitespace().next()?.into(), kind, count })
    };
    text.lines().filter_map(field).collect()
}
