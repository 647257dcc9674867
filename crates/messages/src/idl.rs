//! Reads the IDL that rosbag2 embeds for a type that has no `.msg` file.

use crate::definition::{FieldDefinition, Multiplicity, short_name};
use crate::interfaces::Types;
use std::collections::BTreeMap;

type Tokens<'a> = std::iter::Peekable<std::vec::IntoIter<&'a str>>;

/// Returns the fields of each struct, by `package/Type`. What cannot be understood is left out.
pub fn types(text: &str) -> Types {
    let mut types = BTreeMap::new();
    let mut aliases = BTreeMap::new();
    let mut modules = Vec::new();
    let mut tokens = tokenize(text);
    while let Some(token) = tokens.next() {
        let package = modules.first().copied().unwrap_or_default();
        match token {
            "module" => modules.push(tokens.next().unwrap_or_default()),
            "}" => _ = modules.pop(),
            "typedef" => {
                if let Some(alias) = parse_member(&mut tokens, package, &aliases) {
                    aliases.insert(alias.name.clone(), alias);
                }
            }
            "struct" => {
                let name = format!("{package}/{}", tokens.next().unwrap_or_default());
                let _opening_brace = tokens.next();
                let mut fields = Vec::new();
                while tokens.peek().is_some() && tokens.next_if_eq(&"}").is_none() {
                    if let Some(field) = parse_member(&mut tokens, package, &aliases) {
                        fields.push(field);
                    }
                }
                types.insert(name, fields);
            }
            _ => {}
        }
    }
    types
}

/// Parses `type name[size];`, which is a struct's member or the rest of a typedef.
fn parse_member(
    tokens: &mut Tokens,
    package: &str,
    aliases: &BTreeMap<String, FieldDefinition>,
) -> Option<FieldDefinition> {
    let words: Vec<&str> = tokens.take_while(|token| *token != ";").collect();
    let (idl_type, name, multiplicity) = match words[..] {
        [ref idl_type @ .., name, "[", size, "]"] => {
            (idl_type, name, Multiplicity::from_brackets(size))
        }
        ["sequence", "<", ref idl_type @ .., ",", _, ">", name]
        | ["sequence", "<", ref idl_type @ .., ">", name] => {
            (idl_type, name, Multiplicity::Sequence)
        }
        [ref idl_type @ .., name] => (idl_type, name, Multiplicity::One),
        [] => return None,
    };
    // A string's bound follows it in angle brackets.
    let idl_type = idl_type.split(|word| *word == "<").next()?.join(" ");
    let (type_name, multiplicity) = match aliases.get(&idl_type) {
        Some(alias) if multiplicity == Multiplicity::One => {
            (alias.type_name.clone(), alias.multiplicity)
        }
        Some(alias) => (alias.type_name.clone(), multiplicity),
        None => (msg_name(&idl_type, package), multiplicity),
    };
    Some(FieldDefinition {
        name: name.into(),
        type_name,
        multiplicity,
        comment: String::new(),
    })
}

/// Returns what a `.msg` file calls an IDL type.
fn msg_name(idl_type: &str, package: &str) -> String {
    match idl_type {
        "boolean" => "bool".into(),
        "octet" => "byte".into(),
        "float" => "float32".into(),
        "double" => "float64".into(),
        "short" => "int16".into(),
        "long" => "int32".into(),
        "long long" => "int64".into(),
        "unsigned short" => "uint16".into(),
        "unsigned long" => "uint32".into(),
        "unsigned long long" => "uint64".into(),
        _ if idl_type.contains("::") => {
            short_name(&idl_type.trim_start_matches(':').replace("::", "/"))
        }
        _ if idl_type.starts_with(char::is_uppercase) => format!("{package}/{idl_type}"),
        _ => idl_type.into(),
    }
}

/// Cuts IDL into words and punctuation, leaving out comments, strings, annotations, includes and
/// the lines between files.
fn tokenize(mut text: &str) -> Tokens<'_> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let mut tokens = Vec::new();
    let mut open_brackets = 0_usize;
    while let Some(first) = text.chars().next() {
        let length_through = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
        let word_length = |rest: &str| rest.len() - rest.trim_start_matches(is_in_word).len();
        let skips_line = ["//", "#", "===", "IDL:"]
            .iter()
            .any(|start| text.starts_with(start));
        let (length, is_token) = match first {
            _ if skips_line => (length_through("\n"), false),
            _ if text.starts_with("/*") => (length_through("*/"), false),
            '"' => (quoted_length(text), false),
            '@' => (1 + word_length(&text[1..]), false),
            '(' | ')' => (1, false),
            _ if is_in_word(first) => (word_length(text), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        // Round brackets hold only the arguments of annotations.
        match first {
            '(' => open_brackets += 1,
            ')' => open_brackets = open_brackets.saturating_sub(1),
            _ if is_token && open_brackets == 0 => tokens.push(&text[..length]),
            _ => {}
        }
        text = &text[length..];
    }
    tokens.into_iter().peekable()
}

/// Returns the length of the string literal that `text` begins with, quotes included.
fn quoted_length(text: &str) -> usize {
    let mut is_escaped = true;
    let closes = |letter: char| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        letter == '"' && !was_escaped
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}
