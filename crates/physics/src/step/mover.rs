//! What the stepper needs of a body, rigid or jointed.

use super::Loads;
use crate::link::JointState;
use crate::multibody::{Frame, Grip, Payload};
use crate::{BodyId, BodyState, Mechanism, Wrench};

/// In metres, radians and their rates: far below any depth or slip speed, and far above rounding.
pub const NUDGE: f64 = 1e-9;

/// Every body as a tick finds it.
pub struct Scene<'a, B> {
    pub bodies: &'a [B],
    pub loads: &'a [Loads],
    pub states: &'a [BodyState],
    pub step_s: f64,
}

/// One body as a tick finds it.
pub struct Context<'a> {
    pub mechanism: &'a Mechanism,
    pub loads: &'a Loads,
    pub state: &'a BodyState,
    pub step_s: f64,
}

impl<'a, B: AsRef<Mechanism>> Scene<'a, B> {
    pub fn context(&self, body: BodyId) -> Context<'a> {
        Context {
            mechanism: self.bodies[body].as_ref(),
            loads: &self.loads[body],
            state: &self.states[body],
            step_s: self.step_s,
        }
    }
}

/// The error of a sub-step in one body, and the speed to judge it by.
pub struct Deviation {
    pub position: f64,
    pub speed_error: f64,
    pub speed: f64,
}

/// A body's equations of motion, over a state `y` whose layout is its own. Times count from the start of the tick.
pub trait Mover: dyn_clone::DynClone + Send + Sync {
    /// The most entries that `y` can have.
    fn size(&self) -> usize;
    /// How many it has in that tick.
    fn size_in(&self, _context: &Context) -> usize {
        self.size()
    }
    fn begin(&mut self, context: &Context, y: &mut [f64]);
    /// Through the whole tick, touching nothing. `None` if the motion cannot be followed.
    fn fly(&mut self, context: &Context, y: &mut [f64]) -> Option<()>;
    fn locate(&mut self, context: &Context, time_s: f64, y: &[f64]);
    /// As last located.
    fn links(&self) -> &[Frame];
    /// For the `y` last located. `contact` has a load for each link, in world axes about its centre of mass.
    fn rates(
        &mut self,
        context: &Context,
        time_s: f64,
        y: &[f64],
        contact: &[Wrench],
        rates: &mut [f64],
    );
    /// About the fastest that its rotors can make it nutate, in the tick that was begun.
    fn nutation_rad_s(&self, context: &Context) -> f64;
    /// Whether any servo that allows for payloads is on in the tick that was begun.
    fn has_servos(&self) -> bool {
        false
    }
    /// Tells those servos what the body holds or touches as last located. It counts for the next `rates` only.
    fn carry(&mut self, _mechanism: &Mechanism, _payloads: &[Payload], _grips: &[Grip]) {}
    /// Takes a state that a sub-step came to into the joints' peaks. With `is_first` they start again from it.
    fn note_joint_peaks(&mut self, _y: &[f64], _is_first: bool) {}
    /// By axis, the greatest position and the greatest velocity that were noted.
    fn joint_peaks(&self) -> &[JointState] {
        &[]
    }
    fn deviation(&self, y: &[f64], error: &[f64]) -> Deviation;
    /// A small change to that entry of `y`, for taking differences.
    fn nudge(&self, _index: usize) -> f64 {
        NUDGE
    }
    fn store(
        &mut self,
        mechanism: &Mechanism,
        loads: &Loads,
        step_s: f64,
        y: &mut [f64],
        state: &mut BodyState,
    );
}

dyn_clone::clone_trait_object!(Mover);
