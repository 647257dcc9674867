//! Shows that a long tick is still under way, and lets Ctrl-C end it.

use crate::status_line;
use indicatif::ProgressBar;
use lodestone_physics::checkpoint::CheckpointGuard;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The time that a tick has to finish after Ctrl-C, so that an ordinary run stops between two
/// ticks.
const STOP_GRACE: Duration = Duration::from_millis(200);
/// A tick that takes this long gets a line of its own.
const SLOW_TICK: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// With no terminal, the time between lines in the log.
const LOG_PERIOD: Duration = Duration::from_secs(5);

/// Watches the ticks that this thread computes, for as long as it lives.
///
/// Once `stop` is set it abandons a long tick, so the work must run inside `catch_abandoned`.
pub struct SlowTicks {
    state: Rc<RefCell<SlowTickState>>,
    _watch: CheckpointGuard,
}

struct SlowTickState {
    /// How the lines begin, such as "the tick".
    subject: String,
    stop: Arc<AtomicBool>,
    stop_seen: Option<Instant>,
    /// The simulated time at which the present tick begins.
    start_s: f64,
    /// The moment at which the present tick reached its first checkpoint.
    began: Option<Instant>,
    /// The status line, which exists only while a tick is slow.
    line: Option<ProgressBar>,
    next_report: Instant,
}

impl SlowTicks {
    /// Starts to watch this thread's ticks. `subject`, such as "the tick", opens each line that it
    /// shows.
    pub fn watch(subject: impl Into<String>, stop: Arc<AtomicBool>) -> Self {
        let state = Rc::new(RefCell::new(SlowTickState {
            subject: subject.into(),
            stop,
            stop_seen: None,
            start_s: 0.0,
            began: None,
            line: None,
            next_report: Instant::now(),
        }));
        let shared_state = state.clone();
        Self {
            state,
            _watch: CheckpointGuard::new(move |time_s| {
                shared_state.borrow_mut().at_checkpoint(time_s)
            }),
        }
    }

    /// Notes that work begins on the tick that starts at this simulated time.
    pub fn begin_tick(&self, start_s: f64) {
        let mut state = self.state.borrow_mut();
        state.start_s = start_s;
        state.began = None;
        state.line = None;
    }
}

impl SlowTickState {
    fn at_checkpoint(&mut self, time_in_tick_s: Option<f64>) -> ControlFlow<()> {
        let now = Instant::now();
        if self.stop.load(Ordering::Relaxed)
            && now - *self.stop_seen.get_or_insert(now) > STOP_GRACE
        {
            self.line = None;
            return ControlFlow::Break(());
        }
        let elapsed = now - *self.began.get_or_insert(now);
        if elapsed >= SLOW_TICK && now >= self.next_report {
            let period = self.report(elapsed, time_in_tick_s);
            self.next_report = now + period;
        }
        ControlFlow::Continue(())
    }

    /// Shows or logs that the tick is slow, and returns how long to wait before doing so again.
    fn report(&mut self, elapsed: Duration, time_in_tick_s: Option<f64>) -> Duration {
        let mut text = format!(
            "{} at {} s is slow: {} s so far",
            self.subject,
            self.start_s,
            elapsed.as_secs()
        );
        if let Some(time_s) = time_in_tick_s {
            text += &format!(", and it has come to {:.6} s", self.start_s + time_s);
        }
        let line = self.line.get_or_insert_with(status_line);
        if line.is_hidden() {
            tracing::info!("{text}");
            LOG_PERIOD
        } else {
            line.set_message(text);
            REDRAW
        }
    }
}
