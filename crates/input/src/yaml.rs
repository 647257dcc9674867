//! Parses YAML into a tree of values, and finds the line of a value in that tree.
//!
//! The tree is built by a visitor of our own, to refuse duplicate keys and numbers that are not
//! finite, and to bound what aliases expand to.

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::cell::Cell;
use std::fmt::{Formatter, Result as FmtResult};

/// The scanner's time grows with the square of the nesting.
const MAX_BRACKET_DEPTH: i32 = 200;
/// The limit on values, with every alias expanded. Eight bytes of a key or a string count as one.
const MAX_VALUES: usize = 1_000_000;

/// Why text could not be parsed as YAML.
#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    /// Brackets are nested deeper than the limit.
    #[error("brackets are nested more than {MAX_BRACKET_DEPTH} deep")]
    TooDeep,
    /// The text does not parse, and is indented with tabs.
    #[error("{0}; indent with spaces, not tabs")]
    TabIndent(serde_yaml::Error),
    /// The text is not valid YAML.
    #[error("{0}")]
    Syntax(serde_yaml::Error),
}

impl YamlError {
    /// Returns the line of the mistake, counted from 1, if it has one.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::TooDeep => None,
            Self::TabIndent(error) | Self::Syntax(error) => Some(error.location()?.line()),
        }
    }
}

/// Parses YAML text into a tree of values.
pub fn parse(text: &str) -> Result<Value, YamlError> {
    let text = &with_plain_spaces(text);
    if bracket_depth(text.bytes()).max(bracket_depth(unquoted(text))) > MAX_BRACKET_DEPTH {
        return Err(YamlError::TooDeep);
    }
    let tree = TreeBuilder(&Cell::new(0)).deserialize(serde_yaml::Deserializer::from_str(text));
    tree.map_err(|error| {
        let line = error
            .location()
            .and_then(|at| text.lines().nth(at.line() - 1));
        if line.is_some_and(|line| line.trim_start_matches(' ').starts_with('\t')) {
            YamlError::TabIndent(error)
        } else {
            YamlError::Syntax(error)
        }
    })
}

/// Text pasted from a web page is often indented with no-break spaces, which YAML takes for
/// letters.
fn with_plain_spaces(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

fn bracket_depth(bytes: impl Iterator<Item = u8>) -> i32 {
    let mut depth = 0;
    let mut deepest = 0;
    for byte in bytes {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Skips what seems to be quoted or a comment, where a bracket closes nothing.
fn unquoted(text: &str) -> impl Iterator<Item = u8> {
    let mut skip_until = None;
    text.bytes().filter(move |&byte| {
        skip_until = match (skip_until, byte) {
            (None, b'"' | b'\'') => Some(byte),
            (None, b'#') => Some(b'\n'),
            (Some(end), _) if byte != end && byte != b'\n' => Some(end),
            _ => None,
        };
        skip_until.is_none()
    })
}

/// Returns the line of the value at `keys`, or of the nearest one above it that the text has.
pub fn line_of(text: &str, keys: &[String]) -> Option<usize> {
    let text = &with_plain_spaces(text);
    // The parser gives places only for errors, so the search fails on purpose where it arrives.
    for depth in (1..=keys.len()).rev() {
        let input = serde_yaml::Deserializer::from_str(text);
        if let Err(arrival) = FailAtKeys(&keys[..depth]).deserialize(input) {
            return Some(arrival.location()?.line());
        }
    }
    None
}

/// A visitor that builds the tree, and holds the count of the values made so far.
#[derive(Clone, Copy)]
struct TreeBuilder<'a>(&'a Cell<usize>);

impl TreeBuilder<'_> {
    fn count<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.0.set(self.0.get() + 1 + text.len() / 8);
        if self.0.get() > MAX_VALUES {
            return Err(E::custom(format!(
                "more than the limit of {MAX_VALUES} values, counting what aliases repeat"
            )));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for TreeBuilder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let value = input.deserialize_any(self)?;
        self.count(value.as_str().unwrap_or_default())?;
        Ok(value)
    }
}

impl<'de> Visitor<'de> for TreeBuilder<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut Formatter) -> FmtResult {
        out.write_str("a number, text, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        match value {
            _ if !value.is_finite() => Err(E::custom(format!("{value} is not a finite number"))),
            // So that 2.0 serves where a count is wanted, as 2 does where a real number is.
            _ if value.fract() == 0.0 && value.abs() < 1e15 => Ok((value as i64).into()),
            _ => Ok(value.into()),
        }
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key_seed(UniqueKey(|key: &str| map.contains_key(key)))? {
            self.count(&key)?;
            map.insert(key, entries.next_value_seed(self)?);
        }
        // YAML's merge key: entries of other maps, which this one's own override.
        let merged_maps = match map.shift_remove("<<") {
            Some(Value::Array(maps)) => maps,
            Some(single) => vec![single],
            None => Vec::new(),
        };
        for merged in merged_maps {
            let Value::Object(merged) = merged else {
                return Err(de::Error::custom("<< can only merge maps"));
            };
            for (key, value) in merged {
                map.entry(key).or_insert(value);
            }
        }
        Ok(map.into())
    }
}

/// A visitor that reads a map's key, and fails there if the function says that it is taken.
struct UniqueKey<F>(F);

impl<'de, F: Fn(&str) -> bool> DeserializeSeed<'de> for UniqueKey<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<String, D::Error> {
        input.deserialize_str(self)
    }
}

impl<F: Fn(&str) -> bool> Visitor<'_> for UniqueKey<F> {
    type Value = String;

    fn expecting(&self, out: &mut Formatter) -> FmtResult {
        out.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0(key) {
            Err(E::custom(format!("duplicate name '{key}'")))
        } else {
            Ok(key.into())
        }
    }
}

/// A visitor that follows keys down the tree, and fails at the value that they lead to.
struct FailAtKeys<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for FailAtKeys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

/// Any other kind of value fails by default, which also marks the arrival.
impl<'de> Visitor<'de> for FailAtKeys<'_> {
    type Value = ();

    fn expecting(&self, out: &mut Formatter) -> FmtResult {
        out.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [first, rest @ ..] = self.0 else {
            return Err(de::Error::custom("arrived"));
        };
        for index in 0.. {
            let is_past_end = if first.parse() == Ok(index) {
                items.next_element_seed(FailAtKeys(rest))?.is_none()
            } else {
                items.next_element::<IgnoredAny>()?.is_none()
            };
            if is_past_end {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [first, rest @ ..] = self.0 else {
            return Err(de::Error::custom("arrived"));
        };
        while let Some(key) =
            entries.next_key_seed(UniqueKey(|key: &str| rest.is_empty() && key == first))?
        {
            if key == *first {
                entries.next_value_seed(FailAtKeys(rest))?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
