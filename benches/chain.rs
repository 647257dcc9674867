//! The chain of links whose equations of motion the benchmarks time.

use lodestone_physics::multibody::{
    AxisMotion, Formalism, JointCoupling, JointKind, JointState, MultibodyDynamics, Road,
};
use lodestone_physics::{
    BodyState, Link, LinkId, MassProperties, Mat3, Mechanism, Pose, Vec3, Wrench,
};
use std::hint::black_box;

/// Returns a chain with the links of `models/chain.urdf.xacro`, in motion. Each joint turns about
/// all of `joint_axes`, and is a spring and a damper if a `coupling` is given.
pub fn chain(
    links: usize,
    joint_axes: &[Vec3],
    formalism: Formalism,
    coupling: Option<JointCoupling>,
) -> (Mechanism, BodyState) {
    let mass = MassProperties {
        mass_kg: 1.0,
        com_m: Vec3::x() * 0.1,
        inertia_kg_m2: Mat3::from_diagonal(&Vec3::new(4e-4, 35e-4, 35e-4)),
    };
    let mut mechanism = Mechanism::rigid(MassProperties::default(), Vec::new(), true);
    let slide = Vec3::zeros();
    let freedoms = joint_axes.iter().map(|&turn| AxisMotion { slide, turn });
    let kind = JointKind::Series(freedoms.collect());
    let offset = Pose::translation(0.2, 0.0, 0.0);
    for parent in 0..links {
        mechanism.links.push(Link {
            mass,
            colliders: Vec::new(),
        });
        mechanism
            .linkage
            .add_joint("joint", LinkId(parent), offset, kind.clone());
    }
    mechanism.linkage.formalisms = vec![formalism; links + 1];
    for joint in &mut mechanism.linkage.joints {
        joint.coupling = coupling;
    }
    let mut state = BodyState::default();
    state.linkage.joints = (0..links * joint_axes.len())
        .map(|axis| JointState {
            position: (axis as f64).sin(),
            velocity: 0.1,
        })
        .collect();
    state.linkage.drives = vec![Default::default(); links * joint_axes.len()];
    mechanism.place_free_links(&mut state);
    (mechanism, state)
}

/// Returns a function that evaluates the equations of motion under gravity a given number of times,
/// and returns the accelerations.
pub fn evaluator(mechanism: Mechanism, state: BodyState) -> impl FnMut(u32) -> Vec<f64> {
    let mut engine = MultibodyDynamics::new(&mechanism);
    let mut y = vec![0.0; engine.state_size()];
    let mut rates = y.clone();
    let weights = vec![Wrench::from_force(Vec3::z() * -9.81, Vec3::zeros()); mechanism.links.len()];
    engine.pack(&mechanism, &state, &mut y);
    move |repeats| {
        for _ in 0..repeats {
            engine.forward_kinematics(&mechanism, black_box(&y));
            engine.derivatives(
                &mechanism,
                &state.linkage,
                &Road::default(),
                &y,
                &weights,
                black_box(&mut rates),
            );
        }
        rates[engine.velocities()].into()
    }
}
