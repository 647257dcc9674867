//! The states of a jointed body's servos, which are integrated together with its motion.

use crate::Mechanism;
use crate::multibody::{
    AxisInertias, Grip, JointState, LinkageState, MultibodyDynamics, Payload, has_unbounded_travel,
};

/// The time constant with which a servo's gains rise to meet its load.
const RISE_S: f64 = 0.005;
/// The time constant with which the gains fall. It is long, to ride out a payload that rattles.
const FALL_S: f64 = 0.2;
/// An overload below this has died away.
const MIN_OVERLOAD: f64 = 1e-12;
/// An integrator's trial state may stray far, and this bound on the overload keeps the gains
/// finite.
const MAX_OVERLOAD: f64 = 100.0;
/// An error in an overload counts as this much error in a position.
const OVERLOAD_WEIGHT: f64 = 1e-5;

/// Each servo that is on and has an integral term has two entries in the state vector. The first is
/// that term plus the observer's damping times the joint's velocity, whose derivative needs no
/// acceleration. The second is its overload: the logarithm of its load over the heaviest that its
/// gains were tuned for.
pub const ENTRIES_PER_SERVO: usize = 2;

/// Moves the servos' states between the drives and the state vector, and finds their derivatives.
#[derive(Clone)]
pub struct ServoStates {
    /// The axes whose servos have entries in this tick.
    axes: Vec<usize>,
    /// For each entry, the factor that turns its error into an error of position.
    pub error_weights: Vec<f64>,
    loads: AxisInertias,
    /// Whether `loads` has been measured for the evaluation that comes next.
    are_loads_measured: bool,
    can_outgrow_its_gains: bool,
}

/// Returns the axes whose servos are on and have an integral term.
pub fn integrating_axes(
    mechanism: &Mechanism,
    state: &LinkageState,
) -> impl Iterator<Item = usize> {
    let axes = &mechanism.linkage.axes;
    (0..axes.len())
        .filter(move |&axis| state.drives[axis].is_servo() && !axes[axis].servo.is_compliant)
}

impl ServoStates {
    /// Allocates for every axis of the mechanism.
    pub fn new(mechanism: &Mechanism) -> Self {
        let axis_count = mechanism.linkage.axes.len();
        Self {
            axes: Vec::with_capacity(axis_count),
            error_weights: Vec::with_capacity(ENTRIES_PER_SERVO * axis_count),
            loads: AxisInertias::new(mechanism),
            are_loads_measured: false,
            can_outgrow_its_gains: has_unbounded_travel(mechanism),
        }
    }

    /// Returns whether no servo has entries in this tick.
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
        self.error_weights.clear();
        self.are_loads_measured = false;
        let servos = entries.chunks_exact_mut(ENTRIES_PER_SERVO);
        for (&index, servo) in self.axes.iter().zip(servos) {
            let axis = &mechanism.linkage.axes[index];
            let drive = &state.drives[index];
            servo[0] = drive.integral + drive.observer(axis).damping * joints[index].velocity;
            servo[1] = drive.overload;
            let compliance = 1.0 / axis.servo.gains(drive.overload).stiffness;
            self.error_weights.extend([compliance, OVERLOAD_WEIGHT]);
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
        let servos = entries.chunks_exact(ENTRIES_PER_SERVO);
        for (&index, servo) in self.axes.iter().zip(servos) {
            let drive = &mut state.drives[index];
            drive.overload = if servo[1] < MIN_OVERLOAD {
                0.0
            } else {
                servo[1].min(MAX_OVERLOAD)
            };
            let observer = drive.observer(&mechanism.linkage.axes[index]);
            drive.integral = servo[0] - observer.damping * joints[index].velocity;
        }
    }

    /// Measures the inertia on each axis in the pose that was located last, payloads included. That
    /// counts only for the next call of [`Self::derivatives`].
    pub fn measure_loads(
        &mut self,
        mechanism: &Mechanism,
        engine: &MultibodyDynamics,
        payloads: &[Payload],
        grips: &[Grip],
    ) {
        self.loads.measure(mechanism, engine, payloads, grips);
        self.are_loads_measured = true;
    }

    /// Finds the derivatives of the entries that `state` was last unpacked from.
    pub fn derivatives(
        &mut self,
        mechanism: &Mechanism,
        engine: &MultibodyDynamics,
        state: &LinkageState,
        derivatives: &mut [f64],
    ) {
        if self.can_outgrow_its_gains && !self.are_loads_measured && !self.is_empty() {
            self.measure_loads(mechanism, engine, &[], &[]);
        }
        let are_loads_measured = std::mem::take(&mut self.are_loads_measured);
        let servos = derivatives.chunks_exact_mut(ENTRIES_PER_SERVO);
        for (&index, servo) in self.axes.iter().zip(servos) {
            let axis = &mechanism.linkage.axes[index];
            let drive = &state.drives[index];
            let effort = drive.effort(axis, &engine.joints()[index]);
            servo[0] = drive.observer(axis).rate * (effort - drive.integral);

            let mut overload = 0.0;
            if are_loads_measured {
                let load_ratio = self.loads.inertias[index] / axis.servo.max_inertia;
                if load_ratio > 1.0 {
                    overload = load_ratio.ln();
                }
            }
            let shortfall = overload - drive.overload;
            servo[1] = shortfall / if shortfall > 0.0 { RISE_S } else { FALL_S };
        }
    }
}
