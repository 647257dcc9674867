//! Runs a sweep as a job array on a Slurm cluster, with one shard for each task.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The batch script, which is the same for every study.
///
/// Paths and names come as its arguments, so none is ever read as shell text. It opens its own log,
/// since Slurm would read a `%` or a `\` in the folder's path as a pattern.
const SCRIPT: &str = r#"#!/bin/sh
exec >>"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log" 2>&1
cd "$1" || exit 2
tasks=$2
shift 2
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$tasks" --threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
"#;

const SCRIPT_FILE: &str = "job.sh";

/// The options of `sbatch` that would hide the job's number, or change its tasks.
const REFUSED_OPTIONS: [&str; 6] = ["--quiet", "-Q", "--wait", "-W", "--array", "-a"];

/// The reason why a job could not be submitted, followed or cancelled.
#[derive(Debug, thiserror::Error)]
pub enum SlurmError {
    /// The user gave an option for `sbatch` that conflicts with those of the sweep.
    #[error("sbatch cannot be given {option}: the sweep chooses its tasks, and follows them")]
    RefusedOption { option: String },
    /// A file of the user's is where the batch script would be written.
    #[error("{path}: no sweep wrote this; move it, or choose another folder")]
    ForeignScript { path: PathBuf },
    /// The path of the working folder cannot be found.
    #[error("the working folder: {0}")]
    WorkingFolder(io::Error),
    /// The batch script cannot be written.
    #[error("{folder}: {cause}")]
    WriteScript { folder: PathBuf, cause: io::Error },
    /// One of Slurm's programs cannot be started.
    #[error("cannot run Slurm's {program}: {cause}")]
    CannotRun { program: String, cause: io::Error },
    /// One of Slurm's programs ended with an error.
    #[error("{program} failed: {stderr}")]
    Failed { program: String, stderr: String },
    /// `sbatch` succeeded, but did not print the number of a job.
    #[error("sbatch gave no job's number: {stdout:?}")]
    NoJobId { stdout: String },
}

/// A job array that Slurm has accepted.
pub struct SlurmJob {
    /// The number that Slurm gave the job.
    pub id: String,
    /// The cluster that runs the job, if it is not this machine's.
    cluster: Option<String>,
}

impl SlurmJob {
    /// Submits an array of `tasks` tasks, each of which runs `command` on its shard.
    ///
    /// The tasks run in the working folder and log to `folder`. `options` are passed to `sbatch`.
    pub fn submit(
        folder: &Path,
        tasks: usize,
        command: &[OsString],
        options: &[String],
    ) -> Result<Self, SlurmError> {
        check_request(folder, options)?;
        let working_folder = std::env::current_dir().map_err(SlurmError::WorkingFolder)?;
        if let Err(cause) = std::fs::write(folder.join(SCRIPT_FILE), SCRIPT) {
            let folder = folder.into();
            return Err(SlurmError::WriteScript { folder, cause });
        }
        let stdout = run(slurm_command("sbatch")
            .current_dir(folder)
            .args(["--parsable", "--job-name=lodestone", "--output=/dev/null"])
            .args(options)
            .arg(format!("--array=1-{tasks}"))
            .arg(SCRIPT_FILE)
            .arg(working_folder)
            .arg(tasks.to_string())
            .args(command))?;
        Self::parse(&stdout).ok_or(SlurmError::NoJobId { stdout })
    }

    /// Asks Slurm whether it would accept such a job, and submits nothing.
    pub fn dry_run(folder: &Path, tasks: usize, options: &[String]) -> Result<(), SlurmError> {
        check_request(folder, options)?;
        run(slurm_command("sbatch")
            .args(["--test-only", "--wrap=true"])
            .args(options)
            .arg(format!("--array=1-{tasks}")))?;
        Ok(())
    }

    /// Reads the `ID` or `ID;CLUSTER` that `sbatch --parsable` prints last.
    fn parse(stdout: &str) -> Option<Self> {
        let mut parts = stdout.lines().last()?.split(';');
        Some(Self {
            id: parts.next()?.parse::<u64>().ok()?.to_string(),
            cluster: parts.next().map(Into::into),
        })
    }

    /// Returns whether any task of the job is waiting or running.
    pub fn is_alive(&self) -> Result<bool, SlurmError> {
        let mut squeue = self.command_on_cluster("squeue");
        match run(squeue.args(["--noheader", "--format=%i", "--jobs", &self.id])) {
            Ok(tasks) => Ok(tasks.lines().any(|line| line.trim().starts_with(&self.id))),
            Err(SlurmError::Failed { stderr, .. }) if stderr.contains("Invalid job id") => {
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// Cancels every task of the job.
    pub fn cancel(&self) -> Result<(), SlurmError> {
        run(self.command_on_cluster("scancel").arg(&self.id))?;
        Ok(())
    }

    fn command_on_cluster(&self, program: &str) -> Command {
        let mut command = slurm_command(program);
        if let Some(cluster) = &self.cluster {
            command.arg(format!("--clusters={cluster}"));
        }
        command
    }
}

fn check_request(folder: &Path, options: &[String]) -> Result<(), SlurmError> {
    for option in options {
        if REFUSED_OPTIONS.contains(&option.split('=').next().unwrap_or(option)) {
            let option = option.clone();
            return Err(SlurmError::RefusedOption { option });
        }
    }
    let path = folder.join(SCRIPT_FILE);
    if std::fs::read(&path).is_ok_and(|text| text != SCRIPT.as_bytes()) {
        return Err(SlurmError::ForeignScript { path });
    }
    Ok(())
}

/// Prepares one of Slurm's programs without the user's filters, which could hide the job.
fn slurm_command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_") || text == "SBATCH_WAIT" {
            command.env_remove(name);
        }
    }
    command
}

/// Runs one of Slurm's programs, and returns its standard output.
fn run(command: &mut Command) -> Result<String, SlurmError> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => {
            let stderr = String::from_utf8_lossy(&output.stderr).trim().into();
            Err(SlurmError::Failed { program, stderr })
        }
        Err(cause) => Err(SlurmError::CannotRun { program, cause }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_on_another_cluster_is_followed_there() {
        for (stdout, options) in [
            ("41\n", &[][..]),
            ("a notice\n41;north\n", &["--clusters=north"]),
        ] {
            let job = SlurmJob::parse(stdout).unwrap();
            assert_eq!(job.id, "41");
            let scancel = job.command_on_cluster("scancel");
            assert_eq!(Vec::from_iter(scancel.get_args()), options);
        }
    }
}
