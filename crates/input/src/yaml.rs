//! YAML text to a tree of values, and from a place in the tree back to its line.

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::cell::Cell;
use std::fmt::{Formatter, Result as FmtResult};

/// The scanner's time grows with the square of the nesting.
const MAX_BRACKET_DEPTH: i32 = 200;
/// With every alias spelt out. Eight letters of a name or a text count as one more.
const MAX_VALUES: usize = 1_000_000;

/// The error holds a line, if there is one, and the cause.
pub fn parse(text: &str) -> Result<Value, (Option<usize>, String)> {
    let text = &with_plain_spaces(text);
    if bracket_depth(text.bytes()).max(bracket_depth(unquoted(text))) > MAX_BRACKET_DEPTH {
        return Err((
            None,
            format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep"),
        ));
    }
    Tree(&Cell::new(0))
        .deserialize(serde_yaml::Deserializer::from_str(text))
        .map_err(|error| {
            let line = error.location().map(|location| location.line());
            let indented_by_tab = |line: usize| {
                text.lines()
                    .nth(line - 1)
                    .is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'))
            };
            let hint = if line.is_some_and(indented_by_tab) {
                "; indent with spaces, not tabs"
            } else {
                ""
            };
            (line, format!("{error}{hint}"))
        })
}

/// Text that is pasted from a web page is often indented with no-break spaces, which YAML would take for letters.
fn with_plain_spaces(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

fn bracket_depth(bytes: impl Iterator<Item = u8>) -> i32 {
    let depths = bytes.scan(0, |depth, byte| {
        *depth =
            (*depth + i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte))).max(0);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Without what seems to be quoted or a comment, where a bracket closes nothing.
fn unquoted(text: &str) -> impl Iterator<Item = u8> {
    let mut until = None;
    text.bytes().filter(move |&byte| {
        until = match (until, byte) {
            (None, b'"' | b'\'') => Some(byte),
            (None, b'#') => Some(b'\n'),
            (Some(end), _) if byte != end && byte != b'\n' => Some(end),
            _ => None,
        };
        until.is_none()
    })
}

/// The line of the value at `keys`, or of the nearest one above it that the text has.
pub fn line_of(text: &str, keys: &[String]) -> Option<usize> {
    let text = &with_plain_spaces(text);
    // The parser gives places only for errors, so the walk fails on purpose where it arrives.
    let arrival = |depth: usize| {
        Walk(&keys[..depth])
            .deserialize(serde_yaml::Deserializer::from_str(text))
            .err()
    };
    (1..=keys.len())
        .rev()
        .find_map(arrival)?
        .location()
        .map(|location| location.line())
}

/// It counts the values that it has made.
#[derive(Clone, Copy)]
struct Tree<'a>(&'a Cell<usize>);

impl Tree<'_> {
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

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let value = input.deserialize_any(self)?;
        self.count(value.as_str().unwrap_or_default())
            .map(|()| value)
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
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
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key_seed(Key(|key: &str| map.contains_key(key)))? {
            self.count(&key)?;
            map.insert(key, entries.next_value_seed(self)?);
        }
        // YAML's merge key: entries of other maps, which this one's own override.
        let shared = match map.shift_remove("<<") {
            Some(Value::Array(maps)) => maps,
            one => Vec::from_iter(one),
        };
        for shared in shared {
            let Value::Object(shared) = shared else {
                return Err(de::Error::custom("<< can only merge maps"));
            };
            for (key, value) in shared {
                map.entry(key).or_insert(value);
            }
        }
        Ok(map.into())
    }
}

/// A key, which fails if the function says that it is taken.
struct Key<F>(F);

impl<'de, F: Fn(&str) -> bool> DeserializeSeed<'de> for Key<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<String, D::Error> {
        input.deserialize_str(self)
    }
}

impl<F: Fn(&str) -> bool> Visitor<'_> for Key<F> {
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

struct Walk<'a>(&'a [String]);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

/// Any other kind of value fails by default, which also marks the end of the walk.
impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, out: &mut Formatter) -> FmtResult {
        out.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (first, rest) = self
            .0
            .split_first()
            .ok_or_else(|| de::Error::custom("arrived"))?;
        for index in 0.. {
            let item = if first.parse() == Ok(index) {
                items.next_element_seed(Walk(rest))?
            } else {
                items.next_element::<IgnoredAny>()?.map(drop)
            };
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (first, rest) = self
            .0
            .split_first()
            .ok_or_else(|| de::Error::custom("arrived"))?;
        while let Some(key) =
            entries.next_key_seed(Key(|key: &str| rest.is_empty() && key == first))?
        {
            if key == *first {
                entries.next_value_seed(Walk(rest))?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
