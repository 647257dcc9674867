//! Many coils, against the sum of their pairs' integrals.

#[allow(dead_code)]
mod common;

use common::load_named;
use lodestone_physics::magnetics::{CoilDrive, CoilModel};
use lodestone_physics::{BodyId, Vec3, Wrench};
use lodestone_sim::Lockstep;

#[test]
fn a_swarms_loads_and_fields_are_those_of_its_pairs_with_near_thick_and_alternating_coils() {
    let settings = [
        "emff.tolerance=1e-8",
        "bodies.s01.position_m=[0.9,0.1,0]",
        "bodies.s07.coils.1.winding_radius_m=0.02",
        "bodies.s09.coil_current_a=[0,-4,16]",
        "script=[{at_s: 0, drive: {s50: &ac [{current_a: 5, frequency_hz: 80}, {}, {current_a: 2}], s51: *ac}}]",
    ];
    let mut simulation = Lockstep::new(&load_named("swarm", &settings)).unwrap();
    let finished = simulation.answer().unwrap();
    let world = finished.world;
    let states = &finished.tick.states;
    let emff = &finished.answers.emff;
    let coils = |body: usize| {
        world.bodies[body]
            .placed_coils(&states[body])
            .into_iter()
            .zip(&emff.bodies[body].coils)
    };
    let product = |a: &CoilDrive, b: &CoilDrive| {
        if a.strongest().is_ac() == b.strongest().is_ac() {
            a.current_a() * b.current_a()
        } else {
            0.0
        }
    };
    for body in [0, 1, 7, 9, 50, 62, 99] {
        let mut load = Wrench::default();
        let mut field_t = Vec3::zeros();
        let mut sizes = 0.0;
        for (other, (source, theirs)) in
            (0..100).flat_map(|other| coils(other).map(move |coil| (other, coil)))
        {
            field_t += CoilModel::Exact
                .field(&source, states[body].position())
                .unwrap()
                * product(&theirs.carried, &CoilDrive::dc(1.0));
            for (target, ours) in coils(body).filter(|_| other != body) {
                let part = CoilModel::Exact
                    .couple(&source, &target, 1e-12)
                    .unwrap()
                    .on_b
                    * product(&theirs.carried, &ours.carried);
                (load, sizes) = (load + part, sizes + part.force.norm());
            }
        }
        let mut miss = load * -1.0;
        for reported in emff.loads.iter().filter(|load| load.body == BodyId(body)) {
            miss += reported.wrench;
        }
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
