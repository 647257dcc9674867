//! Random small worlds of wheels, joints and servos.

use super::{LONG_TICK_S, Random, SampledRun, seeds};
use lodestone_physics::Vec3;

const DURATION_S: f64 = 2.0;

/// How far the two ticks may differ after that long: in metres or radians, and in those a second.
const POSITION_TOLERANCE: f64 = 1e-6;
const VELOCITY_TOLERANCE: f64 = 1e-5;

/// Builds the text of a random scenario.
struct RandomMechanisms {
    random: Random,
    /// Nothing in it adds or takes energy.
    is_conservative: bool,
    urdf: String,
    bodies: String,
    script: String,
}

impl RandomMechanisms {
    fn new(seed: u64, is_conservative: bool) -> Self {
        Self {
            random: Random::new(seed),
            is_conservative,
            urdf: String::new(),
            bodies: String::new(),
            script: String::new(),
        }
    }

    fn text(&self, surroundings: &str) -> String {
        let Self {
            urdf,
            bodies,
            script,
            ..
        } = self;
        format!(r#"<robot name="r">{urdf}</robot>"#)
            + &format!(
                "\nduration_s: {DURATION_S}\n{surroundings}\nbodies:\n{bodies}script: [{script}]"
            )
    }

    fn command(&mut self, command: &str) {
        let at_s = LONG_TICK_S * self.random.below(4) as f64;
        self.script += &format!("\n  {{at_s: {at_s}, {command}}},");
    }

    /// The keys of up to three wheels, each of which can make a body of that inertia nutate at up
    /// to 20 rad/s.
    fn wheels(&mut self, body: &str, inertia_kg_m2: f64) -> String {
        let count = self.random.below(4);
        let max = inertia_kg_m2 * self.random.magnitude(0.3, 20.0);
        let wheels = Vec::from_iter((0..count).map(|_| {
            let axis = self.random.vector(1.0).normalize();
            format!(
                "{{axis: {:?}, max_torque_n_m: {max}, max_momentum_n_m_s: {max}}}",
                axis.as_slice()
            )
        }));
        let momenta = Vec::from_iter((0..count).map(|_| max * self.random.between(-1.0, 1.0)));
        if count > 0 && !self.is_conservative {
            // Most of these fill their wheel, at a time that is no multiple of a tick.
            let torques = Vec::from_iter((0..count).map(|_| max * self.random.between(-1.2, 1.2)));
            self.command(&format!("wheels: {{{body}: {torques:?}}}"));
        }
        format!(
            "wheels: [{}], wheel_momentum_n_m_s: {momenta:?}",
            wheels.join(", ")
        )
    }

    fn motion(&mut self) -> String {
        let rate = self.random.magnitude(0.002, 2.0);
        let [tilt, velocity, rate] = [180.0, 0.5, rate].map(|max| self.random.list(max));
        format!("rpy_deg: {tilt}, velocity_m_s: {velocity}, body_rate_rad_s: {rate}")
    }

    /// Adds a box, of any shape from a cube to a wire.
    fn add_rigid_body(&mut self) {
        let width_m = self.random.magnitude(0.002, 0.5);
        let depth_m = width_m * self.random.between(1.0, 2.0);
        let wheels = self.wheels("box", width_m * width_m);
        let motion = self.motion();
        self.bodies += &format!(
            "  box: {{shape: {{box: [{width_m}, {depth_m}, 1]}}, mass_kg: 4, collide: false, drag_area_m2: 0.5, position_m: [0, 3, 0], {motion}, {wheels}}}\n"
        );
    }

    fn add_link(&mut self, number: usize, mass_kg: f64) {
        let com = spaced(self.random.vector(0.1));
        let [ixx, iyy, izz] = [0; 3].map(|_| mass_kg * self.random.between(0.01, 0.02));
        self.urdf += &format!(
            r#"<link name="l{number}"><inertial><origin xyz="{com}"/><mass value="{mass_kg}"/>
               <inertia ixx="{ixx}" iyy="{iyy}" izz="{izz}" ixy="0" ixz="0" iyz="0"/></inertial></link>"#
        );
    }

    /// Adds a joint and its link to the URDF, and returns the joint's keys.
    fn add_joint(&mut self, number: usize) -> String {
        let mass_kg = self.random.magnitude(0.05, 5.0);
        self.add_link(number, mass_kg);
        let kind = if self.random.chance(0.3) {
            "prismatic"
        } else {
            "revolute"
        };
        let parent = self.random.below(number);
        let [origin, axis] =
            [self.random.vector(0.3), self.random.vector(1.0).normalize()].map(spaced);
        self.urdf += &format!(
            r#"<joint name="j{number}" type="{kind}"><parent link="l{parent}"/><child link="l{number}"/>
               <origin xyz="{origin}"/><axis xyz="{axis}"/><limit lower="0" upper="0" effort="0" velocity="0"/></joint>"#
        );
        let [position, velocity] = [0.1, 0.5].map(|max| self.random.between(-max, max));
        let mut keys = format!("position: {position}, velocity: {velocity}");
        if self.random.chance(0.5) {
            keys += &format!(
                ", stiffness: {}",
                mass_kg * self.random.magnitude(0.1, 10.0)
            );
        }
        if self.is_conservative {
            return keys;
        }
        for (key, min, max) in [
            ("damping", 0.01, 1.0),
            ("friction", 0.01, 0.3),
            ("max_effort", 1.0, 100.0),
            ("max_velocity", 0.3, 3.0),
        ] {
            if self.random.chance(0.4) {
                keys += &format!(", {key}: {}", self.random.magnitude(min, max));
            }
        }
        if self.random.chance(0.4) {
            keys += ", limits: [-0.3, 0.4]";
        }
        if self.random.chance(0.3) {
            keys += ", drive: position";
        }
        for _ in 0..self.random.below(3) {
            self.add_goal(number, mass_kg);
        }
        keys
    }

    fn add_goal(&mut self, joint: usize, mass_kg: f64) {
        let (mode, max) = [
            ("position", 0.5),
            ("velocity", 1.0),
            ("effort", 0.05 * mass_kg),
        ][self.random.below(3)];
        let target = self.random.between(-max, max);
        let over_s = self.random.between(0.1, 1.0);
        let mut goal = format!(
            "{mode}: {target}, over_s: {over_s}, smooth: {}",
            self.random.chance(0.5)
        );
        if self.random.chance(0.4) {
            let period_s = self.random.magnitude(0.1, 2.0);
            let cycles = self.random.between(0.5, 4.0);
            goal += &format!(
                ", sine: {{amplitude: {}, period_s: {period_s}, cycles: {cycles}}}",
                0.05 * max
            );
        }
        self.command(&format!("joints: {{arm: {{j{joint}: {{{goal}}}}}}}"));
    }

    /// Adds a tree of up to four joints.
    fn add_jointed_body(&mut self, is_fixed: bool) {
        self.add_link(0, 10.0);
        let joints = (1..=1 + self.random.below(4))
            .map(|number| format!("j{number}: {{{}}}", self.add_joint(number)));
        let joints = Vec::from_iter(joints).join(", ");
        let base = if is_fixed {
            "fixed: true".into()
        } else {
            self.motion() + ", " + &self.wheels("arm", 0.1)
        };
        self.bodies += &format!("  arm: {{model: robot.urdf, {base}, joints: {{{joints}}}}}\n");
    }
}

fn spaced(vector: Vec3) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

#[track_caller]
fn assert_ticks_agree(seed: u64, text: &str) -> [SampledRun; 2] {
    let runs = SampledRun::at_both_ticks(text);
    let differences = runs[0].differences_from(&runs[1]);
    println!(
        "seed {seed}: the ticks differ by {:.1e} and {:.1e} a second",
        differences.position, differences.velocity
    );
    assert!(
        differences.position < POSITION_TOLERANCE && differences.velocity < VELOCITY_TOLERANCE,
        "seed {seed}: {differences:?}\n{text}"
    );
    runs
}

#[test]
fn worlds_of_springs_and_steady_wheels_agree_and_keep_energy_and_momentum() {
    for seed in seeds(12) {
        let mut world = RandomMechanisms::new(seed, true);
        world.add_rigid_body();
        world.add_jointed_body(false);
        for run in assert_ticks_agree(seed, &world.text("")) {
            let energy = run.energy_drift();
            let momentum = run.momentum_drift();
            println!("seed {seed}: energy drifts by {energy:.1e}, and momentum by {momentum:.1e}");
            assert!(energy < 1e-7 && momentum < 1e-10, "seed {seed}");
        }
    }
}

#[test]
fn driven_worlds_agree_and_keep_momentum() {
    for seed in seeds(12) {
        let mut world = RandomMechanisms::new(seed, false);
        world.add_rigid_body();
        world.add_jointed_body(false);
        for run in assert_ticks_agree(seed, &world.text("")) {
            let momentum = run.momentum_drift();
            println!("seed {seed}: momentum drifts by {momentum:.1e}");
            assert!(momentum < 1e-10, "seed {seed}");
        }
    }
}

#[test]
fn driven_worlds_agree_in_orbit_in_dense_air_and_under_gravity() {
    for seed in seeds(12) {
        let (surroundings, is_fixed) = [
            ("world: orbit", false),
            ("environment: {air_density_kg_m3: 100}", false),
            ("environment: {gravity_m_s2: [0, 0, -2]}", true),
        ][seed as usize % 3];
        let mut world = RandomMechanisms::new(seed + 1_000_000, false);
        world.add_rigid_body();
        world.add_jointed_body(is_fixed);
        assert_ticks_agree(seed, &world.text(surroundings));
    }
}
