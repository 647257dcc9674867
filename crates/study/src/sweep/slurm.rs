//! A sweep as an array of jobs on Slurm, each a shard.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

/// It is the same for every study. Paths and names come as its arguments, so none is ever read as shell text.
/// It opens its own log, since Slurm would read a `%` or a `\` in the folder's path as a pattern.
const SCRIPT: &str = r#"#!/bin/sh
exec >>"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log" 2>&1
cd "$1" || exit 2
tasks=$2
shift 2
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$tasks" --threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
"#;

const SCRIPT_FILE: &str = "job.sh";

/// They would hide the job's number, or change its tasks.
const REFUSED_OPTIONS: [&str; 6] = ["--quiet", "-Q", "--wait", "-W", "--array", "-a"];

pub struct SlurmJob {
    pub id: String,
    /// If it is not this machine's own.
    cluster: Option<String>,
}

impl SlurmJob {
    /// Each task runs `words` in the working folder. Its log goes to `folder`. `options` are for sbatch.
    pub fn submit(
        folder: &Path,
        tasks: usize,
        words: &[OsString],
        options: &[String],
    ) -> Result<Self, String> {
        check_request(folder, options)?;
        let here =
            std::env::current_dir().map_err(|cause| format!("the working folder: {cause}"))?;
        std::fs::write(folder.join(SCRIPT_FILE), SCRIPT)
            .map_err(|cause| format!("{}: {cause}", folder.display()))?;
        let mut sbatch = command("sbatch");
        sbatch
            .current_dir(folder)
            .args(["--parsable", "--job-name=lodestone", "--output=/dev/null"])
            .args(options);
        sbatch
            .arg(format!("--array=1-{tasks}"))
            .arg(SCRIPT_FILE)
            .arg(here)
            .arg(tasks.to_string())
            .args(words);
        let printed = printed(&mut sbatch)?;
        Self::named_in(&printed).ok_or_else(|| format!("sbatch gave no job's number: {printed:?}"))
    }

    /// Asks Slurm whether it would take such a job, and submits nothing.
    pub fn try_out(folder: &Path, tasks: usize, options: &[String]) -> Result<(), String> {
        check_request(folder, options)?;
        let mut sbatch = command("sbatch");
        sbatch
            .args(["--test-only", "--wrap=true"])
            .args(options)
            .arg(format!("--array=1-{tasks}"));
        printed(&mut sbatch).map(drop)
    }

    fn named_in(printed: &str) -> Option<Self> {
        let mut parts = printed.lines().last()?.split(';');
        Some(Self {
            id: parts.next()?.parse::<u64>().ok()?.to_string(),
            cluster: parts.next().map(Into::into),
        })
    }

    /// Whether any task waits or runs. The error is why Slurm cannot tell.
    pub fn is_alive(&self) -> Result<bool, String> {
        match printed(self.on_its_cluster("squeue").args([
            "--noheader",
            "--format=%i",
            "--jobs",
            &self.id,
        ])) {
            Err(cause) if cause.contains("Invalid job id") => Ok(false),
            other => other.map(|tasks| tasks.lines().any(|line| line.trim().starts_with(&self.id))),
        }
    }

    pub fn cancel(&self) -> Result<(), String> {
        printed(self.on_its_cluster("scancel").arg(&self.id)).map(drop)
    }

    fn on_its_cluster(&self, program: &str) -> Command {
        let mut own = command(program);
        own.args(self.cluster.iter().map(|name| format!("--clusters={name}")));
        own
    }
}

fn check_request(folder: &Path, options: &[String]) -> Result<(), String> {
    let is_refused =
        |option: &&String| REFUSED_OPTIONS.contains(&option.split('=').next().unwrap_or(option));
    if let Some(option) = options.iter().find(is_refused) {
        return Err(format!(
            "sbatch cannot be given {option}: the sweep chooses its tasks, and follows them"
        ));
    }
    let script = folder.join(SCRIPT_FILE);
    if std::fs::read(&script).is_ok_and(|text| text != SCRIPT.as_bytes()) {
        return Err(format!(
            "{}: no sweep wrote this; move it, or choose another folder",
            script.display()
        ));
    }
    Ok(())
}

/// Without the user's filters, which could hide the job.
fn command(program: &str) -> Command {
    let mut own = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_") || text == "SBATCH_WAIT" {
            own.env_remove(name);
        }
    }
    own
}

fn printed(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.output() {
        Ok(Output { status, stdout, .. }) if status.success() => {
            Ok(String::from_utf8_lossy(&stdout).into())
        }
        Ok(Output { stderr, .. }) => Err(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&stderr).trim()
        )),
        Err(cause) => Err(format!("cannot run Slurm's {program}: {cause}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_on_another_cluster_is_followed_there() {
        for (printed, options) in [
            ("41\n", &[][..]),
            ("a notice\n41;north\n", &["--clusters=north"]),
        ] {
            let job = SlurmJob::named_in(printed).unwrap();
            assert_eq!(job.id, "41");
            assert_eq!(
                Vec::from_iter(job.on_its_cluster("scancel").get_args()),
                options
            );
        }
    }
}
