//! The commands `sweep` and `fit`, which run a scenario many times.

use crate::outcome::to_failure;
use crate::simulate::ControllerArgs;
use clap::Args;
use lodestone_console::{Failure, JobProgress, new_numbered_folder, print};
use lodestone_study::{
    Fit, Journal, JournalOptions, Shard, SlurmJob, Study, SweepResults, on_threads,
};
use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often the wait for a Slurm job looks for Ctrl-C.
const STOP_POLL: Duration = Duration::from_millis(50);
/// How often the wait for a Slurm job counts the finished cases.
const JOURNAL_POLL: Duration = Duration::from_secs(2);
/// Clusters ask that squeue be called seldom, so the wait between calls doubles up to this.
const MAX_SQUEUE_INTERVAL: Duration = Duration::from_secs(30);
/// For how long squeue may fail, as it does while Slurm's controller restarts.
const SQUEUE_TIMEOUT: Duration = Duration::from_secs(120);

// The flags that `sweep` and `fit` share.
#[derive(Args)]
struct StudyArgs {
    /// Where to write [default: runs/NAME-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Override a value of this file, or of its scenario
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,

    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,

    /// Replace the results that --out holds
    #[arg(long)]
    force: bool,
}

/// The arguments of `lodestone sweep`.
#[derive(Args)]
pub struct SweepArgs {
    /// A study's file or a shipped name
    study: String,
    #[command(flatten)]
    common: StudyArgs,

    #[command(flatten)]
    guest: ControllerArgs,

    /// Write cases.parquet beside cases.csv
    #[arg(long)]
    parquet: bool,

    /// Run only every nth case, from the ith. The shard that finishes last writes the table
    #[arg(long, value_name = "I/N", requires = "out", conflicts_with = "force")]
    shard: Option<Shard>,

    /// Run the cases as a job array on Slurm, which must share this folder, and wait for it
    #[arg(long, conflicts_with_all = ["shard", "threads"])]
    slurm: bool,

    /// How many jobs the array has
    #[arg(long, value_name = "N", default_value = "8", requires = "slurm")]
    tasks: NonZeroU16,

    /// An option for sbatch, as in --sbatch=--partition=short
    #[arg(
        long,
        value_name = "OPTION",
        requires = "slurm",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,
}

/// The arguments of `lodestone fit`.
#[derive(Args)]
pub struct FitArgs {
    /// A YAML file that names the scenario, the parameters and the data
    file: PathBuf,
    #[command(flatten)]
    common: StudyArgs,
}

impl StudyArgs {
    fn folder(&self, name: &str) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| new_numbered_folder(name))
    }

    fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
        let count = self.threads.map(|count| count.get().into());
        on_threads(count, work).map_err(Failure::run)
    }
}

/// Runs the cases of a study that are still to run, and writes its results once none is left.
pub fn sweep(args: &SweepArgs) -> Result<(), Failure> {
    let common = &args.common;
    let study = Study::load(&args.study, &common.settings, args.guest.controller())?;
    let folder = common.folder(&study.name);
    if args.slurm && common.force {
        // The results that are there go only once Slurm is known to take the job.
        SlurmJob::dry_run(&folder, args.tasks.get().into(), &args.sbatch).map_err(Failure::run)?;
    }
    let options = JournalOptions {
        shard: args.shard,
        is_shared: args.slurm || args.shard.is_some(),
        replace: common.force,
    };
    let journal = Journal::open(&study, &folder, options).map_err(to_failure)?;
    let pending = journal.pending(&study)?;
    let stop = lodestone_console::stop_flag()?;
    let total = study.cases().len();
    let folder = folder.display();
    tracing::info!("{} of {total} cases to run, in {folder}", pending.len());

    let progress = JobProgress::new("cases", Some(pending.len()), 0);
    if args.slurm && !pending.is_empty() {
        run_on_slurm(args, &study, &journal, &progress, &stop)?;
    } else {
        let run = || study.run(&pending, &journal, &stop, || progress.add(1));
        common.on_threads(run)?.map_err(Failure::run)?;
    }
    drop(progress);

    if let Some(results) = SweepResults::read(&study, &journal)? {
        return save_and_print(&results, &journal, args.parquet);
    }
    if stop.load(Ordering::Relaxed) {
        let message = format!("stopped; the same command with --out {folder} goes on");
        return Err(Failure::Run(message));
    }
    if args.shard.is_some() {
        tracing::info!("this shard is done, and others are not");
        return Ok(());
    }
    let remaining = journal.pending(&study)?.len();
    Err(Failure::Run(format!(
        "the job ended with {remaining} cases not run; see the logs in {folder}, \
         and run this again to go on"
    )))
}

fn save_and_print(results: &SweepResults, journal: &Journal, parquet: bool) -> Result<(), Failure> {
    let saved = results.save(&journal.folder, parquet);
    let files = saved.map_err(Failure::run)?;
    results.log_warnings();
    print(results);
    print_saved(&files);
    if results.have_all_failed() {
        return Err(Failure::run("every case failed"));
    }
    Ok(())
}

/// Returns the command that each task of a Slurm job runs, without its shard.
fn task_command(args: &SweepArgs, journal: &Journal) -> Result<Vec<OsString>, Failure> {
    let program = std::env::current_exe().map_err(Failure::run)?;
    // A name that starts with a dash would be read as a flag.
    let prefix = if args.study.starts_with('-') {
        "./"
    } else {
        ""
    };
    let study = format!("{prefix}{}", args.study);
    let mut out = OsString::from("--out=");
    out.push(&journal.folder);
    let mut words = vec![program.into(), "sweep".into(), study.into(), out];
    for setting in &args.common.settings {
        words.push(format!("--set={setting}").into());
    }
    if let Some(controller) = args.guest.controller() {
        words.push(format!("--controller={}", controller.0).into());
    }
    Ok(words)
}

/// Submits the pending cases as a job array and waits until it ends. Ctrl-C cancels it.
fn run_on_slurm(
    args: &SweepArgs,
    study: &Study,
    journal: &Journal,
    progress: &JobProgress,
    stop: &AtomicBool,
) -> Result<(), Failure> {
    let command = task_command(args, journal)?;
    let mut remaining = journal.pending(study)?.len();
    let tasks = remaining.min(args.tasks.get().into());
    let job =
        SlurmJob::submit(&journal.folder, tasks, &command, &args.sbatch).map_err(Failure::run)?;
    tracing::info!("submitted job {}", job.id);
    let mut squeue_interval = JOURNAL_POLL;
    let mut last_asked = Instant::now();
    let mut last_answered = last_asked;
    loop {
        let wait_start = Instant::now();
        while wait_start.elapsed() < JOURNAL_POLL {
            if stop.load(Ordering::Relaxed) {
                return job.cancel().map_err(Failure::run);
            }
            std::thread::sleep(STOP_POLL);
        }
        let remaining_before = remaining;
        remaining = journal.pending(study)?.len();
        progress.add(remaining_before.saturating_sub(remaining));
        if remaining > 0 && last_asked.elapsed() < squeue_interval {
            continue;
        }
        squeue_interval = MAX_SQUEUE_INTERVAL.min(2 * squeue_interval);
        last_asked = Instant::now();
        match job.is_alive() {
            Ok(false) => return Ok(()),
            Ok(true) => last_answered = last_asked,
            Err(cause) if last_answered.elapsed() > SQUEUE_TIMEOUT => {
                let message = format!("{cause}; job {} may still run", job.id);
                return Err(Failure::Run(message));
            }
            Err(_) => {}
        }
    }
}

/// Tunes the parameters of a fit, and prints and saves what it found.
pub fn fit(FitArgs { file, common }: &FitArgs) -> Result<(), Failure> {
    let fit = Fit::load(file, &common.settings).map_err(to_failure)?;
    let folder = common.folder(&fit.name);
    fit.prepare_folder(&folder, common.force)?;
    let progress = JobProgress::new("trials", None, 0);
    let search = || fit.run(|| progress.add(1));
    let result = common.on_threads(search)?.map_err(Failure::run)?;
    drop(progress);
    for warning in &result.warnings {
        tracing::warn!("with the tuned values: {warning}");
    }
    print(&result);
    let saved = common.on_threads(|| result.save(&folder))?;
    print_saved(&saved.map_err(Failure::run)?);
    result.check_quality().map_err(Failure::run)
}

fn print_saved(files: &[PathBuf]) {
    for file in files {
        print(format_args!("  saved    {}\n", file.display()));
    }
}
