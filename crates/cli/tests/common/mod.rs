//! Runs the `lodestone` program in a temporary folder, with no ROS, and reads what it writes.

// Each test file compiles this module for itself, and uses only some of it.
#![allow(dead_code)]

use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The path of the program under test.
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_lodestone");

/// The cells of one row of a CSV table, by the names of their columns.
pub type CsvRow = HashMap<String, String>;

/// A temporary working folder in which to run the program. It is deleted when this is dropped.
pub struct Sandbox(TempDir);

/// What a finished process printed, and its exit status.
#[derive(Debug)]
pub struct Transcript {
    /// The exit status.
    pub code: i32,
    /// The text on standard output.
    pub stdout: String,
    /// The text on standard error, which has the errors and warnings.
    pub stderr: String,
}

impl Transcript {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let Some(code) = output.status.code() else {
            panic!("it ended with {}: {stderr:.500}", output.status);
        };
        Self {
            code,
            stdout,
            stderr,
        }
    }

    /// Asserts the exit status, and that standard error contains each of `texts`.
    #[track_caller]
    pub fn assert_exit(&self, code: i32, texts: &[&str]) {
        let Self {
            code: found,
            stderr,
            ..
        } = self;
        assert!(
            *found == code && texts.iter().all(|text| stderr.contains(text)),
            "expected status {code} and {texts:?}, got {found}: {stderr:.2000}"
        );
    }
}

impl Sandbox {
    /// Creates an empty folder.
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a folder with `files`, each given by its name and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::empty();
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// Creates a copy of one of the folders in the repository's `tests/cases`.
    pub fn with_case(name: &str) -> Self {
        let sandbox = Self::empty();
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
        for file in cases.join(name).read_dir().unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), sandbox.path(file.file_name())).unwrap();
        }
        sandbox
    }

    /// Returns the full path of a file in the folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Reads a text file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Reads a JSON file.
    pub fn json(&self, name: &str) -> Value {
        self.read(name).parse().unwrap()
    }

    /// Reads the `summary.json` of the run in `folder`.
    pub fn summary(&self, folder: &str) -> Value {
        self.json(&format!("{folder}/summary.json"))
    }

    /// Reads the bytes of the bag of the run in `folder`.
    pub fn bag(&self, folder: &str) -> Vec<u8> {
        fs::read(self.path(folder).join("bag/bag_0.mcap")).unwrap()
    }

    /// Reads the `cases.csv` of the sweep in `folder`.
    pub fn cases(&self, folder: &str) -> Vec<CsvRow> {
        csv_rows(&self.read(&format!("{folder}/cases.csv")))
    }

    /// Prepares the program with an empty environment. `line` is its arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        // The output of a test that fails then ends with the command that it ran last.
        println!("lodestone {line}");
        let mut command = Command::new(PROGRAM);
        command.args(line.split(' '));
        command.current_dir(&self.0).env_clear();
        command
    }

    /// Runs the program with the arguments in `line`.
    pub fn run(&self, line: &str) -> Transcript {
        Transcript::of(&mut self.command(line))
    }

    /// Asserts that the program succeeds, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        output.assert_exit(0, &[]);
        output.stdout
    }

    /// Asserts that the program succeeds, with `text` on standard output.
    #[track_caller]
    pub fn assert_prints(&self, line: &str, text: &str) {
        let stdout = self.ok(line);
        assert!(stdout.contains(text), "expected {text:?} in: {stdout}");
    }

    /// Asserts that the program succeeds, with `text` on standard error.
    #[track_caller]
    pub fn assert_logs(&self, line: &str, text: &str) {
        self.run(line).assert_exit(0, &[text]);
    }

    /// Asserts that the run fails, with status 1 and `cause` on standard error.
    #[track_caller]
    pub fn assert_fails(&self, line: &str, cause: &str) {
        self.run(line).assert_exit(1, &[cause]);
    }

    /// Asserts that the input is refused, with status 2 and `cause` on standard error.
    #[track_caller]
    pub fn assert_refused(&self, line: &str, cause: &str) {
        self.run(line).assert_exit(2, &[cause]);
    }
}

/// Parses a CSV table whose first line names its columns.
pub fn csv_rows(table: &str) -> Vec<CsvRow> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

/// Returns the number in one cell of `row`.
pub fn number(row: &CsvRow, column: &str) -> f64 {
    row[column].parse().unwrap()
}
