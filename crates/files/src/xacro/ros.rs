//! Runs ROS's `xacro` in a Python process. `expand.py` is the other end.
//!
//! The two exchange lines of JSON. Python asks for each file and package, so these are found, decoded and limited as
//! all other input is, and we learn what the model depends on.

use super::{Arguments, Expansion};
use crate::package;
use lodestone_input::{text, unknown};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

const SCRIPT: &str = include_str!("expand.py");
const PYTHON_VARIABLE: &str = "LODESTONE_PYTHON";
const HOW_TO_INSTALL: &str = "install it with `pip install xacro`, `pipx install xacro` or \
    `apt install ros-$ROS_DISTRO-xacro`, or name a Python that has it in LODESTONE_PYTHON";

static HOST_PYTHON: OnceLock<PathBuf> = OnceLock::new();

/// Names the interpreter that this library is loaded in. `pip` has installed `xacro` for that one.
pub fn use_python_for_xacro(interpreter: PathBuf) {
    HOST_PYTHON.get_or_init(|| interpreter);
}

/// What Python says.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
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

pub fn expand(file: &Path, arguments: &Arguments) -> Result<Expansion, String> {
    let python = python();
    let not_installed = |cause: String| {
        format!(
            "this file needs ROS's xacro, which {} cannot run ({cause}); {HOW_TO_INSTALL}",
            python.display()
        )
    };
    let mut command = Command::new(&python);
    command
        .args(["-c", SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command
        .spawn()
        .map_err(|cause| not_installed(cause.to_string()))?;
    let mut files = BTreeMap::new();
    let last_message = answer_questions(&mut child, file, arguments, &mut files);
    // Its pipes are closed by now, which ends it.
    let status = child.wait().map_err(|cause| cause.to_string())?;
    match last_message {
        Ok(Message::Expanded {
            urdf,
            mut warnings,
            used_arguments,
        }) => {
            for (name, _) in arguments
                .iter()
                .filter(|(name, _)| !used_arguments.contains(name))
            {
                let advice = unknown("argument", name, used_arguments.iter().map(String::as_str));
                warnings.push(format!("xacro_args.{name} has no effect: {advice}"));
            }
            Ok(Expansion {
                urdf,
                files,
                warnings,
            })
        }
        Ok(Message::Failed { cause }) => Err(cause),
        Ok(Message::NotInstalled { cause }) => Err(not_installed(cause)),
        Ok(Message::Read { .. } | Message::Find { .. }) | Err(_) => Err(format!(
            "{} ended before xacro had expanded it ({status}); it may have run out of time or memory",
            python.display()
        )),
    }
}

/// The interpreter to run: the host, the one that the user names, or the one that the `xacro` command belongs to.
fn python() -> PathBuf {
    if let Some(host) = HOST_PYTHON.get() {
        return host.clone();
    }
    if let Some(named) = std::env::var_os(PYTHON_VARIABLE) {
        return named.into();
    }
    // pipx links the command to a virtual environment of its own.
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let command =
        std::env::split_paths(&folders).find_map(|folder| folder.join("xacro").canonicalize().ok());
    let beside_command = command.map(|command| command.with_file_name("python3"));
    beside_command
        .filter(|python| python.is_file())
        .unwrap_or("python3".into())
}

/// Returns the first message that is not a question. The files that Python has read are added to `files`.
fn answer_questions(
    child: &mut Child,
    file: &Path,
    arguments: &Arguments,
    files: &mut BTreeMap<PathBuf, String>,
) -> io::Result<Message> {
    let mut to_python = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut from_python =
        BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).lines();
    let mut reply = json!({"file": file.to_string_lossy(), "arguments": arguments});
    loop {
        to_python.write_all(format!("{reply}\n").as_bytes())?;
        let line = from_python.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        reply = match serde_json::from_str(&line)? {
            Message::Read { path } => {
                json!(read(&path).inspect(|text| drop(files.insert(path, text.clone()))))
            }
            Message::Find {
                package: name,
                from_file,
            } => {
                let folder = package::find(&name, file)
                    .or_else(|cause| package::find(&name, &from_file).or(Err(cause)));
                json!(folder.map(|folder| folder.to_string_lossy().into_owned()))
            }
            last => return Ok(last),
        };
    }
}

fn read(path: &Path) -> Result<String, String> {
    // Checked before opening, which would wait for ever on a pipe.
    if !path.is_file() {
        return Err("there is no such file".into());
    }
    text::read(path).map_err(|error| error.to_string())
}
