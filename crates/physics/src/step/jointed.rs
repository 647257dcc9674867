//! A jointed body's equations of motion: the multibody engine, with the loads from outside and the servos' states.

use super::jointed_flight::JointedFlight;
use super::mover::{Context, Deviation, Mover, NUDGE};
use super::servos::{ENTRIES_PER_SERVO, Servos, integrating_axes};
use super::{Bearing, Loads};
use crate::integrate::FreeFlight;
use crate::link::JointState;
use crate::multibody::{Engine, Formalism, Frame, Grip, JointKind, LinkageState, Payload};
use crate::orbit::Orbiter;
use crate::{BodyState, Link, Mechanism, Vec3, Wrench};
use std::ops::Range;

/// A model whose springs need more than this in a tick, even at rest, is refused.
pub const MAX_SUBSTEPS: f64 = 1e4;

/// The natural frequency of an air bearing under a jointed body.
const CUSHION_RAD_S: f64 = 200.0;
/// For a hinge with next to nothing on it, which may still drive a gear.
const LEAST_LEVER_M: f64 = 0.02;

/// `y` has the engine's state, then the outside impulse if it `keeps_momentum`, and then the servos' entries.
#[derive(Clone)]
pub struct Jointed {
    engine: Engine,
    /// A free body's outside impulse is integrated too, as six more entries of `y`, and its momentum
    /// is set to match after each tick. Joint coordinates would let that drift.
    keeps_momentum: bool,
    /// Moments are about this point: where the root's origin was when the tick began.
    pivot: Vec3,
    /// Rotors included.
    start_momentum: Wrench,
    /// Of all its links locked together as the tick began, if it `keeps_momentum` and has rotors.
    nutation_per_momentum: f64,
    outside: Vec<Wrench>,
    no_contact: Vec<Wrench>,
    servos: Servos,
    /// Where their entries begin in `y`.
    first_servo: usize,
    /// Only its drives and inputs are kept, as they are at the instant last evaluated.
    controls: LinkageState,
    /// It is taken out while it works on the rest.
    free_flight: Option<Box<FreeFlight>>,
    /// For each position and velocity in `y`, what turns its error into one at a surface.
    levers_m: Vec<f64>,
    joint_peaks: Vec<JointState>,
}

/// A hinge that carries less than a metre has that reach for a lever. All else has 1.
fn levers_m(mechanism: &Mechanism, engine: &Engine) -> Vec<f64> {
    let reach = |link: &Link| {
        let gyration_m =
            (link.mass.inertia_kg_m2.trace() / link.mass.mass_kg.max(f64::MIN_POSITIVE)).sqrt();
        link.mass.com_m.norm() + gyration_m.max(link.reach_m().unwrap_or(0.0))
    };
    let (mut reaches, mut levers) = (
        Vec::from_iter(mechanism.links.iter().map(reach)),
        vec![1.0; engine.velocities().end],
    );
    for (index, joint) in mechanism.linkage.joints.iter().enumerate().rev() {
        let own_m = reaches[index + 1];
        let is_hinge = matches!(&joint.kind, JointKind::Series(all) if all.iter().all(|own| own.slide == Vec3::zeros()));
        let beyond_m = if is_hinge {
            joint.origin.translation.vector.norm() + own_m
        } else {
            1.0
        };
        reaches[joint.parent.0] = reaches[joint.parent.0].max(beyond_m);
        for place in joint
            .axes()
            .filter(|_| is_hinge)
            .flat_map(|axis| [Some(axis), engine.axis_velocity(axis)])
            .flatten()
        {
            levers[place] = own_m.clamp(LEAST_LEVER_M, 1.0);
        }
    }
    levers
}

impl Jointed {
    pub fn new(mechanism: &Mechanism) -> Self {
        let (engine, linkage) = (Engine::new(mechanism), &mechanism.linkage);
        let is_exact = !linkage
            .formalisms
            .contains(&Formalism::MinimalWithoutVelocityTerms);
        let keeps_momentum = !mechanism.fixed && linkage.tyres.is_empty() && is_exact;
        let first_servo = engine.state_size() + if keeps_momentum { 6 } else { 0 };
        let no_contact = vec![Wrench::default(); mechanism.links.len()];
        let controls = LinkageState {
            drives: vec![Default::default(); linkage.axes.len()],
            inputs: vec![0.0; linkage.inputs.len()],
            ..LinkageState::default()
        };
        Self {
            levers_m: levers_m(mechanism, &engine),
            engine,
            keeps_momentum,
            pivot: Vec3::zeros(),
            start_momentum: Wrench::default(),
            nutation_per_momentum: 0.0,
            outside: no_contact.clone(),
            no_contact,
            servos: Servos::new(mechanism),
            first_servo,
            controls,
            joint_peaks: vec![JointState::default(); linkage.axes.len()],
            free_flight: Some(Box::new(FreeFlight::new(
                first_servo + ENTRIES_PER_SERVO * linkage.axes.len(),
            ))),
        }
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// As [`Engine::tidy`].
    pub(super) fn tidy(&mut self, mechanism: &Mechanism, y: &mut [f64]) -> bool {
        self.engine.tidy(mechanism, y)
    }

    /// The servos' entries of an error in `y`, as errors of position.
    pub(super) fn servo_errors(&self, error: &[f64]) -> impl Iterator<Item = f64> {
        error[self.first_servo..]
            .iter()
            .zip(&self.servos.weights)
            .map(|(error, weight)| error * weight)
    }

    /// At the end of the tick.
    fn restore_momentum(&mut self, mechanism: &Mechanism, loads: &Loads, y: &mut [f64]) {
        let (mut momentum, locked) = self.engine.momentum(mechanism, self.pivot);
        momentum.torque += self.engine.links()[0].axes * loads.rotor_momentum[1];
        let impulse = Wrench::read_from(&y[self.engine.state_size()..]);
        let lacking = (self.start_momentum + impulse + momentum * -1.0).shifted(locked.com_m);
        let omega = locked.inertia_kg_m2.try_inverse().unwrap_or_default() * lacking.torque;
        self.engine.add_motion(
            y,
            self.pivot + locked.com_m,
            lacking.force / locked.mass_kg,
            omega,
        );
        self.engine.locate(mechanism, y);
    }
}

/// On the root, about its centre of mass. A jointed body has no coordinates to leave out, so this is a stiff cushion.
fn bearing_load(
    bearing: &Bearing,
    mechanism: &Mechanism,
    links: &[Frame],
    gravity_m_s2: f64,
) -> Wrench {
    let (root, mass) = (&links[0], &mechanism.root().mass);
    let com = root.point(mass.com_m);
    let weights = mechanism.links.iter().zip(links).map(|(link, frame)| {
        Wrench::of_force(
            Vec3::z() * (-gravity_m_s2 * link.mass.mass_kg),
            frame.point(link.mass.com_m) - com,
        )
    });
    let restoring =
        |offset: Vec3, rate: Vec3| (offset * CUSHION_RAD_S + rate * 2.0) * -CUSHION_RAD_S;
    let level = |vector: Vec3| Vec3::new(vector.x, vector.y, 0.0);
    let sink = Vec3::z() * (root.origin.z - bearing.height_m);
    let lift = Wrench::of_force(
        restoring(sink, Vec3::z() * root.velocity_at(root.origin).z) * mass.mass_kg,
        root.origin - com,
    );
    let righting = restoring(
        Vec3::z().cross(&(root.axes * bearing.normal_link)),
        level(root.omega),
    );
    let torque = level(root.axes * (mass.inertia_kg_m2 * root.axes.tr_mul(&righting)));
    weights.fold(
        lift + Wrench {
            force: Vec3::zeros(),
            torque,
        },
        |sum, weight| sum + weight,
    )
}

impl Mover for Jointed {
    fn size(&self) -> usize {
        self.first_servo + ENTRIES_PER_SERVO * self.controls.drives.len()
    }

    fn size_in(&self, context: &Context) -> usize {
        self.first_servo
            + ENTRIES_PER_SERVO
                * integrating_axes(context.mechanism, &context.state.linkage).count()
    }

    fn begin(
        &mut self,
        Context {
            mechanism,
            loads,
            state,
            ..
        }: &Context,
        y: &mut [f64],
    ) {
        y.fill(0.0);
        self.engine.pack(mechanism, state, y);
        self.servos.pack(
            mechanism,
            &state.linkage,
            self.engine.joints(),
            &mut y[self.first_servo..],
        );
        self.controls.drives.clone_from(&state.linkage.drives);
        self.controls.inputs.clone_from(&state.linkage.inputs);
        if self.keeps_momentum {
            self.pivot = state.position();
            let (momentum, locked) = self.engine.momentum(mechanism, self.pivot);
            if state.has_rotors() {
                self.nutation_per_momentum = locked.nutation_per_momentum();
            }
            self.start_momentum = momentum;
            self.start_momentum.torque += self.engine.links()[0].axes * loads.rotor_momentum[0];
        }
    }

    fn fly(&mut self, context: &Context, y: &mut [f64]) -> Option<()> {
        if context.loads.keeps_joint_peaks {
            self.note_joint_peaks(y, true);
        }
        let mut free_flight = self.free_flight.take()?;
        let no_contact = std::mem::take(&mut self.no_contact);
        let outcome = free_flight.advance(
            &mut JointedFlight::new(self, context, &no_contact),
            y,
            context.step_s,
        );
        self.free_flight = Some(free_flight);
        self.no_contact = no_contact;
        outcome.filter(|()| y.iter().all(|value| value.abs() < 1e15))
    }

    fn locate(&mut self, context: &Context, _: f64, y: &[f64]) {
        self.engine.locate(context.mechanism, y);
    }

    fn links(&self) -> &[Frame] {
        self.engine.links()
    }

    fn rates(
        &mut self,
        Context {
            mechanism,
            loads,
            step_s,
            ..
        }: &Context,
        time_s: f64,
        y: &[f64],
        contact: &[Wrench],
        rates: &mut [f64],
    ) {
        let links = self.engine.links();
        for ((outside, link), contact) in self.outside.iter_mut().zip(&mechanism.links).zip(contact)
        {
            *outside = Wrench {
                force: contact.force + loads.gravity_m_s2 * link.mass.mass_kg,
                ..*contact
            };
        }
        for load in &loads.on_links {
            self.outside[load.link.0] += load.in_world(|vector| links[load.link.0].axes * vector);
        }
        let root = &links[0];
        let progress = time_s / step_s;
        let rotor_momentum = root.axes * loads.rotors(progress);
        let velocity = root.velocity_at(root.point(mechanism.root().mass.com_m));
        self.outside[0].force -= velocity * (loads.drag_kg_m * velocity.norm());
        if let Some(rate_rad_s) = loads.orbit_rad_s {
            for (index, (link, frame)) in mechanism.links.iter().zip(links).enumerate() {
                let position = frame.point(link.mass.com_m);
                let orbiter = Orbiter {
                    mass_kg: link.mass.mass_kg,
                    inertia: link.mass.turned(&frame.axes).inertia_kg_m2,
                    position,
                    velocity: frame.velocity_at(position),
                    omega: frame.omega,
                    rotor_momentum: if index == 0 {
                        rotor_momentum
                    } else {
                        Vec3::zeros()
                    },
                };
                self.outside[index] += orbiter.load(rate_rad_s);
            }
        }
        if let Some(bearing) = &loads.bearing {
            self.outside[0] += bearing_load(bearing, mechanism, links, loads.gravity_m_s2.z);
        }

        let (rates, servo_rates) = rates.split_at_mut(self.first_servo);
        let (engine_rates, impulse) = rates.split_at_mut(self.engine.state_size());
        if self.keeps_momentum {
            let placed = self.outside.iter().zip(links).zip(&mechanism.links);
            let total = placed.fold(Wrench::default(), |sum, ((load, frame), link)| {
                sum + load.shifted(self.pivot - frame.point(link.mass.com_m))
            });
            total.write_to(impulse);
        }
        // The rotors' reaction comes after the impulse, since they are part of the body.
        self.outside[0].torque -=
            root.axes * loads.rotors_slope(progress) / *step_s + root.omega.cross(&rotor_momentum);

        for signal in &loads.signals {
            signal.apply(time_s, &mut self.controls);
        }
        self.servos.unpack(
            mechanism,
            &y[self.first_servo..],
            self.engine.joints(),
            &mut self.controls,
        );
        self.servos
            .rates(mechanism, &self.engine, &self.controls, servo_rates);
        self.engine.rates(
            mechanism,
            &self.controls,
            &loads.road,
            y,
            &self.outside,
            engine_rates,
        );
    }

    fn nutation_rad_s(&self, context: &Context) -> f64 {
        self.nutation_per_momentum * context.loads.most_rotor_momentum()
    }

    fn has_servos(&self) -> bool {
        !self.servos.is_empty()
    }

    fn carry(&mut self, mechanism: &Mechanism, payloads: &[Payload], grips: &[Grip]) {
        self.servos.carry(mechanism, &self.engine, payloads, grips);
    }

    fn note_joint_peaks(&mut self, y: &[f64], is_first: bool) {
        if is_first {
            self.joint_peaks.fill(JointState {
                position: f64::NEG_INFINITY,
                velocity: f64::NEG_INFINITY,
            });
        }
        for (axis, peak) in self.joint_peaks.iter_mut().enumerate() {
            // A joint that is modelled by couplings has no coordinates in `y`.
            if let Some(velocity) = self.engine.axis_velocity(axis) {
                peak.position = peak.position.max(y[axis]);
                peak.velocity = peak.velocity.max(y[velocity]);
            }
        }
    }

    fn joint_peaks(&self) -> &[JointState] {
        &self.joint_peaks
    }

    fn deviation(&self, y: &[f64], error: &[f64]) -> Deviation {
        let norm = |values: &[f64], places: Range<usize>| {
            values[places.clone()]
                .iter()
                .zip(&self.levers_m[places])
                .map(|(own, lever)| (own * lever).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let velocities = self.engine.velocities();
        Deviation {
            position: norm(error, 0..velocities.start)
                + self.servo_errors(error).map(f64::abs).sum::<f64>(),
            speed_error: norm(error, velocities.clone()),
            speed: norm(y, velocities),
        }
    }

    fn nudge(&self, index: usize) -> f64 {
        index
            .checked_sub(self.first_servo)
            .map_or(NUDGE, |entry| NUDGE / self.servos.weights[entry])
    }

    fn store(
        &mut self,
        mechanism: &Mechanism,
        loads: &Loads,
        _: f64,
        y: &mut [f64],
        state: &mut BodyState,
    ) {
        // Again, for the sake of a body that came through an island.
        self.engine.tidy(mechanism, y);
        self.engine.locate(mechanism, y);
        if self.keeps_momentum {
            self.restore_momentum(mechanism, loads, y);
        }
        self.engine.unpack(y, state);
        self.servos.unpack(
            mechanism,
            &y[self.first_servo..],
            self.engine.joints(),
            &mut state.linkage,
        );
    }
}
