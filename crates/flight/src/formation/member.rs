//! One vehicle of a formation, and what its coils, wheels and fans can do.

use crate::{Hull, PropulsionStatus, Vehicle};
use lodestone_physics::contact::DockingHardware;
use lodestone_physics::magnetics::Coil;
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::{LinkState, MassProperties, Mat3, Pose, Vec3, Wheel, WheelState, Wrench};

/// Axes whose Gram matrix has a smaller determinant than this are taken not to span space.
const MIN_SPAN: f64 = 1e-3;
/// The controller uses this share of a supply's voltage. The rest is for what other coils induce.
pub(super) const VOLTAGE_SHARE: f64 = 0.8;
/// The coils draw no more power than would take a battery down to its reserve in this time.
const SHORTEST_DRAIN_S: f64 = 60.0;

/// One coil of a formation's member.
pub struct MemberCoil<'a> {
    /// The coil in the frame of the member's root link, with the joints where they are now.
    pub coil: Coil,
    /// What the eddy currents of its link leave of its moment at the controller's frequency, as a
    /// phasor. The turns of `coil` are scaled by its size already.
    pub shielding: nalgebra::Complex<f64>,
    /// The coil's circuit. A coil without one needs no voltage and no power.
    pub circuit: Option<&'a Circuit>,
    /// The greatest current that the coil may carry.
    pub max_current_a: f64,
}

/// The battery from which a member's coils draw.
pub struct MemberBattery<'a> {
    /// The energy that the coils may use, which is the charge above the reserve.
    pub usable_j: f64,
    /// The energy that the battery holds when it is full.
    pub capacity_j: f64,
    /// Finds the solar cells' mean power over an orbit, less the battery's other loads. It is
    /// costly and seldom needed.
    pub mean_income_w: Box<dyn Fn() -> f64 + 'a>,
}

impl MemberCoil<'_> {
    /// Returns the greatest current that the controller may ask of the coil at one frequency.
    pub(super) fn limit_a(&self, frequency_hz: f64) -> f64 {
        match self.circuit {
            Some(circuit) => self
                .max_current_a
                .min(VOLTAGE_SHARE * circuit.max_current_a(frequency_hz)),
            None => self.max_current_a,
        }
    }

    /// Returns the power that heats the coil, if its current has this mean square.
    pub(super) fn heat_w(&self, mean_square_a2: f64) -> f64 {
        self.circuit
            .map_or(0.0, |circuit| circuit.resistance_ohm * mean_square_a2)
    }
}

/// One vehicle of a formation, as the controller sees it in one tick.
pub struct FormationMember<'a> {
    /// The name of the member's body.
    pub name: &'a str,
    /// The estimated state of the member's root link.
    pub state: LinkState,
    /// The mass properties of the whole member, in the frame of its root link.
    pub mass: MassProperties,
    /// The member's coils.
    pub coils: Vec<MemberCoil<'a>>,
    /// The member's battery, if it has one.
    pub battery: Option<MemberBattery<'a>>,
    /// The load of air and sunlight on the member in orbit, in world axes about its centre of mass.
    pub surface_load: Wrench,
    /// How far off the estimated position may be. It is zero for a member that knows its true state.
    pub position_noise_m: f64,
    /// The member's reaction wheels.
    pub wheels: &'a [Wheel],
    /// The state of each reaction wheel.
    pub wheel_states: &'a [WheelState],
    /// The member's propulsion, if it has any.
    pub vehicle: Option<Vehicle<'a>>,
    /// The member's latches and ports.
    pub docking: &'a DockingHardware,
    /// Builds the member's collision shapes, which is costly and seldom needed.
    pub hull: Box<dyn Fn() -> Hull + 'a>,
}

/// Returns the Gram matrix of `axes`, or `None` unless they span space.
fn spanning_gram(axes: impl Iterator<Item = Vec3>) -> Option<Mat3> {
    let gram: Mat3 = axes.map(|axis| axis * axis.transpose()).sum();
    (gram.determinant() > MIN_SPAN).then_some(gram)
}

impl FormationMember<'_> {
    /// Returns whether the member has coils along three axes.
    pub(super) fn has_three_coils(&self) -> bool {
        spanning_gram(self.coils.iter().map(|mounted| mounted.coil.axis)).is_some()
    }

    /// Returns the greatest power that the member's coils may draw.
    pub(super) fn max_heat_w(&self) -> f64 {
        match &self.battery {
            Some(battery) => (battery.usable_j / SHORTEST_DRAIN_S).max(1e-12),
            None => f64::INFINITY,
        }
    }

    /// Returns the weight of a coil's squared current in the cost that the controller minimises. It
    /// is the resistance, and grows as the battery empties so that the fuller members do more.
    pub(super) fn power_weight_ohm(&self, coil: &MemberCoil) -> f64 {
        let resistance_ohm = coil.circuit.map_or(1.0, |circuit| circuit.resistance_ohm);
        let fill = self
            .battery
            .as_ref()
            .map_or(1.0, |battery| battery.usable_j / battery.capacity_j);
        resistance_ohm / (2.0 * fill).clamp(0.05, 1.0)
    }

    /// Returns the least currents that give the member a magnetic moment, in body axes. The member
    /// must have coils along three axes.
    pub(super) fn currents_for(&self, moment_a_m2: Vec3) -> impl Iterator<Item = f64> {
        let moments = self.coils.iter().map(|mounted| mounted.coil.moment());
        let gram: Mat3 = moments
            .clone()
            .map(|moment| moment * moment.transpose())
            .sum();
        let multipliers = gram.try_inverse().unwrap_or_default() * moment_a_m2;
        moments.map(move |moment| moment.dot(&multipliers))
    }

    /// Returns whether the member has wheels about three axes.
    pub(super) fn has_three_wheels(&self) -> bool {
        spanning_gram(self.wheels.iter().map(|wheel| wheel.axis)).is_some()
    }

    /// Returns the angular momentum of the member's wheels, in world axes.
    pub(super) fn wheel_momentum(&self) -> Vec3 {
        self.state.pose.rotation * Wheel::momentum(self.wheels, self.wheel_states)
    }

    /// Returns the angular momentum that the member's wheels can hold about any axis.
    pub(super) fn wheel_capacity_n_m_s(&self) -> f64 {
        let capacities = self.wheels.iter().map(|wheel| wheel.max_momentum_n_m_s);
        capacities.reduce(f64::min).unwrap_or(0.0)
    }

    /// Returns the torque of each wheel that puts `torque` on the body, in body axes, by least
    /// squares. Returns `None` unless the member has three wheels.
    pub(super) fn wheel_torques(&self, torque: Vec3) -> Option<Vec<f64>> {
        let gram = spanning_gram(self.wheels.iter().map(|wheel| wheel.axis))?;
        let multipliers = gram.try_inverse()? * torque;
        let wheel_torque = |wheel: &Wheel| -wheel.axis.dot(&multipliers);
        Some(self.wheels.iter().map(wheel_torque).collect())
    }

    /// Returns the greatest of `wheel_torques`, as a share of its wheel's limit.
    pub(super) fn wheel_torque_use(&self, wheel_torques: &[f64]) -> f64 {
        let wheels = wheel_torques.iter().zip(self.wheels);
        let uses = wheels.map(|(torque, wheel)| torque.abs() / wheel.max_torque_n_m);
        uses.fold(0.0, f64::max)
    }

    /// Returns how full the fullest wheel would be, if the wheels held `momentum` in body axes.
    pub(super) fn wheel_momentum_use(&self, momentum: Vec3) -> Option<f64> {
        let wheels = self.wheel_torques(momentum)?.into_iter().zip(self.wheels);
        let uses = wheels.map(|(momentum, wheel)| momentum.abs() / wheel.max_momentum_n_m_s);
        Some(uses.fold(0.0, f64::max))
    }

    /// Returns the share of `torque`, in body axes, that the wheels can give. It is 1 for a member
    /// that turns by its fans.
    pub(super) fn share_within_wheel_limits(&self, torque: Vec3) -> f64 {
        match self.wheel_torques(torque) {
            Some(torques) => 1.0 / self.wheel_torque_use(&torques).max(1.0),
            None => 1.0,
        }
    }

    /// Returns the share of their limits at which the wheels or fans give `load`, in body axes.
    pub(super) fn actuator_use(&self, mut load: Wrench) -> f64 {
        let mut wheel_use = 0.0;
        if let Some(torques) = self.wheel_torques(load.torque) {
            wheel_use = self.wheel_torque_use(&torques);
            load.torque = Vec3::zeros();
        }
        let Some(vehicle) = self.vehicle else {
            return wheel_use;
        };
        let propulsion = vehicle.propulsion();
        let gear = vehicle.params.modes[&vehicle.params.default_mode].gear;
        let status = PropulsionStatus {
            propulsion,
            state: &propulsion.steady(gear),
            stuck: &[],
        };
        wheel_use.max(1.0 / vehicle.allocator.capacity(status, &load))
    }

    /// Returns the pose of the member's root link, when its centre of mass has the pose `centre`.
    pub(super) fn root_pose(&self, centre: &Pose) -> Pose {
        centre * Pose::from(-self.mass.com_m)
    }

    /// Returns the member's inertia in world axes, when it has `pose`.
    pub(super) fn inertia(&self, pose: &Pose) -> Mat3 {
        self.mass.transformed(pose).inertia_kg_m2
    }
}
