//! Shows that a long tick is still under way, and lets Ctrl-C end it.

use crate::status_line;
use indicatif::ProgressBar;
use lodestone_physics::checkpoint::Watch;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// After Ctrl-C, the tick under way has this long to finish. So an ordinary run stops between two ticks.
const GRACE: Duration = Duration::from_millis(200);
/// A tick that takes this long gets a line of its own.
const SLOW: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// With no terminal, the time between lines in the log.
const LOG_PERIOD: Duration = Duration::from_secs(5);

/// Watches the ticks that this thread computes, for as long as it lives.
///
/// Once `stop` is set it abandons a long tick, so the work must run inside `catch_abandoned`.
pub struct SlowTicks {
    state: Rc<RefCell<State>>,
    _watch: Watch,
}

struct State {
    /// How the lines begin, such as "the tick".
    subject: String,
    stop: Arc<AtomicBool>,
    stop_seen: Option<Instant>,
    /// The simulated time at which the present tick begins.
    start_s: f64,
    /// When it reached its first checkpoint.
    began: Option<Instant>,
    /// Only while a tick is slow.
    line: Option<ProgressBar>,
    next_report: Instant,
}

impl SlowTicks {
    pub fn watch(subject: impl Into<String>, stop: Arc<AtomicBool>) -> Self {
        let state = Rc::new(RefCell::new(State {
            subject: subject.into(),
            stop,
            stop_seen: None,
            start_s: 0.0,
            began: None,
            line: None,
            next_report: Instant::now(),
        }));
        let watched = state.clone();
        Self {
            state,
            _watch: Watch::new(move |time_s| watched.borrow_mut().at_checkpoint(time_s)),
        }
    }

    /// The work on the tick at this simulated time begins.
    pub fn begin_tick(&self, start_s: f64) {
        let mut state = self.state.borrow_mut();
        state.start_s = start_s;
        state.began = None;
        state.line = None;
    }
}

impl State {
    fn at_checkpoint(&mut self, time_in_tick_s: Option<f64>) -> ControlFlow<()> {
        let now = Instant::now();
        if self.stop.load(Ordering::Relaxed) && now - *self.stop_seen.get_or_insert(now) > GRACE {
            self.line = None;
            return ControlFlow::Break(());
        }
        let taken = now - *self.began.get_or_insert(now);
        if taken >= SLOW && now >= self.next_report {
            let period = self.report(taken, time_in_tick_s);
            self.next_report = now + period;
        }
        ControlFlow::Continue(())
    }

    /// Returns how long to wait before the next report.
    fn report(&mut self, taken: Duration, time_in_tick_s: Option<f64>) -> Duration {
        let mut text = format!(
            "{} at {} s is slow: {} s so far",
            self.subject,
            self.start_s,
            taken.as_secs()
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
