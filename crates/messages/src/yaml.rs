//! Writes a message as YAML, laid out as `ros2 topic echo` does.

use crate::{Leaf, PathStep, ValuePath};
use std::fmt::Write;

/// What YAML 1.1, which ROS's tools speak, takes for something other than text.
const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

/// Appends the lines of one value. Values must come in the order in which a [`crate::Decoder`]
/// visits them.
pub fn write_yaml(out: &mut String, place: &ValuePath, leaf: Leaf) {
    write_path(out, place);
    match leaf {
        Leaf::Bool(value) => _ = write!(out, "{value}"),
        Leaf::Integer(value) => _ = write!(out, "{value}"),
        Leaf::Float(value) => write_float(out, value),
        Leaf::Text(text) => write_text(out, text),
        Leaf::Empty(text) => out.push_str(text),
    }
    out.push('\n');
}

/// Writes the keys and dashes that lead to a value, from where its path leaves the last value's.
fn write_path(out: &mut String, place: &ValuePath) {
    let mut indent = 0;
    let mut is_after_dash = false;
    for (depth, step) in place.steps.iter().enumerate() {
        let next = place.steps.get(depth + 1);
        if depth >= place.shared_steps {
            if !is_after_dash {
                out.extend(std::iter::repeat_n(' ', indent));
            }
            match step {
                PathStep::Item(_) => out.push_str("- "),
                PathStep::Field { name, .. } => {
                    // A field called y is no boolean to any reader.
                    if ["y", "n"].contains(name) {
                        out.push_str(name)
                    } else {
                        write_text(out, name)
                    }
                    out.push_str(if next.is_some() { ":\n" } else { ": " });
                }
            }
            is_after_dash = matches!(step, PathStep::Item(_));
        }
        // A list's dashes stand under its name.
        if !matches!(
            (step, next),
            (PathStep::Field { .. }, Some(PathStep::Item(_)))
        ) {
            indent += 2;
        }
    }
}

/// Writes a number as YAML 1.1 needs it: with a point, and a sign in any exponent.
fn write_float(out: &mut String, value: f64) {
    let text = format!("{value:?}");
    match (text.as_str(), text.split_once('e')) {
        ("NaN", _) => out.push_str(".nan"),
        ("inf", _) => out.push_str(".inf"),
        ("-inf", _) => out.push_str("-.inf"),
        (_, Some((digits, exponent))) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            let _ = write!(out, "{digits}{point}e{:+03}", exponent.parse().unwrap_or(0));
        }
        _ => out.push_str(&text),
    }
}

/// Writes a string with as little quoting as keeps it a string.
fn write_text(out: &mut String, text: &str) {
    let is_safe = |letter: char| letter.is_alphanumeric() || "/_-. ".contains(letter);
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || "/_".contains(first))
        && text.chars().all(is_safe)
        && !text.ends_with(' ')
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let needs_escape = |letter: char| {
        letter.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter)
    };
    if is_plain {
        out.push_str(text);
    } else if !text.contains(needs_escape) {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    } else {
        out.push('"');
        for letter in text.chars() {
            match letter {
                '\n' => out.push_str("\\n"),
                '"' | '\\' => out.extend(['\\', letter]),
                _ if needs_escape(letter) => _ = write!(out, "\\u{:04X}", u32::from(letter)),
                _ => out.push(letter),
            }
        }
        out.push('"');
    }
}
