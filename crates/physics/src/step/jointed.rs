//! A jointed body: the multibody engine under Runge-Kutta, at a step that is known before the tick begins.

use super::mover::{Context, Deviation, Mover};
use super::{Bearing, Loads};
use crate::multibody::{DriveMode, Engine, Formalism, Frame, JointKind};
use crate::orbit::Orbiter;
use crate::{BodyState, Link, Mechanism, Vec3, Wrench};
use std::ops::Range;

/// In one tick of free flight.
pub const MAX_SUBSTEPS: f64 = 1e4;

/// The natural frequency of an air bearing under a jointed body: stable at any step up to `CUSHION_STEP_S`.
const CUSHION_RAD_S: f64 = 200.0;
const CUSHION_STEP_S: f64 = 0.002;
/// For a hinge with next to nothing on it, which may still drive a gear.
const LEAST_LEVER_M: f64 = 0.02;

#[derive(Clone)]
pub struct Jointed {
    engine: Engine,
    /// A free body's outside impulse is integrated too, as six more entries of `y`, and its momentum
    /// is set to match after each tick. Joint coordinates would let that drift.
    keeps_momentum: bool,
    /// Moments are about this point: where the root's origin was when the tick began.
    pivot: Vec3,
    start_momentum: Wrench,
    outside: Vec<Wrench>,
    no_contact: Vec<Wrench>,
    /// The trial state, the latest rate, and the weighted sum of rates.
    stages: [Vec<f64>; 3],
    /// For each position and velocity in `y`, what turns its error into one at a surface.
    levers_m: Vec<f64>,
}

/// A hinge that carries less than a metre has that reach for a lever. All else has 1.
fn levers_m(mechanism: &Mechanism, engine: &Engine) -> Vec<f64> {
    let reach = |link: &Link| {
        let gyration_m = (link.mass.inertia_kg_m2.trace() / link.mass.mass_kg.max(f64::MIN_POSITIVE)).sqrt();
        link.mass.com_m.norm() + gyration_m.max(link.reach_m().unwrap_or(0.0))
    };
    let (mut reaches, mut levers) =
        (Vec::from_iter(mechanism.links.iter().map(reach)), vec![1.0; engine.velocities().end]);
    for (index, joint) in mechanism.linkage.joints.iter().enumerate().rev() {
        let own_m = reaches[index + 1];
        let is_hinge =
            matches!(&joint.kind, JointKind::Series(all) if all.iter().all(|own| own.slide == Vec3::zeros()));
        let beyond_m = if is_hinge { joint.origin.translation.vector.norm() + own_m } else { 1.0 };
        reaches[joint.parent.0] = reaches[joint.parent.0].max(beyond_m);
        for place in
            joint.axes().filter(|_| is_hinge).flat_map(|axis| [Some(axis), engine.axis_velocity(axis)]).flatten()
        {
            levers[place] = own_m.clamp(LEAST_LEVER_M, 1.0);
        }
    }
    levers
}

impl Jointed {
    pub fn new(mechanism: &Mechanism) -> Self {
        let (engine, linkage) = (Engine::new(mechanism), &mechanism.linkage);
        let is_exact = !linkage.formalisms.contains(&Formalism::MinimalWithoutVelocityTerms);
        let keeps_momentum = !mechanism.fixed && linkage.tyres.is_empty() && is_exact;
        let size = engine.state_size() + if keeps_momentum { 6 } else { 0 };
        let no_contact = vec![Wrench::default(); mechanism.links.len()];
        let stages = std::array::from_fn(|_| vec![0.0; size]);
        Self {
            levers_m: levers_m(mechanism, &engine),
            engine,
            keeps_momentum,
            pivot: Vec3::zeros(),
            start_momentum: Wrench::default(),
            outside: no_contact.clone(),
            no_contact,
            stages,
        }
    }

    /// With the engine located at the start of the tick.
    fn substeps(&self, Context { mechanism, state, step_s, loads }: &Context) -> f64 {
        let mut unplanned =
            state.linkage.drives.iter().zip(&mechanism.linkage.axes).filter(|(_, axis)| !axis.servo.is_planned);
        let is_driven = unplanned.any(|(drive, _)| !matches!(drive.mode, DriveMode::Free | DriveMode::Effort));
        let spin = self.engine.links().iter().map(|link| link.omega.norm_squared()).fold(0.0, f64::max).sqrt();
        let for_bearing = loads.bearing.map_or(1.0, |_| (step_s / CUSHION_STEP_S).ceil());
        mechanism.linkage.stepping.substeps(*step_s, is_driven, spin).max(for_bearing)
    }

    fn restore_momentum(&mut self, mechanism: &Mechanism, y: &mut [f64]) {
        let (momentum, locked) = self.engine.momentum(mechanism, self.pivot);
        let impulse = Wrench::read_from(&y[self.engine.state_size()..]);
        let lacking = (self.start_momentum + impulse + momentum * -1.0).shifted(locked.com_m);
        let omega = locked.inertia_kg_m2.try_inverse().unwrap_or_default() * lacking.torque;
        self.engine.add_motion(y, self.pivot + locked.com_m, lacking.force / locked.mass_kg, omega);
        self.engine.locate(mechanism, y);
    }
}

/// On the root, about its centre of mass. A jointed body has no coordinates to leave out, so this is a stiff cushion.
fn bearing_load(bearing: &Bearing, mechanism: &Mechanism, links: &[Frame], gravity_m_s2: f64) -> Wrench {
    let (root, mass) = (&links[0], &mechanism.root().mass);
    let com = root.point(mass.com_m);
    let weights = mechanism.links.iter().zip(links).map(|(link, frame)| {
        Wrench::of_force(Vec3::z() * (-gravity_m_s2 * link.mass.mass_kg), frame.point(link.mass.com_m) - com)
    });
    let restoring = |offset: Vec3, rate: Vec3| (offset * CUSHION_RAD_S + rate * 2.0) * -CUSHION_RAD_S;
    let level = |vector: Vec3| Vec3::new(vector.x, vector.y, 0.0);
    let sink = Vec3::z() * (root.origin.z - bearing.height_m);
    let lift = Wrench::of_force(
        restoring(sink, Vec3::z() * root.velocity_at(root.origin).z) * mass.mass_kg,
        root.origin - com,
    );
    let righting = restoring(Vec3::z().cross(&(root.axes * bearing.normal_link)), level(root.omega));
    let torque = level(root.axes * (mass.inertia_kg_m2 * root.axes.tr_mul(&righting)));
    weights.fold(lift + Wrench { force: Vec3::zeros(), torque }, |sum, weight| sum + weight)
}

impl Mover for Jointed {
    fn size(&self) -> usize {
        self.stages[0].len()
    }

    fn begin(&mut self, context: &Context, y: &mut [f64]) {
        y.fill(0.0);
        self.engine.pack(context.mechanism, context.state, y);
        if self.keeps_momentum {
            self.pivot = context.state.position();
            self.start_momentum = self.engine.momentum(context.mechanism, self.pivot).0;
        }
    }

    fn fly(&mut self, context: &Context, y: &mut [f64]) -> Option<()> {
        let steps = Some(self.substeps(context)).filter(|steps| *steps <= MAX_SUBSTEPS)?;
        let step_s = context.step_s / steps;
        let ([mut trial, mut rate, mut sum], no_contact) =
            (std::mem::take(&mut self.stages), std::mem::take(&mut self.no_contact));
        for index in 0..steps as u32 {
            trial.copy_from_slice(y);
            sum.fill(0.0);
            for (stage, (at, next, weight)) in
                [(0.0, 0.5, 1.0), (0.5, 0.5, 2.0), (0.5, 1.0, 2.0), (1.0, 0.0, 1.0)].into_iter().enumerate()
            {
                if (index, stage) != (0, 0) {
                    self.engine.locate(context.mechanism, &trial);
                }
                self.rates(context, (f64::from(index) + at) * step_s, &trial, &no_contact, &mut rate);
                for (((trial, sum), start), rate) in trial.iter_mut().zip(&mut sum).zip(&*y).zip(&rate) {
                    *trial = start + next * step_s * rate;
                    *sum += weight * rate;
                }
            }
            y.iter_mut().zip(&sum).for_each(|(value, sum)| *value += sum * step_s / 6.0);
            self.engine.tidy(context.mechanism, y);
        }
        (self.stages, self.no_contact) = ([trial, rate, sum], no_contact);
        y.iter().all(|value| value.abs() < 1e15).then_some(())
    }

    fn locate(&mut self, context: &Context, _: f64, y: &[f64]) {
        self.engine.locate(context.mechanism, y);
    }

    fn links(&self) -> &[Frame] {
        self.engine.links()
    }

    fn rates(
        &mut self,
        Context { mechanism, loads, state, step_s }: &Context,
        time_s: f64,
        y: &[f64],
        contact: &[Wrench],
        rates: &mut [f64],
    ) {
        let links = self.engine.links();
        for ((outside, link), contact) in self.outside.iter_mut().zip(&mechanism.links).zip(contact) {
            *outside = Wrench { force: contact.force + loads.gravity_m_s2 * link.mass.mass_kg, ..*contact };
        }
        for load in &loads.on_links {
            self.outside[load.link.0] += load.in_world(|vector| links[load.link.0].axes * vector);
        }
        let ([before, after], root) = (loads.rotor_momentum, &links[0]);
        let velocity = root.velocity_at(root.point(mechanism.root().mass.com_m));
        self.outside[0].force -= velocity * (loads.drag_kg_m * velocity.norm());
        self.outside[0].torque -=
            root.axes * (after - before) / *step_s + root.omega.cross(&(root.axes * loads.rotors(time_s / step_s)));
        if let Some(rate_rad_s) = loads.orbit_rad_s {
            for (index, (link, frame)) in mechanism.links.iter().zip(links).enumerate() {
                let position = frame.point(link.mass.com_m);
                let orbiter = Orbiter {
                    mass_kg: link.mass.mass_kg,
                    inertia: link.mass.turned(&frame.axes).inertia_kg_m2,
                    position,
                    velocity: frame.velocity_at(position),
                    omega: frame.omega,
                    rotor_momentum: if index == 0 { frame.axes * loads.rotors(time_s / step_s) } else { Vec3::zeros() },
                };
                self.outside[index] += orbiter.load(rate_rad_s);
            }
        }
        if let Some(bearing) = &loads.bearing {
            self.outside[0] += bearing_load(bearing, mechanism, links, loads.gravity_m_s2.z);
        }

        let (own, impulse) = rates.split_at_mut(self.engine.state_size());
        if self.keeps_momentum {
            let placed = self.outside.iter().zip(links).zip(&mechanism.links);
            let total = placed.fold(Wrench::default(), |sum, ((load, frame), link)| {
                sum + load.shifted(self.pivot - frame.point(link.mass.com_m))
            });
            total.write_to(impulse);
        }
        self.engine.rates(mechanism, &state.linkage, &loads.road, y, &self.outside, own);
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
            position: norm(error, 0..velocities.start),
            speed_error: norm(error, velocities.clone()),
            speed: norm(y, velocities),
        }
    }

    fn store(&mut self, mechanism: &Mechanism, _: &Loads, step_s: f64, y: &mut [f64], state: &mut BodyState) {
        // Again, for the sake of a body that came through an island.
        self.engine.tidy(mechanism, y);
        self.engine.locate(mechanism, y);
        if self.keeps_momentum {
            self.restore_momentum(mechanism, y);
        }
        self.engine.unpack(y, state);
        Engine::update_servos(mechanism, &mut state.linkage, step_s);
    }
}
