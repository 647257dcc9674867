//! `/diagnostics`.

use super::convert::{header, stamp};
use super::{Out, Sink};
use lodestone_flight::{Confidence, Hull, Zones};
use lodestone_messages::diagnostic_msgs::{DiagnosticArray, DiagnosticStatus, KeyValue};
use lodestone_model::World;
use lodestone_physics::magnetics::CoilModel;
use lodestone_sim::{Finished, MobilityAnswer, Role, Tick, Timing};

pub const TOPIC: &str = "/diagnostics";

const OK: u8 = 0;
const WARN: u8 = 1;
const ERROR: u8 = 2;
const NEARLY_FULL: f64 = 0.9;
pub const PERIOD_NS: u64 = 1_000_000_000;

pub fn report(
    Finished {
        world,
        tick,
        answers,
    }: Finished,
) -> DiagnosticArray {
    let plant = status(
        "/dynamics".into(),
        OK,
        "running",
        [("tick", tick.index.to_string())],
    );
    let participants = Role::roster(world).filter_map(|role| {
        let name = role.node_name(world);
        Some(match role {
            Role::Emff if world.settings.emff.model == CoilModel::ThesisPrinted => {
                status(name, WARN, CoilModel::THESIS_WARNING, [])
            }
            Role::Emff => {
                let emff = &answers.emff;
                let limit = emff
                    .bodies
                    .iter()
                    .zip(&world.bodies)
                    .find_map(|(own, body)| Some(format!("{}: {}", body.name, own.limit()?)));
                let (level, message) = limit
                    .as_deref()
                    .map_or((OK, "running"), |limit| (WARN, limit));
                status(
                    name,
                    level,
                    message,
                    [("live coils", emff.loads.len().to_string())],
                )
            }
            Role::Formation => {
                let own = answers.formation.as_ref()?;
                let (level, message) = match &own.progress {
                    own if own.use_of_wheels > NEARLY_FULL => (WARN, "a wheel is nearly full"),
                    own if own.use_of_coils > 1.0 => {
                        (WARN, "the coils cannot give the force that is wanted")
                    }
                    _ => (OK, "running"),
                };
                status(
                    name,
                    level,
                    message,
                    [("members", own.progress.members.len().to_string())],
                )
            }
            Role::Contact => status(
                name,
                OK,
                "running",
                [("pairs touching", tick.contacts.touches.len().to_string())],
            ),
            Role::Mobility(body) => robot_status(name, world, tick, answers.robot(body)?),
        })
    });
    let status = [plant]
        .into_iter()
        .chain(tick.timing.map(clock_status))
        .chain(participants)
        .collect();
    DiagnosticArray {
        header: header(&stamp(world, tick.index), ""),
        status,
    }
}

fn robot_status(
    name: String,
    world: &World,
    tick: &Tick,
    answer: &MobilityAnswer,
) -> DiagnosticStatus {
    let (progress, state, zones) = (
        &answer.decision.progress,
        &tick.states[answer.body],
        &world.settings.environment.zones,
    );
    let bounds = || Hull::of(&world.bodies[answer.body].mechanism, state).bounds(&state.pose);
    let objection = (!zones.is_empty())
        .then(|| Zones::new(zones).objection(&bounds()))
        .flatten();
    let (level, message) = match (answer.estimate.confidence, objection) {
        (Confidence::Lost, _) => (ERROR, "has lost its fix".into()),
        (_, Some(objection)) => (WARN, objection),
        (Confidence::Poor, _) => (WARN, "has had no fix for a while".into()),
        (Confidence::Good, None) => (OK, progress.activity.name()),
    };
    status(
        name,
        level,
        &message,
        [("flight mode", progress.mode.clone())],
    )
}

fn clock_status(timing: Timing) -> DiagnosticStatus {
    let (level, message) = if timing.overruns + timing.late_answers == 0 {
        (OK, "on time")
    } else {
        (WARN, "has been late")
    };
    let values = [
        ("step_median_s", timing.step_median_s.to_string()),
        ("step_99_9_s", timing.step_99_9_s.to_string()),
        ("step_worst_s", timing.step_worst_s.to_string()),
        ("overruns", timing.overruns.to_string()),
        ("late_answers", timing.late_answers.to_string()),
    ];
    status("/dynamics: real time".into(), level, message, values)
}

/// For a live graph that waits for a node. It is never recorded, since it is no part of the simulation.
pub fn pause_report(sink: &mut impl Sink, world: &World, tick: u64, reason: &str) {
    let status = vec![status(
        "/dynamics".into(),
        ERROR,
        reason,
        [("tick", tick.to_string())],
    )];
    Out::new(sink, world).one((TOPIC, None), || DiagnosticArray {
        header: header(&stamp(world, tick), ""),
        status,
    });
}

fn status<const N: usize>(
    name: String,
    level: u8,
    message: &str,
    values: [(&str, String); N],
) -> DiagnosticStatus {
    let values = values
        .map(|(key, value)| KeyValue {
            key: key.into(),
            value,
        })
        .into();
    DiagnosticStatus {
        level,
        name,
        message: message.into(),
        hardware_id: "lodestone".into(),
        values,
    }
}
