//! All that a load takes from files, kept so that it can be done again with none of them.

use super::xacro::Arguments;
use super::{mesh, package, xacro};
use lodestone_input::{InputError, Kind, Layer, Source};
use lodestone_model::{Archive, Expander, MeshFile, ModelFiles, Permission};
use std::collections::BTreeMap;
use std::path::Path;

fn key(source: &Source) -> String {
    match source {
        Source::Shipped(..) => format!("shipped:{source}"),
        Source::Disk(_) => source.to_string(),
    }
}

fn model_key(name: &str, folder: &Path) -> String {
    format!("{name} in {}/", folder.display())
}

fn remembered<T: Clone, E>(
    answers: &mut BTreeMap<String, T>,
    question: String,
    find_out: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    match answers.get(&question) {
        Some(answer) => Ok(answer.clone()),
        None => Ok(answers.entry(question).or_insert(find_out()?).clone()),
    }
}

/// Reads a file from the archive, or from the disk if the archive does not have it yet.
pub trait ReadFiles {
    /// One that has a model which is in no file.
    fn of_model(name: &str, text: &str) -> Self;

    fn text(&mut self, source: &Source) -> Result<String, InputError>;

    fn layer(&mut self, source: &Source) -> Result<Layer, InputError>;

    /// `name` is a shipped name, or a path from `folder`.
    fn model(&mut self, name: &str, folder: &Path) -> Result<ModelFiles, String>;

    /// One that another builds on.
    fn scenario(&mut self, name: &str, folder: &Path) -> Result<Source, String>;

    /// The URDF of a xacro file, and xacro's warnings. The files that xacro reads are kept with the other texts.
    fn expansion(
        &mut self,
        source: &Source,
        arguments: &Arguments,
    ) -> Result<(String, Vec<String>), InputError>;

    /// Lets an archive from a bag expand xacro files that are on disk, if the user's `settings` ask for another model.
    fn allow_xacro_for(&mut self, settings: &[String]);

    /// The error is why it cannot be found.
    fn mesh_file(&mut self, urdf: &Source, name: &str) -> Result<MeshFile, String>;
}

impl ReadFiles for Archive {
    fn of_model(name: &str, text: &str) -> Self {
        let source = Source::Disk(name.into());
        let own = |is_yaml: bool| Some(source.clone()).filter(|source| source.is_yaml() == is_yaml);
        let models = [(
            model_key(name, Path::new("")),
            ModelFiles {
                urdf: own(false),
                yaml: own(true),
            },
        )]
        .into();
        let texts = [(key(&source), text.trim_start_matches('\u{feff}').into())].into();
        Self {
            texts,
            models,
            expander: Expander::without_python(),
            ..Self::default()
        }
    }

    fn text(&mut self, source: &Source) -> Result<String, InputError> {
        remembered(&mut self.texts, key(source), || source.read())
    }

    fn layer(&mut self, source: &Source) -> Result<Layer, InputError> {
        Layer::of_text(source, self.text(source)?)
    }

    fn model(&mut self, name: &str, folder: &Path) -> Result<ModelFiles, String> {
        remembered(&mut self.models, model_key(name, folder), || {
            let source = Source::find(Kind::Model, name, folder)?;
            Ok(if source.is_yaml() {
                ModelFiles {
                    urdf: Source::URDF_ENDINGS
                        .into_iter()
                        .find_map(|ending| source.beside(ending)),
                    yaml: Some(source),
                }
            } else {
                ModelFiles {
                    yaml: source.beside("yaml").or_else(|| source.beside("yml")),
                    urdf: Some(source),
                }
            })
        })
    }

    fn scenario(&mut self, name: &str, folder: &Path) -> Result<Source, String> {
        remembered(&mut self.scenarios, model_key(name, folder), || {
            Ok(Source::find(Kind::Scenario, name, folder)?)
        })
    }

    fn expansion(
        &mut self,
        source: &Source,
        arguments: &Arguments,
    ) -> Result<(String, Vec<String>), InputError> {
        let question = format!("{} {arguments:?}", key(source));
        if !self.expansions.contains_key(&question) {
            let text = self.text(source)?;
            let expansion = xacro::expand(&self.expander, source, &text, arguments)?;
            for (path, text) in expansion.files {
                let file = Source::Disk(path);
                let kept = self.texts.entry(key(&file)).or_insert_with(|| text.clone());
                if !kept.lines().eq(text.lines()) {
                    let cause =
                        "it has changed since the run read it, so it cannot take other xacro_args";
                    return Err(InputError::new(file, cause));
                }
            }
            self.expansions.insert(question.clone(), expansion.urdf);
            if !expansion.warnings.is_empty() {
                self.xacro_warnings
                    .insert(question.clone(), expansion.warnings);
            }
        }
        Ok((
            self.expansions[&question].clone(),
            self.xacro_warnings
                .get(&question)
                .cloned()
                .unwrap_or_default(),
        ))
    }

    fn allow_xacro_for(&mut self, settings: &[String]) {
        let changes_model =
            |setting: &String| setting.contains("xacro_args") || setting.contains("model");
        if self.expander.permission == Permission::Nothing && settings.iter().any(changes_model) {
            self.expander.permission = Permission::PlainArguments;
        }
    }

    fn mesh_file(&mut self, urdf: &Source, name: &str) -> Result<MeshFile, String> {
        let find = || {
            let path = package::resolve(name, urdf.path())?;
            let id = mesh::read(&path).map(|mesh| {
                let id = mesh.id();
                self.meshes.insert(id.clone(), mesh.into());
                id
            });
            Ok(MeshFile {
                path: path.canonicalize().unwrap_or(path).to_string_lossy().into(),
                id,
            })
        };
        self.mesh_files
            .entry(format!("{name} in {}", key(urdf)))
            .or_insert_with(find)
            .clone()
    }
}
