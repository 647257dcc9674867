//! The command `list`, which describes the shipped files from their text, and builds no world.

use clap::ValueEnum;
use lodestone_input::{shipped_models, shipped_scenarios, shipped_studies, shipped_text};

/// The kinds of file that are built into the program.
#[derive(Clone, Copy, ValueEnum)]
pub enum ShippedKind {
    Scenarios,
    Models,
    Studies,
}

impl ShippedKind {
    fn folder(self) -> &'static str {
        match self {
            Self::Scenarios => "scenarios",
            Self::Models => "models",
            Self::Studies => "studies",
        }
    }

    /// Returns one line for each file of this kind, with its name and what it is.
    fn lines(self, indent: &str) -> String {
        let names = match self {
            Self::Scenarios => shipped_scenarios(),
            Self::Models => shipped_models(),
            Self::Studies => shipped_studies(),
        };
        let width = names.iter().map(|name| name.len()).max().unwrap_or(0);
        let mut lines = String::new();
        for name in names {
            let text = shipped_text(&format!("{}/{name}", self.folder())).unwrap_or_default();
            let about = match self {
                Self::Models => first_comment(&text),
                Self::Scenarios | Self::Studies => description(&text),
            };
            let about = about.as_deref().unwrap_or_default().trim_end_matches('.');
            lines += &format!("{indent}{name:width$}  {about}\n");
        }
        lines
    }
}

/// Lists the shipped files of every kind under headings, or those of `only` one kind with no
/// heading, so that each line starts with a name.
pub fn listing(only: Option<ShippedKind>) -> String {
    let section = |kind: &ShippedKind| format!("{}:\n{}", kind.folder(), kind.lines("  "));
    match only {
        Some(kind) => kind.lines(""),
        None => Vec::from_iter(ShippedKind::value_variants().iter().map(section)).join("\n"),
    }
}

fn description(text: &str) -> Option<String> {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("description:"))?;
    serde_yaml::from_str(line).ok()
}

/// Returns the sentence that opens a model's file, since a model has no `description` key.
fn first_comment(text: &str) -> Option<String> {
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("# ").or(line.strip_prefix("<!-- ")))?;
    line.split(". ").next().map(Into::into)
}
