//! Forward dynamics for a file of cases.

use indexmap::IndexMap;
use lodestone_input::{InputError, read_yaml};
use lodestone_model::{Body, unit_quaternion};
use lodestone_physics::multibody::{DriveMode, Engine, Formalism, Road};
use lodestone_physics::{BodyState, Mechanism, Pose, Vec3, Wrench};
use lodestone_report::ReportError;
use lodestone_scenario::{ScenarioSource, body_of_model};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::io::Write;
use std::path::Path;

#[derive(Deserialize)]
struct Cases {
    floating_base: bool,
    gravity: Vec3,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    base: Option<Base>,
    #[serde(default)]
    joints: IndexMap<String, JointCase>,
    #[serde(rename = "expected")]
    _expected: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Base {
    position: Vec3,
    orientation_xyzw: Option<[f64; 4]>,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JointCase {
    position: f64,
    velocity: f64,
    effort: f64,
}

/// Prints a JSON list with each case's accelerations. Gravity and the efforts are the only loads.
pub fn accelerations(
    model: &str,
    cases: &Path,
    formalism: Formalism,
    mut out: impl Write,
) -> Result<(), ReportError> {
    let file: Cases = read_yaml(cases)?;
    // With a tick this short no model is refused for its stiffness, which plays no part here.
    let world = ScenarioSource {
        settings: vec!["tick_s=1e-6".into()],
        ..Default::default()
    }
    .load()?
    .world;
    let (mut body, _) = body_of_model(&world, model, &[format!("fixed={}", !file.floating_base)])?;
    idealise(&mut body.mechanism, formalism);
    let mut engine = Engine::new(&body.mechanism);
    let results = file.cases.iter().enumerate().map(|(index, case)| {
        accelerate(&body, &mut engine, case, file.gravity)
            .map_err(|cause| InputError::new(format!("{}: cases.{index}", cases.display()), cause))
    });
    let results: Vec<Value> = results.collect::<Result<_, _>>()?;
    Ok(writeln!(out, "{:#}", Value::from(results))?)
}

/// Keeps the joints, loops and rigid gears, and nothing else.
fn idealise(mechanism: &mut Mechanism, formalism: Formalism) {
    let linkage = &mut mechanism.linkage;
    linkage.formalisms = vec![formalism; mechanism.links.len()];
    linkage
        .joints
        .iter_mut()
        .for_each(|joint| joint.coupling = None);
    linkage
        .loops
        .iter_mut()
        .for_each(|closure| closure.coupling = None);
    linkage.gears.retain(|gear| gear.capacity.is_none());
    linkage.gears.iter_mut().for_each(|gear| gear.rates = None);
    linkage
        .axes
        .iter_mut()
        .for_each(|axis| (axis.limits, axis.motor, axis.servo.max_effort) = (None, None, None));
    (
        linkage.joint_springs,
        linkage.line_springs,
        linkage.bushings,
        linkage.tyres,
    ) = Default::default();
}

fn state_of(body: &Body, case: &Case) -> Result<BodyState, String> {
    let mut state = BodyState::default();
    match (&case.base, body.mechanism.fixed) {
        (Some(_), true) => return Err("it has a base, but floating_base is false".into()),
        (Some(base), false) => {
            let rotation = unit_quaternion(base.orientation_xyzw.unwrap_or([0.0, 0.0, 0.0, 1.0]))?;
            state.pose = Pose::from_parts(base.position.into(), rotation);
            (state.velocity_world, state.angular_velocity_world) =
                (base.linear_velocity, base.angular_velocity);
        }
        (None, _) => {}
    }
    let (linkage, own) = (&body.mechanism.linkage, &mut state.linkage);
    (own.joints, own.drives) = (
        vec![Default::default(); linkage.axes.len()],
        vec![Default::default(); linkage.axes.len()],
    );
    own.strains = vec![0.0; linkage.gears.len()];
    for (name, joint) in &case.joints {
        let axis = body.axis(name)?;
        (own.joints[axis].position, own.joints[axis].velocity) = (joint.position, joint.velocity);
        own.drives[axis].set(DriveMode::Effort, joint.effort);
    }
    body.mechanism.place_loose_links(&mut state);
    Ok(state)
}

fn accelerate(
    body: &Body,
    engine: &mut Engine,
    case: &Case,
    gravity: Vec3,
) -> Result<Value, String> {
    let (mechanism, state) = (&body.mechanism, state_of(body, case)?);
    let (mut y, mut rates) = (
        vec![0.0; engine.state_size()],
        vec![0.0; engine.state_size()],
    );
    let weights: Vec<Wrench> = mechanism
        .links
        .iter()
        .map(|link| Wrench::of_force(gravity * link.mass.mass_kg, Vec3::zeros()))
        .collect();
    engine.pack(mechanism, &state, &mut y);
    engine.rates(
        mechanism,
        &state.linkage,
        &Road::default(),
        &y,
        &weights,
        &mut rates,
    );
    if rates.iter().any(|rate| !rate.is_finite()) {
        return Err(
            "the accelerations are not finite here: the pose is singular, or the numbers too large"
                .into(),
        );
    }
    let joints: Map<_, _> = mechanism
        .linkage
        .named_axes()
        .filter_map(|(index, axis)| {
            Some((
                axis.name.clone(),
                json!(rates[engine.axis_velocity(index)?]),
            ))
        })
        .collect();
    let base = &rates[engine.velocities()];
    Ok(match mechanism.fixed {
        true => json!({"joints": joints}),
        false => {
            json!({"base": {"linear_acceleration": base[..3], "angular_acceleration": base[3..6]}, "joints": joints})
        }
    })
}
