//! Air bearings.

use crate::common::{fly, greatest};
use crate::{response, scripted};
use lodestone_physics::Vec3;

fn on_the_table(body: &str, duration_s: f64, script: &str) -> String {
    scripted(
        &format!("honey: {{position_m: [0, 0, -0.72], {body}}}"),
        duration_s,
        script,
    ) + "world: granite\n"
}

#[test]
fn only_the_part_of_a_load_in_the_plane_moves_a_body() {
    let push = "{push: {body: honey, force_n: [0.1, 0.2, -5], torque_n_m: [1, 2, 0.004]}}";
    let flight = fly(
        &(on_the_table("shape: {sphere: 0.1}, mass_kg: 10", 2.0, push)
            + "environment: {air_density_kg_m3: 0}"),
    );
    assert!((flight.last(0).position() - Vec3::new(0.02, 0.04, -0.72)).norm() < 1e-12);
    assert!(
        (flight.last(0).angular_velocity_world - Vec3::z() * 0.004 / 0.04 * 2.0).norm() < 1e-12
    );
}

#[test]
fn any_robot_flies_in_the_plane_even_on_its_filter() {
    for body in [
        "model: astrobee_rings",
        "model: astrobee, navigation: filter",
        "model: astrobee_arm",
        "model: spheres_rings",
    ] {
        let flight = fly(&on_the_table(
            body,
            35.0,
            r#"{teleop: '-move -pos "0.4 -0.3" -att 1'}"#,
        ));
        assert_eq!(flight.responses(), [1], "{body}: {}", flight.summary);
        assert!((flight.last(0).position() - Vec3::new(0.4, -0.3, -0.72)).norm() < 0.01);
        assert!(
            greatest(
                flight
                    .states(0)
                    .map(|state| (state.position().z + 0.72).abs())
            ) < 1e-4,
            "{body}"
        );
    }
}

#[test]
fn a_goal_out_of_the_plane_or_off_the_table_is_refused() {
    let code = |flags: &str| {
        response(&on_the_table(
            "model: astrobee",
            1.0,
            &format!("{{teleop: '-move {flags}'}}"),
        ))
    };
    assert_eq!(
        [r#"-pos "0 0 -1""#, r#"-att "1 1 0 0""#, "-pos 0.9"].map(code),
        [-1, -1, -29]
    );
}
