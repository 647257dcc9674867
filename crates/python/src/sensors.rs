//! Gathers one body's readings under the names that Python's `sensors()` gives them.

use lodestone_physics::BodyId;
use lodestone_sim::FinishedTick;

/// Returns each reading that the body has in this tick, with its name.
pub fn read(finished: FinishedTick, id: BodyId) -> Vec<(String, Vec<f64>)> {
    let FinishedTick {
        world,
        tick,
        answers,
    } = finished;
    let mechanism = &world.bodies[id].mechanism;
    let state = &tick.states[id];
    let mut readings = Vec::new();
    let mut add = |name: &str, values: &[f64]| {
        if !values.is_empty() {
            readings.push((name.into(), values.into()));
        }
    };
    if let Some(navigation) = tick.readings_of(id) {
        add("gyro_rad_s", navigation.imu.omega.as_slice());
        add(
            "accelerometer_m_s2",
            navigation.imu.specific_force.as_slice(),
        );
        if world.has_range_sensor(id) {
            let range_m = navigation.range.map_or(f64::INFINITY, |hit| hit.range_m);
            add("range_m", &[range_m]);
        }
    }
    add("impellers_rad_s", &state.fans.speeds_rad_s);
    add("nozzle_openings", &state.fans.openings);
    if let Some(report) = answers.emff.bodies.get(id.0) {
        if let Some(field_t) = report.field_t {
            add("magnetometer_t", field_t.as_slice());
        }
        let currents_a = report.coils.iter().map(|coil| coil.carried.current_a());
        add("coil_currents_a", &currents_a.collect::<Vec<_>>());
        let charge_j = report.power.and_then(|power| power.charge_j);
        add("battery_j", charge_j.as_slice());
    }
    for (index, axis) in mechanism.linkage.named_axes() {
        let joint = state.linkage.joints[index];
        let name = format!("joint/{}", axis.name);
        add(&name, &[joint.position, joint.velocity]);
    }
    let mut contact_wrench = [0.0; 6];
    tick.last_step.mean_load(id).write_to(&mut contact_wrench);
    add("contact_wrench", &contact_wrench);
    for (index, sensor) in mechanism.docking.load_sensors.iter().enumerate() {
        let mut loaded = tick.last_step.load_sensors.iter();
        let reading = loaded.find(|reading| reading.body == id && reading.sensor == index);
        let load = reading.map_or([0.0; 6], |reading| reading.last.load);
        add(&format!("load/{}", sensor.name), &load);
    }
    for output in tick.sensors.iter().filter(|output| output.body == id) {
        let reading = &output.reading;
        add(&format!("sensor/{}", reading.name), &reading.values);
    }
    readings
}
