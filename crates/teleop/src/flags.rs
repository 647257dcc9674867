//! Parses flags in the style of gflags, which NASA's tools use.
//!
//! A long name follows one dash or two, and a value follows a space or `=`. The parser is our own
//! because clap reads `-move` as four short flags.

use crate::ToolError;
use lodestone_input::{UnknownName, parse_numbers};
use std::collections::HashMap;

/// The flags of one command line, each with its value. A switch has an empty one.
pub struct Flags<'a>(HashMap<&'static str, &'a str>);

impl<'a> Flags<'a> {
    /// Parses `words`, in which `switches` take no value and the `valued` flags take one each.
    pub fn parse(
        words: &'a [String],
        switches: &[&'static str],
        valued: &[&'static str],
    ) -> Result<Self, ToolError> {
        let known = [switches, valued].concat();
        let mut flags = HashMap::new();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (mut name, joined_value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word, None),
            };
            if name.starts_with("--") {
                name = &name[1..];
            }
            let Some(&flag) = known.iter().find(|flag| **flag == name) else {
                if word.parse::<f64>().is_ok() {
                    return Err(ToolError::StrayNumber(word.into()));
                }
                return Err(UnknownName::new("flag", name, known).into());
            };
            let value = if valued.contains(&flag) {
                let value = joined_value.or_else(|| words.next());
                value.ok_or(ToolError::needs(flag, "a value"))?
            } else {
                match joined_value {
                    None | Some("true") => "",
                    Some("false") => continue,
                    Some(_) => return Err(ToolError::takes(flag, "no value")),
                }
            };
            if flags.insert(flag, value).is_some() {
                return Err(ToolError::Repeated(flag));
            }
        }
        Ok(Self(flags))
    }

    /// Returns whether a flag is given.
    pub fn has(&self, flag: &str) -> bool {
        self.0.contains_key(flag)
    }

    /// Returns a flag's value. An empty value counts as not given.
    pub fn text(&self, flag: &str) -> Option<&'a str> {
        self.0.get(flag).copied().filter(|text| !text.is_empty())
    }

    /// Returns the numbers in a flag's value, if the flag is given.
    pub fn numbers(&self, flag: &'static str) -> Result<Option<Vec<f64>>, ToolError> {
        let Some(text) = self.0.get(flag) else {
            return Ok(None);
        };
        let numbers = parse_numbers(text).map_err(|cause| ToolError::Number { flag, cause })?;
        Ok(Some(numbers))
    }

    /// Returns the one number that is a flag's value, if the flag is given.
    pub fn number(&self, flag: &'static str) -> Result<Option<f64>, ToolError> {
        match self.numbers(flag)?.as_deref() {
            None => Ok(None),
            Some(&[number]) => Ok(Some(number)),
            Some(_) => Err(ToolError::takes(flag, "one number")),
        }
    }

    /// Returns which of `flags` is given, and refuses more than one.
    pub fn at_most_one_of(
        &self,
        flags: &[&'static str],
    ) -> Result<Option<&'static str>, ToolError> {
        let mut present = flags.iter().copied().filter(|flag| self.has(flag));
        match (present.next(), present.next()) {
            (Some(first), Some(second)) => Err(ToolError::Conflict(first, second)),
            (only, _) => Ok(only),
        }
    }
}
