//! The guard against tunnelling: how far a sub-step may go before a shape could pass through
//! another, or a port pass its latch, unseen.

/// The limits that all the shapes and latches of an island put on a sub-step from one state.
#[derive(Clone, Copy, Debug)]
pub struct SafeStep {
    /// The longest step, if every body keeps its speed.
    pub length_s: f64,
    /// The least distance by which any two may close.
    travel_m: f64,
    /// The least distance by which any two may go beyond that and still be seen.
    margin_m: f64,
}

impl Default for SafeStep {
    /// Returns the limits when nothing is near.
    fn default() -> Self {
        Self {
            length_s: f64::INFINITY,
            travel_m: f64::MAX,
            margin_m: f64::MAX,
        }
    }
}

impl SafeStep {
    /// Tightens the limits for two things that may close by `travel_m`, and now close no faster
    /// than `speed_m_s`.
    #[inline]
    pub fn limit(&mut self, travel_m: f64, margin_m: f64, speed_m_s: f64) {
        self.length_s = self.length_s.min(travel_m / speed_m_s);
        self.travel_m = self.travel_m.min(travel_m);
        self.margin_m = self.margin_m.min(margin_m);
    }

    /// Returns whether a step was short enough, given the most by which any body's speed changed
    /// during it.
    pub fn allows(&self, step_s: f64, speed_change_m_s: f64) -> bool {
        let unused_m = self.travel_m * (1.0 - step_s / self.length_s).max(0.0);
        0.5 * step_s * speed_change_m_s <= self.margin_m + unused_m
    }
}
