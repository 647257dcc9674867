//! The topics of coils, magnets and magnetometers.

use super::convert::{header, stamped_wrench, vector};
use super::sensors::{MAGNETOMETER_FRAME, diagonal, frame_id};
use super::{
    COIL_CURRENT_TOPIC, COIL_WRENCH_TOPIC, EDDY_HEAT_TOPIC, POWER_TOPIC, SUNLIGHT_TOPIC, TopicSink,
    TopicWriter, WORLD_FRAME, on_body,
};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::sensor_msgs::MagneticField;
use lodestone_messages::std_msgs::{Float64, Float64MultiArray};
use lodestone_model::World;
use lodestone_physics::{BodyId, Wrench, with_body_ids};
use lodestone_sim::{CoilPower, CoilReading, EmffAnswer, Tick};

/// Writes each body's magnetic load, currents, power and magnetometer reading.
pub(super) fn write(
    out: &mut TopicWriter<impl TopicSink>,
    tick: &Tick,
    answer: &EmffAnswer,
    now: &Time,
) {
    let world = out.world;
    for (index, (report, body)) in with_body_ids(answer.bodies.iter().zip(&world.bodies)) {
        if body.is_magnetic() {
            out.sample(on_body(index, COIL_WRENCH_TOPIC), || {
                stamped_wrench(now, coil_load(world, tick, answer, index))
            });
        }
        if !report.coils.is_empty() {
            out.sample(on_body(index, COIL_CURRENT_TOPIC), || Float64MultiArray {
                data: report
                    .coils
                    .iter()
                    .map(|coil| coil.carried.current_a())
                    .collect(),
                ..Default::default()
            });
            out.sample(on_body(index, "emff/coils"), || msg::CoilStates {
                header: header(now, ""),
                coils: report.coils.iter().map(coil_state).collect(),
            });
        }
        if report
            .coils
            .iter()
            .any(|coil| coil.commanded.tones.len() > 1)
        {
            out.sample(on_body(index, "emff/coil_tones"), || msg::CoilTones {
                coils: report.coils.iter().map(coil_tones).collect(),
            });
        }
        if !report.rod_polarisations_t.is_empty() {
            out.sample(on_body(index, "emff/rod_polarisation"), || {
                Float64MultiArray {
                    data: report.rod_polarisations_t.clone(),
                    ..Default::default()
                }
            });
        }
        if let Some(data) = report.eddy_heat_w {
            out.sample(on_body(index, EDDY_HEAT_TOPIC), || Float64 { data });
        }
        if let Some(sunlight) = &report.sunlight {
            out.sample(on_body(index, SUNLIGHT_TOPIC), || msg::Sunlight {
                header: header(now, WORLD_FRAME),
                direction: vector(sunlight.direction),
                visible: sunlight.visible_share,
                solar_power: sunlight.solar_w,
            });
        }
        if let Some(power) = &report.power {
            out.sample(on_body(index, POWER_TOPIC), || power_message(power, now));
        }
        if let Some(field_t) = report.field_t
            && let Some(sensor) = &body.sensors.magnetometer
        {
            out.sample(on_body(index, "hw/mag"), || MagneticField {
                header: header(now, frame_id(body, MAGNETOMETER_FRAME)),
                magnetic_field: vector(field_t),
                magnetic_field_covariance: diagonal(sensor.noise_t.powi(2)),
            });
        }
    }
}

/// Returns the magnetic load on a body, in world axes, about the root link's centre of mass. Loads
/// that are being sub-stepped are known only afterwards, so for those it is the mean over the tick
/// before.
pub(super) fn coil_load(world: &World, tick: &Tick, answer: &EmffAnswer, body: BodyId) -> Wrench {
    let mechanism = &world.bodies[body].mechanism;
    let links = mechanism.link_states(&tick.states[body]);
    let com = |link: usize| links[link].point_motion(mechanism.links[link].mass.com_m).0;
    let substepped = &tick.last_step.magnetic_loads;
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

fn coil_state(reading: &CoilReading) -> msg::CoilState {
    let strongest = reading.carried.strongest();
    msg::CoilState {
        current: strongest.current_a,
        frequency: strongest.frequency_hz,
        phase: strongest.phase_rad,
        voltage: reading.voltage_v,
        clipped: reading.is_limited,
    }
}

fn coil_tones(reading: &CoilReading) -> msg::CoilDrives {
    let tones = reading.carried.tones.iter().map(|tone| msg::CoilDrive {
        current: tone.current_a,
        frequency: tone.frequency_hz,
        phase: tone.phase_rad,
        load: 0.0,
    });
    msg::CoilDrives {
        coils: tones.collect(),
    }
}

fn power_message(power: &CoilPower, now: &Time) -> msg::Power {
    msg::Power {
        header: header(now, ""),
        supplied: power.supplied_w,
        heat: power.heat_w,
        received: power.delivered_w,
        efficiency: power.efficiency,
        supplied_energy: power.totals.supplied_j,
        heat_energy: power.totals.heat_j,
        received_energy: power.totals.delivered_j,
        back_emf_work: power.totals.back_emf_j,
        stored_energy: power.totals.stored_j,
        charge: power.charge_j.unwrap_or(f64::NAN),
    }
}
