//! Flags with one dash. Like NASA's tools, it also takes two dashes, and `=` before a value.

use lodestone_input::{parse_numbers, unknown};
use std::collections::HashMap;

pub struct Flags<'a>(HashMap<&'static str, &'a str>);

impl<'a> Flags<'a> {
    pub fn parse(
        words: &'a [String],
        switches: &[&'static str],
        valued: &[&'static str],
    ) -> Result<Self, String> {
        let (mut flags, known) = (HashMap::new(), || switches.iter().chain(valued).copied());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (name, joined) = word
                .split_once('=')
                .map_or((word, None), |(name, value)| (name, Some(value)));
            let name = if name.starts_with("--") {
                &name[1..]
            } else {
                name
            };
            let Some(flag) = known().find(|flag| *flag == name) else {
                return Err(match word.parse::<f64>() {
                    Ok(_) => format!(
                        "stray number {word}; put a flag's numbers in quotes, as in -pos \"3 0 5\""
                    ),
                    Err(_) => unknown("flag", name, known()),
                });
            };
            let value = match (valued.contains(&flag), joined) {
                (true, _) => joined
                    .or_else(|| words.next())
                    .ok_or(format!("{flag} needs a value"))?,
                (false, None | Some("true")) => "",
                (false, Some("false")) => continue,
                (false, Some(_)) => return Err(format!("{flag} takes no value")),
            };
            if flags.insert(flag, value).is_some() {
                return Err(format!("{flag} is given twice"));
            }
        }
        Ok(Self(flags))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.contains_key(flag)
    }

    /// An empty one counts as not given.
    pub fn text(&self, flag: &str) -> Option<&'a str> {
        self.0.get(flag).copied().filter(|text| !text.is_empty())
    }

    pub fn numbers(&self, flag: &str) -> Result<Option<Vec<f64>>, String> {
        self.0
            .get(flag)
            .map(|text| parse_numbers(text).map_err(|cause| format!("{flag}: {cause}")))
            .transpose()
    }

    pub fn number(&self, flag: &str) -> Result<Option<f64>, String> {
        let one = |numbers: Vec<f64>| {
            if let [one] = numbers[..] {
                Ok(one)
            } else {
                Err(format!("{flag} takes one number"))
            }
        };
        self.numbers(flag)?.map(one).transpose()
    }

    pub fn at_most_one_of(&self, flags: &[&'static str]) -> Result<Option<&'static str>, String> {
        match Vec::from_iter(flags.iter().copied().filter(|flag| self.has(flag)))[..] {
            [first, second, ..] => Err(format!("{first} and {second} cannot be given together")),
            ref given => Ok(given.first().copied()),
        }
    }
}
