//! A sweep as an array of jobs on Slurm, each a shard.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

/// It is the same for every study. Paths and names come as its arguments, so none is ever read as shell text.
/// It opens its own log, since Slurm would read a `%` or a `\` in the folder's path as a pattern.
const SCRIPT: &str = r#"#!/bin/sh
exec >"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log" 2>&1
cd "$1" || exit 2
tasks=$2
shift 2
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$tasks" --threads "${SLURM_CPUS_PER_TASK:-1}"
"#;

pub struct SlurmJob {
    pub id: String,
}

impl SlurmJob {
    /// Each task runs `words` in the working folder. Its log goes to `folder`. `options` are for sbatch.
    pub fn submit(folder: &Path, tasks: usize, words: &[OsString], options: &[String]) -> Result<Self, String> {
        let here = std::env::current_dir().map_err(|cause| format!("the working folder: {cause}"))?;
        std::fs::write(folder.join("job.sh"), SCRIPT).map_err(|cause| format!("{}: {cause}", folder.display()))?;
        let mut sbatch = Command::new("sbatch");
        sbatch.current_dir(folder).args(["--parsable", "--job-name=lodestone", "--output=/dev/null"]).args(options);
        sbatch.arg(format!("--array=1-{tasks}")).arg("job.sh").arg(here).arg(tasks.to_string()).args(words);
        let printed = printed(&mut sbatch)?;
        let id = printed.lines().last().and_then(|line| line.split(';').next()).filter(|id| id.parse::<u64>().is_ok());
        id.map(|id| Self { id: id.into() }).ok_or_else(|| format!("sbatch gave no job's number: {printed:?}"))
    }

    /// Whether any task waits or runs. The error is why Slurm cannot tell.
    pub fn is_alive(&self) -> Result<bool, String> {
        match printed(Command::new("squeue").args(["--noheader", "--format=%i", "--jobs", &self.id])) {
            Err(cause) if cause.contains("Invalid job id") => Ok(false),
            other => other.map(|tasks| !tasks.trim().is_empty()),
        }
    }

    pub fn cancel(&self) -> Result<(), String> {
        printed(Command::new("scancel").arg(&self.id)).map(drop)
    }
}

fn printed(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.output() {
        Ok(Output { status, stdout, .. }) if status.success() => Ok(String::from_utf8_lossy(&stdout).into()),
        Ok(Output { stderr, .. }) => Err(format!("{program} failed: {}", String::from_utf8_lossy(&stderr).trim())),
        Err(cause) => Err(format!("cannot run Slurm's {program}: {cause}")),
    }
}
