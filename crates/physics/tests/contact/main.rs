//! Contact against reference tables, closed forms and conservation laws.

mod friction;
mod impacts;
mod pairs;
mod shapes;

use lodestone_physics::contact::{Collider, ContactLaw, Material, Shape, filled};
use lodestone_physics::step::{ContactReport, Loads, StepError, Stepper, Touch};
use lodestone_physics::{BodyId, BodyState, Mechanism, Pose, Vec3};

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

/// The paper's, for the gripper.
fn metal() -> Material {
    Material {
        max_damping: 1e4,
        friction: 0.61,
        dynamic_friction: Some(0.47),
        ..Material::elastic(3.981071706e11, 2.2)
    }
}

fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box {
        half_m: Vec3::new(x, y, z) / 2.0,
    }
}

fn alone(shape: Shape) -> Vec<Collider> {
    vec![Collider::new(shape, Pose::identity())]
}

#[derive(Default)]
struct Rig {
    mechanisms: Vec<Mechanism>,
    states: Vec<BodyState>,
    loads: Vec<Loads>,
    stepper: Stepper,
    report: ContactReport,
    /// For each tick of the last run, on average.
    substeps: f64,
}

impl Rig {
    /// A mass of zero makes a fixed body.
    fn add(
        &mut self,
        shape: Shape,
        mass_kg: f64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> &mut BodyState {
        self.add_all(alone(shape), mass_kg, position, velocity)
    }

    fn add_all(
        &mut self,
        shapes: Vec<Collider>,
        mass_kg: f64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> &mut BodyState {
        self.mechanisms.push(Mechanism::rigid(
            filled(&shapes, mass_kg),
            shapes,
            mass_kg == 0.0,
        ));
        self.loads.push(Loads::default());
        self.states.push(BodyState {
            pose: position.into(),
            velocity_world: velocity.into(),
            ..Default::default()
        });
        self.states.last_mut().unwrap()
    }

    /// Down z, on a ground that slopes by this angle toward x.
    fn weigh(&mut self, slope_rad: f64) {
        let gravity = Vec3::new(slope_rad.sin(), 0.0, -slope_rad.cos()) * GRAVITY_M_S2;
        self.loads
            .iter_mut()
            .for_each(|loads| loads.gravity_m_s2 = gravity);
    }

    fn try_run(
        &mut self,
        material: Material,
        duration_s: f64,
        max_substeps: u32,
    ) -> Result<Touch, StepError> {
        let (bodies, materials) = (vec![0..1; self.states.len()], vec![material]);
        let law = ContactLaw {
            bodies,
            surfaces: vec![0],
            materials,
            max_substeps,
            ..Default::default()
        };
        let (mut total, ticks) = (
            Touch::between([BodyId(0), BodyId(1)]),
            (duration_s / TICK_S).ceil(),
        );
        self.substeps = 0.0;
        for _ in 0..ticks as u32 {
            self.stepper.step(
                &self.mechanisms,
                &self.loads,
                &law,
                TICK_S,
                &mut self.states,
                &mut self.report,
            )?;
            self.report
                .touches
                .iter()
                .for_each(|touch| total.extend(touch));
            self.substeps += self.report.attempts as f64 / ticks;
        }
        Ok(total)
    }

    #[track_caller]
    fn run(&mut self, material: Material, duration_s: f64) -> Touch {
        self.try_run(material, duration_s, 100_000).unwrap()
    }

    /// Energy, momentum, and angular momentum about the origin.
    fn totals(&self) -> (f64, Vec3, Vec3) {
        let mut totals = (0.0, Vec3::zeros(), Vec3::zeros());
        for (mechanism, state) in self.mechanisms.iter().zip(&self.states) {
            let (mass, (com, velocity)) = (
                mechanism.root().mass,
                state.root().point(mechanism.root().mass.com_m),
            );
            let (momentum, spin) = (
                velocity * mass.mass_kg,
                mass.inertia_kg_m2 * state.body_rate(),
            );
            totals.0 += 0.5 * (momentum.dot(&velocity) + spin.dot(&state.body_rate()));
            totals.1 += momentum;
            totals.2 += com.cross(&momentum) + state.pose.rotation * spin;
        }
        totals
    }
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!(
        (value - expected).abs() <= relative * expected.abs(),
        "{value} is not within {relative} of {expected}"
    );
}
