//! Reads the IDL that rosbag2 embeds for a type that has no `.msg` file.

use crate::definition::{Count, Field, short_name};
use std::collections::BTreeMap;

type Tokens<'a> = std::iter::Peekable<std::vec::IntoIter<&'a str>>;

/// The fields of each struct, by `package/Type`. What cannot be understood is left out.
pub fn types(text: &str) -> BTreeMap<String, Vec<Field>> {
    let (mut types, mut aliases) = (BTreeMap::new(), BTreeMap::new());
    let (mut tokens, mut modules) = (tokens(text), Vec::new());
    while let Some(token) = tokens.next() {
        let package = modules.first().copied().unwrap_or_default();
        match token {
            "module" => modules.extend(tokens.next()),
            "}" => drop(modules.pop()),
            "typedef" => aliases.extend(
                member(&mut tokens, package, &aliases).map(|alias| (alias.name.clone(), alias)),
            ),
            "struct" => {
                let name = format!("{package}/{}", tokens.next().unwrap_or_default());
                tokens.next();
                let mut fields = Vec::new();
                while tokens.peek().is_some() && tokens.next_if_eq(&"}").is_none() {
                    fields.extend(member(&mut tokens, package, &aliases));
                }
                types.insert(name, fields);
            }
            _ => {}
        }
    }
    types
}

/// `type name[size];`
fn member(tokens: &mut Tokens, package: &str, aliases: &BTreeMap<String, Field>) -> Option<Field> {
    let words: Vec<&str> = tokens.take_while(|token| *token != ";").collect();
    let (kind, name, count) = match words[..] {
        [ref kind @ .., name, "[", size, "]"] => (kind, name, Count::of_size(size)),
        ["sequence", "<", ref kind @ .., ",", _, ">", name]
        | ["sequence", "<", ref kind @ .., ">", name] => (kind, name, Count::Sequence),
        [ref kind @ .., name] => (kind, name, Count::One),
        [] => return None,
    };
    // A string's bound follows it in angle brackets.
    let kind = kind.split(|word| *word == "<").next()?.join(" ");
    let (kind, count) = match aliases.get(&kind) {
        Some(alias) => (
            alias.kind.clone(),
            if count == Count::One {
                alias.count
            } else {
                count
            },
        ),
        None => (msg_name(&kind, package), count),
    };
    Some(Field {
        name: name.into(),
        kind,
        count,
        comment: String::new(),
    })
}

/// What a `.msg` file calls the same type.
fn msg_name(kind: &str, package: &str) -> String {
    match kind {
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
        _ if kind.contains("::") => short_name(&kind.trim_start_matches(':').replace("::", "/")),
        _ if kind.starts_with(char::is_uppercase) => format!("{package}/{kind}"),
        _ => kind.into(),
    }
}

/// Without comments, strings, annotations, includes and the lines between files.
fn tokens(mut text: &str) -> Tokens<'_> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let (mut tokens, mut brackets) = (Vec::new(), 0_usize);
    while let Some(first) = text.chars().next() {
        let until = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
        let word = |from: usize| {
            text[from..]
                .find(|letter| !is_in_word(letter))
                .map_or(text.len(), |at| from + at)
        };
        let (length, counts) = match first {
            _ if ["//", "#", "===", "IDL:"]
                .iter()
                .any(|start| text.starts_with(start)) =>
            {
                (until("\n"), false)
            }
            _ if text.starts_with("/*") => (until("*/"), false),
            '"' => (quoted_length(text), false),
            '@' => (word(1), false),
            '(' | ')' => {
                brackets = if first == '(' {
                    brackets + 1
                } else {
                    brackets.saturating_sub(1)
                };
                (1, false)
            }
            _ if is_in_word(first) => (word(0), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend((counts && brackets == 0).then(|| &text[..length]));
        text = &text[length..];
    }
    tokens.into_iter().peekable()
}

fn quoted_length(text: &str) -> usize {
    let mut is_escaped = true;
    let closes = |letter: char| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        letter == '"' && !was_escaped
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}
