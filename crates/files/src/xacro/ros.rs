//! Runs ROS's `xacro` in a Python process. `expand.py` is the other end.
//!
//! The two exchange lines of JSON. Python asks for each file and package, so these are found,
//! decoded and limited as all other input is, and we learn what the model depends on.

use super::{Arguments, XacroError, XacroExpansion};
use crate::package;
use lodestone_input::{UnknownName, text};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

const SCRIPT: &str = include_str!("expand.py");
const PYTHON_VARIABLE: &str = "LODESTONE_PYTHON";

static HOST_PYTHON: OnceLock<PathBuf> = OnceLock::new();

/// Names the interpreter that this library is loaded in. `pip` has installed `xacro` for that one.
pub fn use_python_for_xacro(interpreter: PathBuf) {
    HOST_PYTHON.get_or_init(|| interpreter);
}

/// A message from Python: a request for a file or a package, or the outcome.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PythonMessage {
    Read {
        path: PathBuf,
    },
    Find {
        package: String,
        from_file: PathBuf,
    },
    Expanded {
        urdf: String,
        warnings: Vec<String>,
        used_arguments: Vec<String>,
    },
    Failed {
        cause: String,
    },
    NotInstalled {
        cause: String,
    },
}

/// Expands a file on disk with ROS's `xacro`.
pub fn expand(file: &Path, arguments: &Arguments) -> Result<XacroExpansion, XacroError> {
    let python = python();
    let not_installed = |cause| XacroError::NotInstalled {
        python: python.clone(),
        cause,
    };
    let mut child = Command::new(&python)
        .args(["-c", SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|cause| not_installed(cause.to_string()))?;
    let mut files = BTreeMap::new();
    let outcome = serve_requests(&mut child, file, arguments, &mut files);
    // The child's pipes are closed by now, which ends it.
    let status = child.wait()?;
    match outcome {
        Ok(PythonMessage::Expanded {
            urdf,
            mut warnings,
            used_arguments,
        }) => {
            for (name, _) in arguments {
                if !used_arguments.contains(name) {
                    let known = used_arguments.iter().map(String::as_str);
                    let advice = UnknownName::new("argument", name, known);
                    warnings.push(format!("xacro_args.{name} has no effect: {advice}"));
                }
            }
            Ok(XacroExpansion {
                urdf,
                files,
                warnings,
            })
        }
        Ok(PythonMessage::Failed { cause }) => Err(XacroError::Refused { message: cause }),
        Ok(PythonMessage::NotInstalled { cause }) => Err(not_installed(cause)),
        Ok(PythonMessage::Read { .. } | PythonMessage::Find { .. }) | Err(_) => {
            Err(XacroError::PythonEnded { python, status })
        }
    }
}

/// Chooses the interpreter: the host, the one that the user names, or that of the `xacro` command.
fn python() -> PathBuf {
    if let Some(host) = HOST_PYTHON.get() {
        return host.clone();
    }
    if let Some(named) = std::env::var_os(PYTHON_VARIABLE) {
        return named.into();
    }
    // pip puts the command beside this program, in an environment that need not be active.
    let this_program = std::env::current_exe().unwrap_or_default();
    let mut folders = Vec::from_iter(this_program.parent().map(PathBuf::from));
    folders.extend(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    // pipx links the command to a virtual environment of its own.
    let command = folders
        .iter()
        .find_map(|folder| folder.join("xacro").canonicalize().ok());
    let beside_command = command.map(|command| command.with_file_name("python3"));
    beside_command
        .filter(|python| python.is_file())
        .unwrap_or("python3".into())
}

/// Answers Python's requests until it sends its outcome. Each file that it reads is put in `files`.
fn serve_requests(
    child: &mut Child,
    file: &Path,
    arguments: &Arguments,
    files: &mut BTreeMap<PathBuf, String>,
) -> io::Result<PythonMessage> {
    let mut to_python = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut from_python =
        BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).lines();
    let mut reply = json!({"file": file.to_string_lossy(), "arguments": arguments});
    loop {
        to_python.write_all(format!("{reply}\n").as_bytes())?;
        let line = from_python.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        reply = match serde_json::from_str(&line)? {
            // Opening a pipe would wait for ever, so this is checked first.
            PythonMessage::Read { path } if !path.is_file() => {
                json!({"Err": "there is no such file"})
            }
            PythonMessage::Read { path } => match text::read(&path) {
                Ok(text) => {
                    files.insert(path, text.clone());
                    json!({"Ok": text})
                }
                Err(error) => json!({"Err": error.to_string()}),
            },
            PythonMessage::Find { package, from_file } => {
                let found = package::find(&package, file)
                    .or_else(|error| package::find(&package, &from_file).or(Err(error)));
                match found {
                    Ok(folder) => json!({"Ok": folder.to_string_lossy()}),
                    Err(error) => json!({"Err": error.to_string()}),
                }
            }
            outcome => return Ok(outcome),
        };
    }
}
