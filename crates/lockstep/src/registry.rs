//! Which process speaks for each node.

use crate::wire::{Instance, Request, SILENCE};
use std::collections::HashMap;
use std::time::{Duration, Instant};

struct Seat {
    instance: Instance,
    heard: Instant,
    ready: bool,
    /// Others who want the seat, and since when.
    rivals: HashMap<Instance, Instant>,
}

/// Seats by node name.
#[derive(Default)]
pub struct Seats(HashMap<String, Seat>);

impl Seats {
    /// A rival gets the seat once its holder falls silent. It is refused if the holder lives on.
    pub fn claim(&mut self, name: &str, request: &Request) -> Result<(), String> {
        let now = Instant::now();
        let fresh = || Seat {
            instance: request.sender,
            heard: now,
            ready: false,
            rivals: HashMap::new(),
        };
        let seat = self.0.entry(name.into()).or_insert_with(fresh);
        if seat.instance != request.sender {
            if now - seat.heard <= SILENCE {
                let since = *seat.rivals.entry(request.sender).or_insert(now);
                let is_taken = seat.heard > since + SILENCE / 2;
                return if is_taken {
                    Err(format!("duplicate name: {name} is running already"))
                } else {
                    Ok(())
                };
            }
            *seat = fresh();
        }
        (seat.heard, seat.ready) = (now, request.ready);
        Ok(())
    }

    /// Time in which `dynamics` did not listen is nobody's silence.
    pub fn excuse(&mut self, time: Duration) {
        let now = Instant::now();
        for seat in self.0.values_mut() {
            seat.heard = now.min(seat.heard + time);
        }
    }

    /// After a reset, when each has its start-up parameters to send again.
    pub fn unready(&mut self) {
        self.0.values_mut().for_each(|seat| seat.ready = false);
    }

    /// Whoever had the seat last, alive or not.
    pub fn holder(&self, name: &str) -> Option<Instance> {
        self.0.get(name).map(|seat| seat.instance)
    }

    pub fn is_alive(&self, name: &str) -> bool {
        self.0
            .get(name)
            .is_some_and(|seat| seat.heard.elapsed() <= SILENCE)
    }

    pub fn is_ready(&self, name: &str) -> bool {
        self.is_alive(name) && self.0[name].ready
    }
}
