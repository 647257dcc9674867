//! What the allocator has to work with.

use lodestone_physics::Propulsion;
use lodestone_physics::fans::FanState;

/// The propulsion as it is now.
#[derive(Clone, Copy)]
pub struct Hardware<'a> {
    pub propulsion: Propulsion<'a>,
    pub state: &'a FanState,
    /// The opening at which each is known to be stuck. It may be short or empty.
    pub stuck: &'a [Option<f64>],
}
