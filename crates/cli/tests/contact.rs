//! What a user is told of shapes, materials and latches that are wrong.

mod common;

use common::Sandbox;

const BALL: &str = "shape: {sphere: 0.05}, mass_kg: 1";
const LATCH: &str = "fits: a, max_offset_m: 0.01, max_angle_rad: 0.1, max_speed_m_s: 0.1";

fn with_scenario(text: &str) -> Sandbox {
    let flat_mesh = "solid s\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 2 0 0\nendloop\nendfacet\nendsolid s\n";
    Sandbox::with(&[
        ("s.yaml", &format!("duration_s: 0.2\n{text}\n")),
        ("line.stl", flat_mesh),
    ])
}

#[test]
fn a_wrong_shape_material_or_fitting_is_refused_by_name() {
    let shape = |shape: &str| format!("bodies: {{a: {{mass_kg: 1, shape: {{{shape}}}}}}}");
    let ball = |more: &str| format!("bodies: {{a: {{{BALL}, {more}}}}}");
    let material = |keys: &str| format!("materials: {{pad: {{{keys}}}}}");
    for (text, cause) in [
        (material("stiffness: -5"), "materials.pad.stiffness"),
        (
            material("stiffness: 5, stiffness_unit: N/furlong"),
            "materials.pad.stiffness_unit",
        ),
        (
            material("stiffness: 5, law: restitution, restitution: 1.5"),
            "materials.pad.restitution",
        ),
        (
            material("stiffness: 5, friction: 0.2, dynamic_friction: -1"),
            "materials.pad.dynamic_friction",
        ),
        (
            material("stiffness: 5") + "\n" + &ball("material: pads"),
            "did you mean 'pad'",
        ),
        (
            material("stiffness: 5") + "\nmaterial_pairs: {pad: {ice: {stiffness: 1}}}",
            "material 'ice'",
        ),
        (shape("cylinder: [0, 1]"), "bodies.a.shape.cylinder"),
        (shape("box: [1, 1, 0]"), "bodies.a.shape.box"),
        (shape("plane: [0, 0, 0]"), "bodies.a.shape.plane"),
        (shape("plane: [0, 0, 1]"), "`fixed`"),
        (shape("sphere: 1, box: [1, 1, 1]"), "exactly one of"),
        (
            shape("segment: {from_m: [1, 0, 0], to_m: [1, 0, 0], radius_m: 0.1}"),
            "ends where it begins",
        ),
        (
            shape("arc: {from_m: [0, 0, 0], via_m: [1, 0, 0], to_m: [2, 0, 0], radius_m: 0.1}"),
            "on one line",
        ),
        (
            shape(
                "socket: {mouth_radius_m: 0.1, throat_radius_m: 0.2, depth_m: 0.1, wall_m: 0.01}",
            ),
            "throat_radius_m",
        ),
        (shape("mesh: line.stl"), "line.stl"),
        (
            ball(&format!(
                "latches: {{hook: {{{LATCH}, break_force_n: -1}}}}"
            )),
            "latches.hook.break_force_n",
        ),
        (
            ball("load_sensors: {wrist: {joint: elbow}}"),
            "load_sensors.wrist.joint",
        ),
        (
            ball(&format!("latches: {{hook: {{{LATCH}}}}}"))
                + "\nscript: [{latch: {a: {hok: arm}}}]",
            "'hook'",
        ),
    ] {
        let output = with_scenario(&text).run("run s.yaml --no-record");
        output.assert_exit(2, &["s.yaml:", cause]);
    }
}

#[test]
fn bodies_that_start_inside_each_other_are_named_with_the_depth() {
    let apart = |x_m: f64, stiffness: f64| {
        with_scenario(&format!(
            "contact: {{default_material: {{stiffness: {stiffness}}}}}\nbodies: {{a: {{{BALL}}}, b: {{{BALL}, position_m: [{x_m}, 0, 0]}}}}"
        ))
    };
    apart(0.08, 1e6).assert_refused("run s.yaml", "'b' would overlap 'a' by 0.0200 m");
    apart(0.0995, 1e10).assert_refused("run s.yaml", "by 0.5000 mm, which would fling them apart");
    apart(0.0999, 1e5).assert_logs("run s.yaml", "'b' overlaps 'a' by 0.1000 mm");
}

#[test]
fn a_contact_that_needs_too_many_substeps_stops_the_run_and_what_came_before_is_kept() {
    let sandbox = with_scenario(&format!(
        "contact: {{max_substeps: 5}}\nbodies: {{a: {{{BALL}}}, b: {{{BALL}, position_m: [0.2, 0, 0], velocity_m_s: [-1, 0, 0]}}}}"
    ));
    sandbox.assert_fails("run s.yaml --out o", "max_substeps");
    let failure = &sandbox.summary("o")["failures"][0];
    assert!(failure.as_str().unwrap().contains("a and b"));
    assert!(sandbox.ok("export o").lines().count() > 5);
}
