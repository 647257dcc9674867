//! The command `new`, which writes a scenario to start from and the schema that an editor needs.

use crate::outcome::write_stdout;
use crate::schema::{Format, SCENARIO_FILE};
use lodestone_console::Failure;
use lodestone_input::{UnknownName, shipped_scenarios, shipped_text};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const TEMPLATE: &str = include_str!("new.yaml");

/// The arguments of `lodestone new`.
#[derive(clap::Args)]
pub struct NewArgs {
    /// Where to write it. A name with no ending gets .yaml
    #[arg(default_value = "scenario.yaml")]
    file: PathBuf,
    /// Copy this shipped scenario instead
    #[arg(long, value_name = "SHIPPED")]
    from: Option<String>,
    /// Replace the file, and the schema beside it, if they exist
    #[arg(long)]
    force: bool,
}

impl NewArgs {
    /// Writes the scenario, and its schema beside it.
    pub fn run(&self) -> Result<(), Failure> {
        let file = self.yaml_file()?;
        let text = self.scenario_text()?;
        let text = format!("# yaml-language-server: $schema=./{SCENARIO_FILE}\n{text}");
        self.write(&file, &text)
            .map_err(|cause| cannot_write(&file, cause))?;
        self.write_schema(&file.with_file_name(SCENARIO_FILE))?;
        let file = file.display();
        write_stdout(&format!(
            "wrote {file}; `lodestone run` or `lodestone up` flies it\n"
        ))
    }

    /// Writes the schema. All the scenarios of a folder share it, so it may be there already.
    fn write_schema(&self, path: &Path) -> Result<(), Failure> {
        let schema = Format::Scenario.schema();
        match self.write(path, &schema) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                if !fs::read(path).is_ok_and(|existing| existing == schema.as_bytes()) {
                    let path = path.display();
                    tracing::warn!(
                        "{path} is kept, but differs from what `lodestone schema` prints"
                    );
                }
                Ok(())
            }
            written => written.map_err(|cause| cannot_write(path, cause)),
        }
    }

    fn yaml_file(&self) -> Result<PathBuf, Failure> {
        let refusal = |cause| Failure::BadInput(format!("'{}' {cause}", self.file.display()));
        if self.file.is_dir() || self.file.to_string_lossy().ends_with('/') {
            return Err(refusal("is a folder; name a file"));
        }
        let Some(ending) = self.file.extension() else {
            return Ok(self.file.with_extension("yaml"));
        };
        if !ending.eq_ignore_ascii_case("yaml") && !ending.eq_ignore_ascii_case("yml") {
            return Err(refusal("should end in .yaml"));
        }
        Ok(self.file.clone())
    }

    fn scenario_text(&self) -> Result<String, Failure> {
        let Some(name) = &self.from else {
            return Ok(TEMPLATE.into());
        };
        shipped_text(&format!("scenarios/{name}")).ok_or_else(|| {
            let cause = UnknownName::new("scenario", name, shipped_scenarios());
            Failure::BadInput(format!("--from: {cause}"))
        })
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.force {
            return fs::write(path, text);
        }
        File::create_new(path)?.write_all(text.as_bytes())
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Failure {
    let path = path.display();
    Failure::BadInput(match cause.kind() {
        ErrorKind::AlreadyExists => format!("{path} exists already; --force replaces it"),
        _ => format!("cannot write {path}: {cause}"),
    })
}
