//! Many coils, against the sum of their pairs' integrals.

use lodestone_physics::magnetics::{CoilModel, Drive};
use lodestone_physics::{BodyId, Vec3, Wrench};
use lodestone_scenario::ScenarioSource;
use lodestone_sim::Simulation;

#[test]
fn a_crowds_loads_and_fields_are_those_of_its_pairs_with_near_thick_and_alternating_coils() {
    let settings = [
        "emff.tolerance=1e-8",
        "bodies.s01.position_m=[0.9,0.1,0]",
        "bodies.s07.coils.1.winding_radius_m=0.02",
        "bodies.s09.coil_current_a=[0,-4,16]",
        "script=[{at_s: 0, drive: {s50: &ac [{current_a: 5, frequency_hz: 80}, {}, {current_a: 2}], s51: *ac}}]",
    ];
    let source = ScenarioSource {
        scenario: Some("swarm".into()),
        settings: settings.map(Into::into).into(),
        ..Default::default()
    };
    let mut simulation = Simulation::new(&source.load().unwrap()).unwrap();
    let finished = simulation.answer().unwrap();
    let (world, states, emff) = (
        finished.world,
        &finished.tick.states,
        &finished.answers.emff,
    );
    let coils = |body: usize| {
        world.bodies[body]
            .placed_coils(&states[body])
            .into_iter()
            .zip(&emff.bodies[body].coils)
    };
    let product = |a: &Drive, b: &Drive| {
        if a.is_ac() == b.is_ac() {
            a.current_a * b.current_a
        } else {
            0.0
        }
    };
    for body in [0, 1, 7, 9, 50, 62, 99] {
        let (mut load, mut field_t, mut sizes) = (Wrench::default(), Vec3::zeros(), 0.0);
        for (other, (source, theirs)) in
            (0..100).flat_map(|other| coils(other).map(move |own| (other, own)))
        {
            field_t += CoilModel::Exact
                .field(&source, states[body].position())
                .unwrap()
                * product(&theirs.carried, &Drive::dc(1.0));
            for (target, own) in coils(body).filter(|_| other != body) {
                let part = CoilModel::Exact
                    .couple(&source, &target, 1e-12)
                    .unwrap()
                    .on_b
                    * product(&theirs.carried, &own.carried);
                (load, sizes) = (load + part, sizes + part.force.norm());
            }
        }
        let miss = emff
            .loads
            .iter()
            .filter(|own| own.body == BodyId(body))
            .fold(load * -1.0, |sum, own| sum + own.wrench);
        assert!(
            miss.force.norm() + miss.torque.norm() < 1e-8 * sizes,
            "{body}: {miss:?}"
        );
        // Five times the magnetometer's noise.
        assert!(
            (states[body].pose.rotation * emff.bodies[body].field_t.unwrap() - field_t).norm()
                < 5e-8,
            "{body}"
        );
    }
}
