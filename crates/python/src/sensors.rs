//! One body's readings, by name.

use lodestone_physics::{BodyId, Vec3, Wrench};
use lodestone_sim::Finished;

fn six(Wrench { force, torque }: Wrench) -> Vec<f64> {
    [force.as_slice(), torque.as_slice()].concat()
}

/// Those that it lacks are left out.
pub fn read(finished: Finished, index: BodyId) -> Vec<(String, Vec<f64>)> {
    let (Finished { world, tick, .. }, mut all) = (finished, Vec::new());
    let (body, state) = (&world.bodies[index], &tick.states[index]);
    let mut add = |name: &str, numbers: Vec<f64>| {
        all.extend((!numbers.is_empty()).then(|| (name.into(), numbers)))
    };
    let three = |own: Vec3| own.as_slice().to_vec();
    if let Some(own) = tick.readings_of(index) {
        add("gyro_rad_s", three(own.imu.omega));
        add("accelerometer_m_s2", three(own.imu.specific_force));
        let range_m = own.echo.map_or(f64::INFINITY, |echo| echo.range_m);
        add(
            "range_m",
            Vec::from_iter(world.has_range_sensor(index).then_some(range_m)),
        );
    }
    add("impellers_rad_s", state.fans.speeds_rad_s.clone());
    add("nozzle_openings", state.fans.openings.clone());
    if let Some(own) = finished.answers.emff.bodies.get(index.0) {
        add("magnetometer_t", own.field_t.map(three).unwrap_or_default());
        add(
            "coil_currents_a",
            own.coils
                .iter()
                .map(|coil| coil.carried.current_a)
                .collect(),
        );
        add(
            "battery_j",
            Vec::from_iter(own.power.and_then(|power| power.charge_j)),
        );
    }
    for (axis, joint) in body.mechanism.linkage.named_axes() {
        let own = state.linkage.joints[axis];
        add(
            &format!("joint/{}", joint.name),
            vec![own.position, own.velocity],
        );
    }
    add("contact_wrench", six(tick.contacts.mean_load(index)));
    for (gauge, own) in body.mechanism.fittings.gauges.iter().enumerate() {
        let reading = tick
            .contacts
            .gauges
            .iter()
            .find(|reading| (reading.body, reading.gauge) == (index, gauge));
        add(
            &format!("load/{}", own.name),
            reading
                .map(|reading| reading.last.load)
                .unwrap_or_default()
                .into(),
        );
    }
    for output in tick.sensors.iter().filter(|output| output.body == index) {
        let reading = &output.reading;
        add(&format!("sensor/{}", reading.name), reading.values.clone());
    }
    all
}
