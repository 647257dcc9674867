//! A file on disk, or one of those built into the program.

use crate::{InputError, text, unknown};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

static MODELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../models");
static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../scenarios");
static PARAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../params");
static STUDIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../studies");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Model,
    Scenario,
    Params,
    Study,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Shipped(Kind, PathBuf),
    Disk(PathBuf),
}

impl Kind {
    fn folder(self) -> &'static Dir<'static> {
        match self {
            Self::Model => &MODELS,
            Self::Scenario => &SCENARIOS,
            Self::Params => &PARAMS,
            Self::Study => &STUDIES,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Scenario => "scenario",
            Self::Params => "param",
            Self::Study => "study",
        }
    }

    pub fn shipped_texts(self) -> impl Iterator<Item = &'static str> {
        self.folder()
            .files()
            .filter_map(|file| file.contents_utf8())
    }

    pub fn shipped_names(self) -> Vec<&'static str> {
        let mut names: Vec<&str> = self
            .folder()
            .files()
            .filter_map(|file| file.path().to_str()?.split('.').next())
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

pub fn shipped_models() -> Vec<&'static str> {
    Kind::Model.shipped_names()
}

pub fn shipped_scenarios() -> Vec<&'static str> {
    Kind::Scenario.shipped_names()
}

pub fn shipped_studies() -> Vec<&'static str> {
    Kind::Study.shipped_names()
}

/// The text of a shipped file, by its folder and name: `scenarios/rendezvous`. A model's is its YAML, if it has one.
pub fn shipped_text(path: &str) -> Option<String> {
    let (folder, name) = path.split_once('/')?;
    let kinds = [
        ("models", Kind::Model),
        ("scenarios", Kind::Scenario),
        ("studies", Kind::Study),
    ];
    let (_, kind) = kinds
        .into_iter()
        .find(|(own, kind)| *own == folder && kind.shipped_names().contains(&name))?;
    Source::find(kind, name, Path::new("")).ok()?.read().ok()
}

impl Source {
    pub const URDF_ENDINGS: [&str; 3] = ["urdf", "urdf.xacro", "xacro"];

    /// `name` is a shipped name, or a path from `folder`.
    pub fn find(kind: Kind, name: &str, folder: &Path) -> Result<Self, String> {
        let shipped = ["yaml", "urdf", "urdf.xacro"]
            .map(|ending| Self::Shipped(kind, format!("{name}.{ending}").into()));
        if let Some(source) = shipped.into_iter().find(Self::exists) {
            return Ok(source);
        }
        match folder.join(name) {
            path if path.exists() && !path.is_dir() => Ok(Self::Disk(path)),
            path if path.is_dir() => Err(format!("'{name}' is a folder, not a {}", kind.word())),
            path if name.contains(['/', '.']) => Err(format!(
                "there is no {} file '{}'",
                kind.word(),
                path.display()
            )),
            _ => Err(unknown(kind.word(), name, kind.shipped_names())),
        }
    }

    pub fn path(&self) -> &Path {
        let (Self::Shipped(_, path) | Self::Disk(path)) = self;
        path
    }

    /// Where the paths inside this file start from.
    pub fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(Path::new(""))
    }

    pub fn is_yaml(&self) -> bool {
        let ending = self.path().extension().unwrap_or_default();
        ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml")
    }

    /// The file beside this one with another ending, if there is one.
    pub fn beside(&self, ending: &str) -> Option<Self> {
        let mut other = self.clone();
        let (Self::Shipped(_, path) | Self::Disk(path)) = &mut other;
        if path
            .as_os_str()
            .as_encoded_bytes()
            .ends_with(b".urdf.xacro")
        {
            path.set_extension("");
        }
        path.set_extension(ending);
        other.exists().then_some(other)
    }

    fn exists(&self) -> bool {
        match self {
            Self::Shipped(kind, path) => kind.folder().get_file(path).is_some(),
            Self::Disk(path) => path.is_file(),
        }
    }

    pub fn read(&self) -> Result<String, InputError> {
        match self {
            Self::Shipped(kind, path) => {
                let text = kind
                    .folder()
                    .get_file(path)
                    .and_then(|file| file.contents_utf8());
                text.map(Into::into)
                    .ok_or_else(|| InputError::new(self, "no such file"))
            }
            Self::Disk(path) => text::read(path),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Shipped(Kind::Study, path) => write!(out, "studies/{}", path.display()),
            Self::Shipped(kind, path) => write!(out, "{}s/{}", kind.word(), path.display()),
            Self::Disk(path) => path.display().fmt(out),
        }
    }
}
