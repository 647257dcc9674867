//! The topics of `emff`.

use super::convert::{header, stamped_wrench, vector};
use super::sensors::{MAGNETOMETER_FRAME, diagonal, frame_id};
use super::{COIL_CURRENT_TOPIC, COIL_WRENCH_TOPIC, Out, POWER_TOPIC, Sink};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::sensor_msgs::MagneticField;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::World;
use lodestone_physics::{BodyId, Wrench, with_body_ids};
use lodestone_sim::{CoilReading, EmffAnswer, Power, Tick};

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, answer: &EmffAnswer, now: &Time) {
    let world = out.world;
    for (index, (report, body)) in with_body_ids(answer.bodies.iter().zip(&world.bodies)) {
        if !(body.coils.is_empty() && body.devices.magnets.is_empty()) {
            out.one((COIL_WRENCH_TOPIC, Some(index)), || {
                stamped_wrench(now, coil_load(world, tick, answer, index))
            });
        }
        if !report.coils.is_empty() {
            out.one((COIL_CURRENT_TOPIC, Some(index)), || Float64MultiArray {
                data: report
                    .coils
                    .iter()
                    .map(|own| own.carried.current_a)
                    .collect(),
                ..Default::default()
            });
            out.one(("emff/coils", Some(index)), || msg::CoilStates {
                header: header(now, ""),
                coils: report.coils.iter().map(coil_state).collect(),
            });
        }
        if let Some(own) = &report.power {
            out.one((POWER_TOPIC, Some(index)), || power(own, now));
        }
        if let Some((field_t, sensor)) = report
            .field_t
            .zip(body.devices.sensors.magnetometer.as_ref())
        {
            out.one(("hw/mag", Some(index)), || MagneticField {
                header: header(now, frame_id(body, MAGNETOMETER_FRAME)),
                magnetic_field: vector(field_t),
                magnetic_field_covariance: diagonal(sensor.noise_t.powi(2)),
            });
        }
    }
}

/// In world axes, about the root link's centre of mass. Loads that are being sub-stepped are known only afterwards, so
/// for those it is the mean over the tick before.
pub(super) fn coil_load(world: &World, tick: &Tick, answer: &EmffAnswer, body: BodyId) -> Wrench {
    let mechanism = &world.bodies[body].mechanism;
    let links = mechanism.link_states(&tick.states[body]);
    let com = |link: usize| links[link].point(mechanism.links[link].mass.com_m).0;
    let substepped = &tick.contacts.magnetic_loads;
    let loads = if substepped.iter().any(|load| load.body == body) {
        substepped
    } else {
        &answer.loads
    };
    let mut sum = Wrench::default();
    for load in loads.iter().filter(|load| load.body == body) {
        sum += load.wrench.shifted(com(0) - com(load.link.0));
    }
    sum
}

fn coil_state(
    CoilReading {
        carried,
        voltage_v,
        is_limited,
        ..
    }: &CoilReading,
) -> msg::CoilState {
    msg::CoilState {
        current: carried.current_a,
        frequency: carried.frequency_hz,
        phase: carried.phase_rad,
        voltage: *voltage_v,
        clipped: *is_limited,
    }
}

fn power(own: &Power, now: &Time) -> msg::Power {
    msg::Power {
        header: header(now, ""),
        supplied: own.supplied_w,
        heat: own.heat_w,
        received: own.delivered_w,
        efficiency: own.efficiency,
        supplied_energy: own.so_far.supplied_j,
        heat_energy: own.so_far.heat_j,
        received_energy: own.so_far.delivered_j,
        back_emf_work: own.so_far.back_emf_j,
        stored_energy: own.so_far.stored_j,
        charge: own.charge_j.unwrap_or(f64::NAN),
    }
}
