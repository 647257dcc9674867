//! Lines that rewrite themselves. They show only on a terminal.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use lodestone_model::Scenario;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub(crate) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A run that ends sooner shows no bar.
const FIRST_DRAW: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LOG_PERIOD: Duration = Duration::from_secs(10);
/// The most ticks between two looks at the clock, so that a run that turns slow is soon seen to. A power of two.
const MAX_STRIDE: u64 = 32;

fn line(length: Option<u64>, template: &str) -> ProgressBar {
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    BARS.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

/// One line of text, set with `set_message`.
pub fn status_line() -> ProgressBar {
    line(None, "{wide_msg}")
}

/// How far a run has come.
pub struct Progress {
    bar: ProgressBar,
    tick_s: f64,
    started: Instant,
    next_draw: Instant,
    /// Reading the clock takes a good part of a cheap tick, so it does that every so many.
    last_look: Instant,
    stride: u64,
}

impl Progress {
    pub fn new(scenario: &Scenario) -> Self {
        let template = if scenario.last_tick.is_some() {
            "{wide_bar} {msg}, {eta} left"
        } else {
            "{msg}; Ctrl-C stops"
        };
        let (bar, started) = (line(scenario.last_tick, template), Instant::now());
        Self {
            bar,
            tick_s: scenario.world.tick_s(),
            started,
            next_draw: started + FIRST_DRAW,
            last_look: started,
            stride: 1,
        }
    }

    pub fn update(&mut self, tick: u64) {
        if tick & (self.stride - 1) != 0 {
            return;
        }
        let now = Instant::now();
        let is_quick =
            now - std::mem::replace(&mut self.last_look, now) < Duration::from_micros(50);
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

/// How many things have been done, and in what time. With no terminal, it logs a line now and then.
pub struct Count {
    bar: ProgressBar,
    /// Keeps the time moving while one thing takes long. It ends when the sender is dropped.
    clock: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Count {
    pub fn new(what: &'static str, all: Option<usize>, done: usize) -> Self {
        let template = match all {
            Some(_) => "{wide_bar} {pos} of {len} {msg} in {elapsed}, {eta} left",
            None => "{pos} {msg} in {elapsed}",
        };
        let bar = line(all.map(|all| all as u64), template)
            .with_message(what)
            .with_position(done as u64);
        bar.reset_eta();
        let (sender, receiver) = mpsc::channel();
        let shown = bar.clone();
        let period = if bar.is_hidden() {
            LOG_PERIOD
        } else {
            FIRST_DRAW
        };
        let thread = std::thread::spawn(move || {
            while receiver.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                shown.tick();
                if shown.is_hidden() {
                    let of = all.map(|all| format!(" of {all}")).unwrap_or_default();
                    tracing::info!(
                        "{}{of} {what} in {} s",
                        shown.position(),
                        shown.elapsed().as_secs()
                    );
                }
            }
        });
        Self {
            bar,
            clock: Some((sender, thread)),
        }
    }

    /// From any thread.
    pub fn add(&self, more: usize) {
        self.bar.inc(more as u64);
    }
}

impl Drop for Count {
    fn drop(&mut self) {
        // The thread must let go of the bar, so that the bar is cleared before anything else is printed.
        if let Some((sender, thread)) = self.clock.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
