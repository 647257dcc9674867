//! The chain that the benchmarks time.

use lodestone_physics::multibody::{
    Coupling, Engine, Formalism, Freedom, JointKind, JointState, Road,
};
use lodestone_physics::{
    BodyState, Link, LinkId, MassProperties, Mat3, Mechanism, Pose, Vec3, Wrench,
};
use std::hint::black_box;

/// The links of `models/chain.urdf.xacro`.
pub fn chain(
    links: usize,
    turns: &[Vec3],
    formalism: Formalism,
    coupling: Option<Coupling>,
) -> (Mechanism, BodyState) {
    let mass = MassProperties {
        mass_kg: 1.0,
        com_m: Vec3::x() * 0.1,
        inertia_kg_m2: Mat3::from_diagonal(&Vec3::new(4e-4, 35e-4, 35e-4)),
    };
    let mut mechanism = Mechanism::rigid(MassProperties::default(), Vec::new(), true);
    let kind = JointKind::Series(
        turns
            .iter()
            .map(|&turn| Freedom {
                slide: Vec3::zeros(),
                turn,
            })
            .collect(),
    );
    for parent in 0..links {
        mechanism.links.push(Link {
            mass,
            colliders: Vec::new(),
        });
        mechanism.linkage.add_joint(
            "joint",
            LinkId(parent),
            Pose::translation(0.2, 0.0, 0.0),
            kind.clone(),
        );
    }
    mechanism.linkage.formalisms = vec![formalism; links + 1];
    mechanism
        .linkage
        .joints
        .iter_mut()
        .for_each(|joint| joint.coupling = coupling);
    let mut state = BodyState::default();
    state.linkage.joints = (0..links * turns.len())
        .map(|axis| JointState {
            position: (axis as f64).sin(),
            velocity: 0.1,
        })
        .collect();
    state.linkage.drives = vec![Default::default(); links * turns.len()];
    mechanism.place_loose_links(&mut state);
    (mechanism, state)
}

/// It evaluates the equations of motion under gravity that many times, and returns the accelerations.
pub fn evaluator(mechanism: Mechanism, state: BodyState) -> impl FnMut(u32) -> Vec<f64> {
    let mut engine = Engine::new(&mechanism);
    let (mut y, mut rates) = (
        vec![0.0; engine.state_size()],
        vec![0.0; engine.state_size()],
    );
    let weights = vec![Wrench::of_force(Vec3::z() * -9.81, Vec3::zeros()); mechanism.links.len()];
    engine.pack(&mechanism, &state, &mut y);
    move |repeats| {
        for _ in 0..repeats {
            engine.locate(&mechanism, black_box(&y));
            engine.rates(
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
