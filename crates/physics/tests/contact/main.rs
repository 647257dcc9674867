//! Contact against reference tables, closed forms and conservation laws.

mod fast;
mod friction;
mod geometry;
mod impacts;
mod meshes;
mod pairs;
mod seams;
mod shapes;
mod spinning;

use geometry::cuboid;
use lodestone_physics::contact::{
    Collider, ContactIntegrator, ContactLaw, Material, Shape, uniform_mass_properties,
};
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::step::{
    Axes, BodyLoads, LinkLoad, PairContact, StepConditions, StepError, StepReport, Stepper,
};
use lodestone_physics::{BodyId, BodyState, LinkId, Mechanism, Pose, Vec3, Wrench};

const TICK_S: f64 = 0.016;
const GRAVITY_M_S2: f64 = 9.80665;
const BALL: Shape = Shape::Sphere { radius_m: 0.05 };
const RING: Shape = Shape::Ring {
    radius_m: 0.35,
    tube_radius_m: 0.025,
};

fn elastic() -> Material {
    Material::elastic(1e8, 1.5)
}

/// Returns the material of the gripper in the paper on the SCARA arm.
fn metal() -> Material {
    Material {
        max_damping: 1e4,
        friction: 0.61,
        dynamic_friction: Some(0.47),
        ..Material::elastic(3.981071706e11, 2.2)
    }
}

/// Returns the default material, a padded bumper.
fn padded() -> Material {
    Material {
        max_damping: 1e3,
        friction: 0.3,
        slip_speed_m_s: 1e-3,
        ..Material::elastic(1e6, 1.5)
    }
}

/// Returns the metal with one coefficient of friction at every speed.
fn metal_with_friction(friction: f64) -> Material {
    Material {
        friction,
        dynamic_friction: None,
        ..metal()
    }
}

fn single_collider(shape: Shape) -> Vec<Collider> {
    vec![Collider::new(shape, Pose::identity())]
}

/// Rigid bodies of one material, and the stepper that moves them.
#[derive(Default)]
struct TestWorld {
    mechanisms: Vec<Mechanism>,
    states: Vec<BodyState>,
    loads: Vec<BodyLoads>,
    frame: WorldFrame,
    integrator: ContactIntegrator,
    stepper: Stepper,
    report: StepReport,
    /// The mean number of sub-steps in a tick of the last run.
    substeps_per_tick: f64,
}

impl TestWorld {
    /// Adds a body of one shape, and returns its state. A mass of zero makes it fixed.
    fn add(
        &mut self,
        shape: Shape,
        mass_kg: f64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> &mut BodyState {
        self.add_compound(single_collider(shape), mass_kg, position, velocity)
    }

    /// Adds a fixed body at the origin.
    fn add_fixed(&mut self, shape: Shape) {
        self.add(shape, 0.0, [0.0; 3], [0.0; 3]);
    }

    /// Adds a body of several shapes. A mass of zero makes it fixed.
    fn add_compound(
        &mut self,
        shapes: Vec<Collider>,
        mass_kg: f64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> &mut BodyState {
        let mass = uniform_mass_properties(&shapes, mass_kg);
        let is_fixed = mass_kg == 0.0;
        let mechanism = Mechanism::rigid(mass, shapes, is_fixed);
        self.mechanisms.push(mechanism);
        self.loads.push(BodyLoads::default());
        self.states.push(BodyState {
            pose: position.into(),
            velocity_world: velocity.into(),
            ..Default::default()
        });
        self.states.last_mut().unwrap()
    }

    /// Sets gravity down z, as it is on a ground that slopes by this angle toward x.
    fn set_gravity(&mut self, slope_rad: f64) {
        let gravity = Vec3::new(slope_rad.sin(), 0.0, -slope_rad.cos()) * GRAVITY_M_S2;
        self.frame.gravity_m_s2 = gravity;
    }

    /// Pushes a body at its centre of mass from now on.
    fn push(&mut self, body: usize, force: Vec3) {
        let wrench = Wrench::from_force(force, Vec3::zeros());
        let load = LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World);
        self.loads[body].held.push(load);
    }

    /// Steps for `duration_s`, and returns all the contacts of that time as one.
    fn try_run(
        &mut self,
        material: Material,
        duration_s: f64,
        max_substeps: u32,
    ) -> Result<PairContact, StepError> {
        let bodies = vec![0..1; self.states.len()];
        let law = ContactLaw {
            bodies,
            surfaces: vec![0],
            materials: vec![material],
            max_substeps,
            integrator: self.integrator,
            ..Default::default()
        };
        let conditions = StepConditions {
            frame: self.frame,
            contact: &law,
            ..StepConditions::new(TICK_S)
        };
        let mut total = PairContact::between([BodyId(0), BodyId(1)]);
        let ticks = (duration_s / TICK_S).ceil();
        self.substeps_per_tick = 0.0;
        for _ in 0..ticks as u32 {
            self.stepper.step(
                &self.mechanisms,
                &self.loads,
                &conditions,
                &mut self.states,
                &mut self.report,
            )?;
            for touch in &self.report.pairs {
                total.extend(touch);
            }
            self.substeps_per_tick += self.report.attempts as f64 / ticks;
        }
        Ok(total)
    }

    #[track_caller]
    fn run(&mut self, material: Material, duration_s: f64) -> PairContact {
        self.try_run(material, duration_s, 100_000).unwrap()
    }

    fn totals(&self) -> ConservedQuantities {
        let mut totals = ConservedQuantities::default();
        for (mechanism, state) in self.mechanisms.iter().zip(&self.states) {
            let mass = mechanism.root().mass;
            let (com, velocity) = state.root().point_motion(mass.com_m);
            let momentum = velocity * mass.mass_kg;
            let spin = mass.inertia_kg_m2 * state.body_rate();
            totals.energy_j += 0.5 * (momentum.dot(&velocity) + spin.dot(&state.body_rate()));
            totals.momentum += momentum;
            totals.angular_momentum += com.cross(&momentum) + state.pose.rotation * spin;
        }
        totals
    }
}

/// The kinetic energy, the momentum and the angular momentum about the origin of all the bodies.
#[derive(Default)]
struct ConservedQuantities {
    energy_j: f64,
    momentum: Vec3,
    angular_momentum: Vec3,
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!(
        (value - expected).abs() <= relative * expected.abs(),
        "{value} is not within {relative} of {expected}"
    );
}
