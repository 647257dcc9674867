//! The states of a jointed body's servos, which are integrated with its motion.

use crate::Mechanism;
use crate::multibody::{
    AxisLoads, Engine, Grip, JointState, LinkageState, Payload, can_outgrow_its_gains,
};

/// Time constants with which a servo's gains follow its load. They fall slowly, to ride out a payload that rattles.
const RISE_S: f64 = 0.005;
const FALL_S: f64 = 0.2;
/// An overload below this has died away.
const NO_OVERLOAD: f64 = 1e-12;
/// An error in an overload counts as this much in a position.
const OVERLOAD_WEIGHT: f64 = 1e-5;

/// Each servo that is on and has an integral term has two entries of the state. The first is that term plus the
/// observer's damping times the joint's velocity, whose rate needs no acceleration. The second is its overload.
pub const ENTRIES_PER_SERVO: usize = 2;

#[derive(Clone)]
pub struct Servos {
    /// The axes of those that have entries in this tick.
    axes: Vec<usize>,
    /// For each entry, what turns its error into one of a position.
    pub weights: Vec<f64>,
    loads: AxisLoads,
    /// `loads` has been measured with payloads, for the evaluation that comes next.
    is_carrying: bool,
    can_outgrow_its_gains: bool,
}

/// The axes whose servos are on and have an integral term.
pub fn integrating_axes(
    mechanism: &Mechanism,
    state: &LinkageState,
) -> impl Iterator<Item = usize> {
    let axes = &mechanism.linkage.axes;
    (0..axes.len())
        .filter(move |&axis| state.drives[axis].is_servo() && !axes[axis].servo.is_compliant)
}

impl Servos {
    pub fn new(mechanism: &Mechanism) -> Self {
        let most = mechanism.linkage.axes.len();
        Self {
            axes: Vec::with_capacity(most),
            weights: Vec::with_capacity(ENTRIES_PER_SERVO * most),
            loads: AxisLoads::new(mechanism),
            is_carrying: false,
            can_outgrow_its_gains: can_outgrow_its_gains(mechanism),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    /// Fills `entries` from the drives, as a tick begins.
    pub fn pack(
        &mut self,
        mechanism: &Mechanism,
        state: &LinkageState,
        joints: &[JointState],
        entries: &mut [f64],
    ) {
        self.axes.clear();
        self.axes.extend(integrating_axes(mechanism, state));
        self.weights.clear();
        self.is_carrying = false;
        for (&index, entries) in self
            .axes
            .iter()
            .zip(entries.chunks_exact_mut(ENTRIES_PER_SERVO))
        {
            let axis = &mechanism.linkage.axes[index];
            let drive = &state.drives[index];
            entries[0] = drive.integral + drive.observer(axis).damping * joints[index].velocity;
            entries[1] = drive.overload;
            self.weights.extend([
                1.0 / axis.servo.gains(drive.overload).stiffness,
                OVERLOAD_WEIGHT,
            ]);
        }
    }

    /// Sets the drives from `entries`.
    pub fn unpack(
        &self,
        mechanism: &Mechanism,
        entries: &[f64],
        joints: &[JointState],
        state: &mut LinkageState,
    ) {
        for (&index, entries) in self
            .axes
            .iter()
            .zip(entries.chunks_exact(ENTRIES_PER_SERVO))
        {
            let drive = &mut state.drives[index];
            // An integrator's trial may stray far, and the bound keeps the gains finite.
            drive.overload = if entries[1] < NO_OVERLOAD {
                0.0
            } else {
                entries[1].min(100.0)
            };
            let observer = drive.observer(&mechanism.linkage.axes[index]);
            drive.integral = entries[0] - observer.damping * joints[index].velocity;
        }
    }

    /// For the pose last located, and the next call of [`Self::rates`] only.
    pub fn carry(
        &mut self,
        mechanism: &Mechanism,
        engine: &Engine,
        payloads: &[Payload],
        grips: &[Grip],
    ) {
        self.loads.measure(mechanism, engine, payloads, grips);
        self.is_carrying = true;
    }

    /// Of the entries that `state` was last unpacked from.
    pub fn rates(
        &mut self,
        mechanism: &Mechanism,
        engine: &Engine,
        state: &LinkageState,
        rates: &mut [f64],
    ) {
        if self.can_outgrow_its_gains && !self.is_carrying && !self.is_empty() {
            self.carry(mechanism, engine, &[], &[]);
        }
        let is_carrying = std::mem::take(&mut self.is_carrying);
        for (&index, rates) in self
            .axes
            .iter()
            .zip(rates.chunks_exact_mut(ENTRIES_PER_SERVO))
        {
            let axis = &mechanism.linkage.axes[index];
            let drive = &state.drives[index];
            rates[0] = drive.observer(axis).rate
                * (drive.effort(axis, &engine.joints()[index]) - drive.integral);

            let load_ratio = if is_carrying {
                self.loads.inertias[index] / axis.servo.heaviest
            } else {
                0.0
            };
            let overload = if load_ratio > 1.0 {
                load_ratio.ln()
            } else {
                0.0
            };
            let shortfall = overload - drive.overload;
            rates[1] = shortfall / if shortfall > 0.0 { RISE_S } else { FALL_S };
        }
    }
}
