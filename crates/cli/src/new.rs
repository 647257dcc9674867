//! `lodestone new`.

use crate::outcome::printed;
use crate::schema::{Format, SCENARIO_FILE};
use lodestone_console::Failure;
use lodestone_input::{shipped_scenarios, shipped_text, unknown};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const TEMPLATE: &str = include_str!("new.yaml");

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
    pub fn run(&self) -> Result<(), Failure> {
        let (file, text) = (self.yaml_file()?, self.text()?);
        let refuse = |path: &Path, cause: io::Error| {
            Failure::BadInput(match cause.kind() {
                ErrorKind::AlreadyExists => {
                    format!("{} exists already; --force replaces it", path.display())
                }
                _ => format!("cannot write {}: {cause}", path.display()),
            })
        };
        let text = format!("# yaml-language-server: $schema=./{SCENARIO_FILE}\n{text}");
        self.write(&file, &text)
            .map_err(|cause| refuse(&file, cause))?;

        // All the scenarios of a folder share it.
        let (beside, schema) = (
            file.with_file_name(SCENARIO_FILE),
            Format::Scenario.schema(),
        );
        match self.write(&beside, &schema) {
            Ok(()) => {}
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                return Err(refuse(&beside, cause));
            }
            Err(_) if fs::read(&beside).is_ok_and(|old| old == schema.as_bytes()) => {}
            Err(_) => tracing::warn!(
                "{} is kept, but differs from what `lodestone schema` prints",
                beside.display()
            ),
        }
        printed(&format!(
            "wrote {}; `lodestone run` or `lodestone up` flies it\n",
            file.display()
        ))
    }

    fn yaml_file(&self) -> Result<PathBuf, Failure> {
        let refuse = |cause: &str| {
            Err(Failure::BadInput(format!(
                "'{}' {cause}",
                self.file.display()
            )))
        };
        match self.file.extension() {
            _ if self.file.is_dir() || self.file.to_string_lossy().ends_with('/') => {
                refuse("is a folder; name a file")
            }
            None => Ok(self.file.with_extension("yaml")),
            Some(ending)
                if ["yaml", "yml"]
                    .iter()
                    .any(|own| ending.eq_ignore_ascii_case(own)) =>
            {
                Ok(self.file.clone())
            }
            Some(_) => refuse("should end in .yaml"),
        }
    }

    fn text(&self) -> Result<String, Failure> {
        let Some(name) = &self.from else {
            return Ok(TEMPLATE.into());
        };
        shipped_text(&format!("scenarios/{name}")).ok_or_else(|| {
            Failure::BadInput(format!(
                "--from: {}",
                unknown("scenario", name, shipped_scenarios())
            ))
        })
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.force {
            File::create(path)
        } else {
            File::create_new(path)
        }?
        .write_all(text.as_bytes())
    }
}
