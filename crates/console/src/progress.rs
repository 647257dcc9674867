//! Progress bars and status lines, which rewrite themselves. They show only on a terminal.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use lodestone_model::Scenario;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// All the bars of this process. The log hides them while it writes a line.
pub(crate) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The delay before a bar first shows, so that a short run has none.
const FIRST_DRAW: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LOG_PERIOD: Duration = Duration::from_secs(10);
/// The most ticks between two readings of the clock, so that a run that turns slow is soon noticed.
/// It is a power of two.
const MAX_STRIDE: u64 = 32;

fn add_bar(length: Option<u64>, template: &str) -> ProgressBar {
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    BARS.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Returns a status line, whose text is set with `set_message`.
pub fn status_line() -> ProgressBar {
    add_bar(None, "{wide_msg}")
}

/// A progress bar that shows how far a run has come, and how fast it goes.
pub struct RunProgress {
    bar: ProgressBar,
    tick_s: f64,
    started: Instant,
    next_draw: Instant,
    last_clock_read: Instant,
    /// The number of ticks between readings of the clock, each of which takes a good part of a
    /// cheap tick.
    stride: u64,
}

impl RunProgress {
    /// Starts the progress bar of a run of this scenario.
    pub fn new(scenario: &Scenario) -> Self {
        let template = if scenario.last_tick.is_some() {
            "{wide_bar} {msg}, {eta} left"
        } else {
            "{msg}; Ctrl-C stops"
        };
        let bar = add_bar(scenario.last_tick, template);
        let started = Instant::now();
        Self {
            bar,
            tick_s: scenario.world.tick_s(),
            started,
            next_draw: started + FIRST_DRAW,
            last_clock_read: started,
            stride: 1,
        }
    }

    /// Notes that the run has reached this tick, and redraws the bar if that is due.
    pub fn update(&mut self, tick: u64) {
        if tick & (self.stride - 1) != 0 {
            return;
        }
        let now = Instant::now();
        let is_quick = now - self.last_clock_read < Duration::from_micros(50);
        self.last_clock_read = now;
        self.stride = if is_quick {
            MAX_STRIDE.min(2 * self.stride)
        } else {
            (self.stride / 2).max(1)
        };
        if now >= self.next_draw {
            self.next_draw = now + REDRAW;
            let time_s = tick as f64 * self.tick_s;
            self.bar.set_position(tick);
            self.bar.set_message(format!(
                "{time_s:.1} s at {:.1}× real time",
                time_s / (now - self.started).as_secs_f64()
            ));
        }
    }
}

/// A progress bar that counts finished jobs. With no terminal, it logs a line now and then.
pub struct JobProgress {
    bar: ProgressBar,
    /// The thread that keeps the time moving during a long job. It ends when the sender is dropped.
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl JobProgress {
    /// Starts a count of `what`, such as "runs", of which `done` are finished already.
    pub fn new(what: &'static str, total: Option<usize>, done: usize) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {pos} of {len} {msg} in {elapsed}, {eta} left",
            None => "{pos} {msg} in {elapsed}",
        };
        let bar = add_bar(total.map(|total| total as u64), template)
            .with_message(what)
            .with_position(done as u64);
        bar.reset_eta();
        let (sender, receiver) = mpsc::channel();
        let ticked_bar = bar.clone();
        let period = if bar.is_hidden() {
            LOG_PERIOD
        } else {
            FIRST_DRAW
        };
        let thread = std::thread::spawn(move || {
            while receiver.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                ticked_bar.tick();
                if ticked_bar.is_hidden() {
                    let of_total = total
                        .map(|total| format!(" of {total}"))
                        .unwrap_or_default();
                    tracing::info!(
                        "{}{of_total} {what} in {} s",
                        ticked_bar.position(),
                        ticked_bar.elapsed().as_secs()
                    );
                }
            }
        });
        Self {
            bar,
            ticker: Some((sender, thread)),
        }
    }

    /// Counts `more` finished jobs. Any thread may call it.
    pub fn add(&self, more: usize) {
        self.bar.inc(more as u64);
    }
}

impl Drop for JobProgress {
    fn drop(&mut self) {
        // The thread must let go of the bar, so that it is cleared before anything else is printed.
        if let Some((sender, thread)) = self.ticker.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
