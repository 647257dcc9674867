//! Fills in the stiffnesses that a model leaves out, and finds the longest step worth trying with them.

use super::heaviest::{ASSUMED_TRAVEL_M, heaviest, slides};
use super::layout::Inertia;
use super::recursive::Recursive;
use super::tyre::TREAD_LAG_S;
use super::{Attachment, Coupling, Engine, Frame, SpringDamper};
use crate::integrate::SHORT_STEP_S;
use crate::{BodyState, LinkId, Mechanism, Pose, Vec3, Wrench};

/// Of a stop, dry friction or a coupling that is given no stiffness. It suits the default sub-step.
const GRIP_RAD_S: f64 = 400.0;
/// Of a servo's velocity loop. The position loop round it is critically damped.
const SERVO_RAD_S: f64 = 60.0;
/// A light link with a strong actuator needs more than those, but its rated effort gives it no rate above this, per second.
const FASTEST_RATE: f64 = 1e4;
/// How far, in radians and in metres, full effort may press into a stop, and dry friction may give.
const GIVE: [f64; 2] = [5e-3, 5e-4];
/// A servo gives its full effort at this many times that error.
const SERVO_GIVES: f64 = 10.0;
/// Merson's method is stable up to a little over 3. If another pose is stiffer, error control shortens the step.
const STABLE_STEP: f64 = 2.8;
/// For springs whose motion matters. It keeps their frequency to 1e-5, even at an amplitude too small for error control.
const ACCURATE_STEP: f64 = 0.25;

#[derive(Debug, PartialEq)]
pub enum Unfit {
    /// This link can move in some way that accelerates no mass.
    NoInertia(LinkId),
    /// The loop or gear of this name stays open by so much.
    Open(String, f64),
}

/// The generalised force of a unit load in some element, by its entries that are not zero.
type Direction = Vec<(usize, f64)>;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Must be followed closely.
    Ringing,
    /// Need only stay stable.
    Stiff,
    /// A servo that starts on, or was given gains.
    PlannedServo,
    /// One that counts only while it is on.
    OtherServo,
}

/// Works on the mechanism in its starting pose.
pub(super) struct Tuner {
    engine: Engine,
    as_built: Mechanism,
    springs: Vec<(Class, Direction, SpringDamper)>,
}

impl Tuner {
    pub fn new(mechanism: &Mechanism, state: &BodyState) -> Result<Self, Unfit> {
        let mut engine = Engine::new(mechanism);
        let mut y = vec![0.0; engine.state_size()];
        engine.pack(mechanism, state, &mut y);
        if let Some(link) = first_without_inertia(&mut engine, mechanism) {
            return Err(Unfit::NoInertia(link));
        }
        engine.weigh(mechanism);
        if !engine.constraints.is_empty() {
            engine.factor_constraints(mechanism);
        }
        Ok(Self {
            engine,
            as_built: mechanism.clone(),
            springs: Vec::new(),
        })
    }

    pub fn tune(mut self, mechanism: &mut Mechanism) {
        self.tune_axes(mechanism);
        self.tune_couplings(mechanism);
        self.allow_for_travel(mechanism);
        let (slides, linkage) = (slides(mechanism), &mut mechanism.linkage);
        for spring in &linkage.joint_springs {
            let direction = self.along(spring.terms.iter().copied());
            self.springs.push((Class::Ringing, direction, spring.rates));
        }
        for gear in &mut linkage.gears {
            let factor = gear
                .shifted_by
                .iter()
                .flat_map(|shift| &shift.1)
                .fold(None, |most: Option<f64>, factor| {
                    Some(factor.abs().max(most.unwrap_or(0.0)))
                });
            let direction = self.along(gear.shifted_terms(factor.unwrap_or(1.0)));
            // Only a joint's own friction has no name.
            let friction = gear.capacity.filter(|_| gear.name.is_empty());
            let needed = friction.map_or(0.0, |friction| {
                friction / GIVE[usize::from(slides[gear.terms[0].0])]
            });
            gear.rates
                .iter_mut()
                .for_each(|rates| self.add_grip(vec![direction.clone()], rates, 0.5, needed));
        }
        for spring in &linkage.line_springs {
            let direction = self.between(&spring.ends, |[a, b]| {
                force((b.origin - a.origin).try_normalize(0.0).unwrap_or_default())
            });
            self.springs.push((Class::Ringing, direction, spring.rates));
        }
        for bushing in &linkage.bushings {
            let rates = [
                bushing.linear,
                [bushing.twist, bushing.swing, bushing.swing],
            ]
            .concat();
            for (index, rates) in rates.into_iter().enumerate() {
                let direction = self.between(&bushing.ends, |[a, _]| unit_load(a, index));
                self.springs.push((Class::Stiff, direction, rates));
            }
        }
        for tyre in &linkage.tyres {
            let hub = tyre.hub.frame(&self.engine.now.links);
            let tread = |per_slip: f64| SpringDamper {
                stiffness: per_slip / tyre.relaxation_m,
                damping: TREAD_LAG_S * per_slip / tyre.relaxation_m,
            };
            let [along, across] = tyre.slip_stiffness_n.map(tread);
            for (line, rates) in [
                (Vec3::z(), tyre.vertical),
                (hub.axis(0).cross(&Vec3::z()), along),
                (hub.axis(0), across),
            ] {
                let patch = hub.origin - Vec3::z() * tyre.radius_m;
                let direction = self.direction(|engine| {
                    engine
                        .forces
                        .add_at(tyre.hub.link.0, force(line), patch, &engine.now.links)
                });
                self.springs.push((Class::Stiff, direction, rates));
            }
        }

        // A strain that is let go decays at its stiffness over its damping.
        let releases = linkage
            .gears
            .iter()
            .filter_map(|gear| gear.rates)
            .map(|rates| rates.stiffness / rates.damping);
        let release = releases
            .chain(linkage.tyres.first().map(|_| 1.0 / TREAD_LAG_S))
            .fold(0.0, f64::max);
        let mut stable_s = |counts: fn(Class) -> bool| {
            let (ringing, decay) = (
                self.fastest(counts, |rates| rates.stiffness).sqrt(),
                self.fastest(counts, |rates| rates.damping),
            );
            STABLE_STEP / ringing.max(decay).max(release)
        };
        let passive_s = stable_s(|class| matches!(class, Class::Ringing | Class::Stiff));
        let planned_s = stable_s(|class| class != Class::OtherServo);
        let driven_s = stable_s(|_| true);
        let accurate_s = ACCURATE_STEP
            / self
                .fastest(|class| class == Class::Ringing, |rates| rates.stiffness)
                .sqrt();
        let stepping = &mut linkage.stepping;
        stepping.max_step_s = stepping.max_step_s.min(accurate_s).min(passive_s);
        // Servos that are stiffer than this are left to error control, and so to the implicit method.
        stepping.planned_step_s = stepping.max_step_s.min(planned_s.max(SHORT_STEP_S));
        stepping.driven_step_s = stepping.max_step_s.min(driven_s.max(SHORT_STEP_S));
    }

    fn tune_axes(&mut self, mechanism: &mut Mechanism) {
        let (heaviest, slides, linkage) = (
            heaviest(mechanism),
            slides(mechanism),
            &mut mechanism.linkage,
        );
        let mut drags = vec![0.0; linkage.axes.len()];
        for spring in &linkage.joint_springs {
            spring
                .terms
                .iter()
                .for_each(|&(axis, ratio)| drags[axis] += ratio * ratio * spring.rates.damping);
        }
        for (index, axis) in linkage
            .axes
            .iter_mut()
            .enumerate()
            .filter(|(_, axis)| !axis.is_modal())
        {
            let direction = self.along([(index, 1.0)].into_iter());
            let least = self.inertia(&direction);
            let (most, servo) = (heaviest[index].max(least), &mut axis.servo);
            servo.is_planned |= servo.stiffness > 0.0 || servo.damping > 0.0;
            let class = if servo.is_planned {
                Class::PlannedServo
            } else {
                Class::OtherServo
            };
            servo.has_default_stiffness = servo.stiffness == 0.0;
            servo.has_default_damping = servo.damping == 0.0;
            let rated_stiffness =
                servo.max_effort.unwrap_or(0.0) / GIVE[usize::from(slides[index])];
            // The heaviest pose gets its full rate. Beyond that, gains must not make the lightest motion stiff.
            let nominal_stiffness = most * SERVO_RAD_S.powi(2) / 4.0;
            let top_damping = (least * FASTEST_RATE / 2.0).max(most * SERVO_RAD_S);
            let stiffness = if servo.stiffness > 0.0 {
                servo.stiffness
            } else {
                nominal_stiffness.max(rated_stiffness / SERVO_GIVES)
            };
            if servo.damping == 0.0 {
                servo.damping = (2.0 * (stiffness * most).sqrt())
                    .min(top_damping)
                    .max(drags[index]);
            }
            if servo.stiffness == 0.0 {
                let well_damped = (servo.damping + drags[index]).powi(2) / (2.0 * most);
                let brisk = stiffness.max((servo.damping + drags[index]) * SERVO_RAD_S / 4.0);
                servo.stiffness = brisk.min(well_damped).min(top_damping * FASTEST_RATE / 2.0);
            }
            servo.heaviest = most;
            let back_emf = axis
                .motor
                .map_or(0.0, |motor| motor.constant.powi(2) / motor.resistance_ohm);
            // The integral term adds up to a quarter to the damping.
            let rates = SpringDamper {
                stiffness: servo.stiffness,
                damping: (1.25 * servo.damping).max(back_emf),
            };
            self.springs.push((class, direction.clone(), rates));
            if axis.limits.is_some() {
                self.add_grip(vec![direction], &mut axis.stop, 0.7, rated_stiffness);
            }
        }
    }

    fn tune_couplings(&mut self, mechanism: &mut Mechanism) {
        let linkage = &mut mechanism.linkage;
        let joints = linkage.joints.iter_mut().zip(1..).map(|(joint, link)| {
            (
                joint_ends(&self.engine.now.links, joint.parent, LinkId(link)),
                &mut joint.coupling,
            )
        });
        let cuts: Vec<([Attachment; 2], &mut Option<Coupling>)> = joints
            .chain(
                linkage
                    .loops
                    .iter_mut()
                    .map(|closure| (closure.ends, &mut closure.coupling)),
            )
            .collect();
        for (ends, coupling) in cuts {
            let Some(Coupling { linear, angular }) = coupling else {
                continue;
            };
            let [forces, torques] = [0..3, 3..6].map(|indices| {
                indices
                    .map(|index| self.between(&ends, |[a, _]| unit_load(a, index)))
                    .collect::<Vec<_>>()
            });
            if angular.stiffness == 0.0 && linear.stiffness > 0.0 {
                // As fast as the linear spring, so that one number stiffens the whole joint.
                angular.stiffness =
                    linear.stiffness * self.least_inertia(&torques) / self.least_inertia(&forces);
            }
            self.add_grip(forces, linear, 0.2, 0.0);
            self.add_grip(torques, angular, 0.2, 0.0);
        }
    }

    /// A coupling that slides has a longer lever on its parent at the end of its travel.
    fn allow_for_travel(&mut self, mechanism: &Mechanism) {
        let linkage = &mechanism.linkage;
        for (joint, link) in linkage.joints.iter().zip(1..) {
            let Some(coupling) = joint.coupling else {
                continue;
            };
            for axis in joint.axes() {
                let (now, [lower, upper]) = (
                    &self.engine.now,
                    linkage.axes[axis].limits.unwrap_or([0.0, ASSUMED_TRAVEL_M]),
                );
                let (child, lever) = (
                    now.links[link],
                    now.measured[axis].slide * (upper - lower).min(10.0),
                );
                for unit in (0..3)
                    .map(|index| child.axis(index))
                    .filter(|unit| unit.cross(&lever) != Vec3::zeros())
                {
                    let turning = Wrench {
                        force: Vec3::zeros(),
                        torque: lever.cross(&unit),
                    };
                    let direction =
                        self.direction(|engine| engine.forces.on_links[joint.parent.0] += turning);
                    self.springs
                        .push((Class::Stiff, direction, coupling.linear));
                }
            }
        }
    }

    /// Fills in what `rates` lacks, from the lightest of these directions and the stiffness that is `needed`.
    fn add_grip(
        &mut self,
        directions: Vec<Direction>,
        rates: &mut SpringDamper,
        damping_ratio: f64,
        needed: f64,
    ) {
        let inertia = self.least_inertia(&directions);
        if rates.stiffness == 0.0 {
            rates.stiffness =
                needed.clamp(inertia * GRIP_RAD_S.powi(2), inertia * FASTEST_RATE.powi(2));
        }
        if rates.damping == 0.0 {
            rates.damping = 2.0 * damping_ratio * (rates.stiffness * inertia).sqrt();
        }
        self.springs.extend(
            directions
                .into_iter()
                .map(|direction| (Class::Stiff, direction, *rates)),
        );
    }

    fn direction(&mut self, add_load: impl FnOnce(&mut Engine)) -> Direction {
        let engine = &mut self.engine;
        engine.forces.clear();
        add_load(engine);
        engine
            .forces
            .add_couplings(&self.as_built.linkage, &engine.now, false);
        let mut forces = vec![0.0; engine.layout.dofs.len()];
        engine.generalise(&mut forces);
        forces
            .into_iter()
            .enumerate()
            .filter(|entry| entry.1 != 0.0)
            .collect()
    }

    fn along(&mut self, terms: impl Iterator<Item = (usize, f64)>) -> Direction {
        self.direction(|engine| engine.forces.add_along(terms, 1.0))
    }

    fn between(
        &mut self,
        ends: &[Attachment; 2],
        load: impl FnOnce(&[Frame; 2]) -> Wrench,
    ) -> Direction {
        self.direction(|engine| engine.forces.add_between(ends, &engine.now.links, load))
    }

    /// From generalised forces to accelerations, with the loops and gears holding.
    fn respond(&mut self, values: &mut [f64]) {
        self.engine
            .solver
            .solve(&self.engine.layout, &self.engine.now.motions, values);
        self.engine.constraints.enforce(values, |_, _| 0.0);
    }

    /// What a load in this direction feels, with every joint free. Where a constraint leaves
    /// nothing to move, what it would feel without.
    fn inertia(&mut self, direction: &Direction) -> f64 {
        let mut motion = vec![0.0; self.engine.layout.dofs.len()];
        direction
            .iter()
            .for_each(|&(dof, force)| motion[dof] = force);
        let along = |motion: &[f64]| {
            direction
                .iter()
                .map(|&(dof, force)| force * motion[dof])
                .sum::<f64>()
        };
        self.engine
            .solver
            .solve(&self.engine.layout, &self.engine.now.motions, &mut motion);
        let unconstrained = along(&motion);
        self.engine.constraints.enforce(&mut motion, |_, _| 0.0);
        1.0 / Some(along(&motion))
            .filter(|response| *response > 1e-9 * unconstrained)
            .unwrap_or(unconstrained)
    }

    /// Where nothing can move in any of them, a stiffness has no effect and any will do.
    fn least_inertia(&mut self, directions: &[Direction]) -> f64 {
        let least = directions
            .iter()
            .map(|direction| self.inertia(direction))
            .fold(f64::INFINITY, f64::min);
        if least.is_finite() { least } else { 1.0 }
    }

    /// The greatest eigenvalue of M⁻¹·Σ rate·j·jᵀ, by power iteration.
    fn fastest(&mut self, counts: impl Fn(Class) -> bool, rate: fn(&SpringDamper) -> f64) -> f64 {
        let mut motion: Vec<f64> = (1..=self.engine.layout.dofs.len())
            .map(|index| (index as f64).powi(2).sin())
            .collect();
        let mut growth = 0.0;
        for _ in 0..60 {
            let mut next = vec![0.0; motion.len()];
            for (_, direction, rates) in self.springs.iter().filter(|spring| counts(spring.0)) {
                let load = rate(rates)
                    * direction
                        .iter()
                        .map(|&(dof, force)| force * motion[dof])
                        .sum::<f64>();
                direction
                    .iter()
                    .for_each(|&(dof, force)| next[dof] += force * load);
            }
            self.respond(&mut next);
            growth = next.iter().map(|part| part * part).sum::<f64>().sqrt();
            if !growth.is_normal() {
                return if growth < 1.0 { 0.0 } else { f64::MAX };
            }
            motion = next.into_iter().map(|part| part / growth).collect();
        }
        growth
    }
}

/// The child's frame as it stands, fixed in the parent and in the child.
fn joint_ends(links: &[Frame], parent: LinkId, child: LinkId) -> [Attachment; 2] {
    let [world_from_parent, world_from_child] =
        [parent, child].map(|link| links[link.0].state().pose);
    [
        Attachment {
            link: parent,
            link_from_frame: world_from_parent.inverse() * world_from_child,
        },
        Attachment {
            link: child,
            link_from_frame: Pose::identity(),
        },
    ]
}

fn force(force: Vec3) -> Wrench {
    Wrench {
        force,
        torque: Vec3::zeros(),
    }
}

/// A force along, then a torque about, each of the frame's axes.
fn unit_load(frame: &Frame, index: usize) -> Wrench {
    if index < 3 {
        force(frame.axis(index))
    } else {
        Wrench {
            force: Vec3::zeros(),
            torque: frame.axis(index - 3),
        }
    }
}

/// For each freedom, the inertia of all that it carries: the mass matrix's diagonal.
fn branch_inertias(engine: &mut Engine, mechanism: &Mechanism) -> Vec<f64> {
    engine.fill_inertias(mechanism);
    let (mut inertias, mut diagonal): (Vec<Inertia>, _) = (
        engine.solver.inertias.clone(),
        vec![0.0; engine.layout.dofs.len()],
    );
    for (index, dof) in engine.layout.dofs.iter().enumerate().rev() {
        let (inertia, motion) = (inertias[index], &engine.now.motions[index]);
        diagonal[index] = motion.dot(&inertia.momentum(motion)) + dof.armature;
        dof.parent
            .into_iter()
            .for_each(|parent| inertias[parent].add(&inertia));
    }
    diagonal
}

/// The outermost link with a freedom that is left nothing to move once the joints beyond it give way.
fn first_without_inertia(engine: &mut Engine, mechanism: &Mechanism) -> Option<LinkId> {
    let branches = branch_inertias(engine, mechanism);
    let dofs = &engine.layout.dofs;
    let mut recursive = Recursive::new(dofs.len());
    recursive.factor(
        0..dofs.len(),
        dofs,
        &engine.now.motions,
        &engine.solver.inertias,
    );
    let has_inertia =
        |dof: usize| branches[dof] > 1e-16 && recursive.pivot(dof) > 1e-13 * branches[dof];
    (0..dofs.len())
        .rfind(|&dof| !has_inertia(dof))
        .map(|dof| LinkId(dofs[dof].link))
}
