//! `sweep` and `fit`.

use crate::outcome::failure;
use crate::simulate::ControllerArgs;
use clap::Args;
use lodestone_console::{Count, Failure, new_numbered_folder, print};
use lodestone_study::{Fit, Journal, Results, Shard, SlurmJob, Study, on_threads};
use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const STOP_POLL: Duration = Duration::from_millis(50);
const JOURNAL_POLL: Duration = Duration::from_secs(2);
/// Clusters ask that squeue be called seldom, so the wait between calls doubles up to this.
const LONGEST_SLURM_WAIT: Duration = Duration::from_secs(30);
/// For how long it may fail, as while Slurm's controller restarts.
const SLURM_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Args)]
struct Common {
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

#[derive(Args)]
pub struct SweepArgs {
    /// A study's file or a shipped name
    study: String,
    #[command(flatten)]
    common: Common,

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

#[derive(Args)]
pub struct FitArgs {
    /// A YAML file that names the scenario, the parameters and the data
    file: PathBuf,
    #[command(flatten)]
    common: Common,
}

impl Common {
    fn folder(&self, name: &str) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| new_numbered_folder(name))
    }

    fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
        on_threads(self.threads.map(|own| own.get().into()), work).map_err(Failure::Run)
    }
}

pub fn sweep(args: &SweepArgs) -> Result<(), Failure> {
    let study = Study::load(&args.study, &args.common.settings, args.guest.controller())?;
    let (folder, shares) = (
        args.common.folder(&study.name),
        args.slurm || args.shard.is_some(),
    );
    if args.slurm && args.common.force {
        // The results that are there go only once Slurm is known to take the job.
        SlurmJob::try_out(&folder, args.tasks.get().into(), &args.sbatch).map_err(Failure::Run)?;
    }
    let journal =
        Journal::open(&study, &folder, args.shard, shares, args.common.force).map_err(failure)?;
    let (pending, all, stop) = (
        journal.pending(&study)?,
        study.cases().len(),
        lodestone_console::stop_flag()?,
    );
    tracing::info!(
        "{} of {all} cases to run, in {}",
        pending.len(),
        folder.display()
    );
    {
        let count = Count::new("cases", Some(pending.len()), 0);
        if args.slurm && !pending.is_empty() {
            follow_on_slurm(args, &study, &journal, &count, &stop)?;
        } else {
            args.common
                .on_threads(|| study.run(&pending, &journal, &stop, || count.add(1)))?
                .map_err(Failure::run)?;
        }
    }
    match Results::read(&study, &journal)? {
        Some(results) => {
            let files = results.save(&folder, args.parquet).map_err(Failure::run)?;
            results.log_warnings();
            print(&results);
            list(&files);
            if results.have_all_failed() {
                return Err(Failure::run("every case failed"));
            }
        }
        None if stop.load(Ordering::Relaxed) => {
            return Err(Failure::Run(format!(
                "stopped; the same command with --out {} goes on",
                folder.display()
            )));
        }
        None if args.shard.is_some() => tracing::info!("this shard is done, and others are not"),
        None => {
            let (left, folder) = (journal.pending(&study)?.len(), folder.display());
            return Err(Failure::Run(format!(
                "the job ended with {left} cases not run; see the logs in {folder}, and run this again to go on"
            )));
        }
    }
    Ok(())
}

fn follow_on_slurm(
    args: &SweepArgs,
    study: &Study,
    journal: &Journal,
    count: &Count,
    stop: &AtomicBool,
) -> Result<(), Failure> {
    let mut words: Vec<OsString> = vec![
        std::env::current_exe().map_err(Failure::run)?.into(),
        "sweep".into(),
    ];
    let mut out = OsString::from("--out=");
    out.push(&journal.folder);
    let name = if args.study.starts_with('-') {
        format!("./{}", args.study)
    } else {
        args.study.clone()
    };
    words.extend(
        [name.into(), out].into_iter().chain(
            args.common
                .settings
                .iter()
                .map(|own| format!("--set={own}").into()),
        ),
    );
    words.extend(
        args.guest
            .controller()
            .map(|own| format!("--controller={}", own.0).into()),
    );
    let mut left = journal.pending(study)?.len();
    let job = SlurmJob::submit(
        &journal.folder,
        left.min(args.tasks.get().into()),
        &words,
        &args.sbatch,
    )
    .map_err(Failure::Run)?;
    tracing::info!("submitted job {}", job.id);
    let (mut wait, mut asked, mut answered) = (JOURNAL_POLL, Instant::now(), Instant::now());
    loop {
        let since = Instant::now();
        while since.elapsed() < JOURNAL_POLL {
            if stop.load(Ordering::Relaxed) {
                return job.cancel().map_err(Failure::Run);
            }
            std::thread::sleep(STOP_POLL);
        }
        let now = journal.pending(study)?.len();
        count.add(std::mem::replace(&mut left, now).saturating_sub(now));
        if left > 0 && asked.elapsed() < wait {
            continue;
        }
        (wait, asked) = (LONGEST_SLURM_WAIT.min(2 * wait), Instant::now());
        match job.is_alive() {
            Ok(false) => return Ok(()),
            Ok(true) => answered = asked,
            Err(cause) if answered.elapsed() > SLURM_PATIENCE => {
                return Err(Failure::Run(format!(
                    "{cause}; job {} may still run",
                    job.id
                )));
            }
            Err(_) => {}
        }
    }
}

pub fn fit(FitArgs { file, common }: &FitArgs) -> Result<(), Failure> {
    let fit = Fit::load(file, &common.settings).map_err(failure)?;
    let folder = common.folder(&fit.name);
    fit.claim(&folder, common.force)?;
    let count = Count::new("trials", None, 0);
    let tuned = common
        .on_threads(|| fit.run(|| count.add(1)))?
        .map_err(Failure::Run)?;
    drop(count);
    tuned
        .warnings
        .iter()
        .for_each(|warning| tracing::warn!("with the tuned values: {warning}"));
    print(&tuned);
    list(
        &common
            .on_threads(|| tuned.save(&folder))?
            .map_err(Failure::run)?,
    );
    tuned
        .fault()
        .map_or(Ok(()), |cause| Err(Failure::run(cause)))
}

fn list(files: &[PathBuf]) {
    for file in files {
        print(format_args!("  saved    {}\n", file.display()));
    }
}
