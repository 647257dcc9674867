//! `lodestone list`. It reads only the files' text, and builds no world.

use clap::ValueEnum;
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies, shipped_text};

#[derive(Clone, Copy, ValueEnum)]
pub enum Shelf {
    Scenarios,
    Models,
    Studies,
}

impl Shelf {
    fn rows(self, indent: &str) -> String {
        let (folder, names) = self.contents();
        let width = names.iter().map(|name| name.len()).max().unwrap_or(0);
        let row = |name| {
            let text = shipped_text(&format!("{folder}/{name}")).unwrap_or_default();
            let about = if matches!(self, Self::Models) {
                first_comment(&text)
            } else {
                description(&text)
            };
            format!(
                "{indent}{name:width$}  {}\n",
                about.unwrap_or_default().trim_end_matches('.')
            )
        };
        names.into_iter().map(row).collect()
    }

    fn contents(self) -> (&'static str, Vec<&'static str>) {
        match self {
            Self::Scenarios => ("scenarios", shipped_scenarios()),
            Self::Models => ("models", shipped_models()),
            Self::Studies => ("studies", shipped_studies()),
        }
    }
}

/// One shelf has no heading, so that each line starts with a name.
pub fn listing(only: Option<Shelf>) -> String {
    let headed = |shelf: &Shelf| format!("{}:\n{}", shelf.contents().0, shelf.rows("  "));
    match only {
        Some(shelf) => shelf.rows(""),
        None => Vec::from_iter(Shelf::value_variants().iter().map(headed)).join("\n"),
    }
}

fn description(text: &str) -> Option<String> {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("description:"))?;
    serde_yaml::from_str(line).ok()
}

/// A model has no key for it, so its file opens with a sentence that says what it is.
fn first_comment(text: &str) -> Option<String> {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("# ").or(line.strip_prefix("<!-- ")))?;
    line.split(". ").next().map(Into::into)
}
