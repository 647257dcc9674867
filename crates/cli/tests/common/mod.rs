//! Runs the program in a folder of its own, with no ROS.

use std::fs;
use std::process::Command;
use tempfile::TempDir;

pub struct Shell(pub TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Shell {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    pub fn run(&self, line: &str) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lodestone"));
        let output = command
            .args(line.split(' '))
            .current_dir(&self.0)
            .env_clear()
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 0, "{}", ran.err);
        ran.out
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, code: i32, cause: &str) {
        let ran = self.run(line);
        assert!(
            ran.code == code && ran.err.contains(cause),
            "{line} gave {}: {}",
            ran.code,
            ran.err
        );
    }

    pub fn summary(&self, folder: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.0.path().join(folder).join("summary.json")).unwrap())
            .unwrap()
    }
}
