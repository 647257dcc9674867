//! What each body meets of its surroundings in a tick: the world's field, and the sunlight that
//! charges its battery.

use super::{AnswerInterval, CoilMemory, EmffReport, SunlightReport};
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::magnetics::UniformField;

/// Writes each body's field and sunlight into its report, and keeps its battery's account.
pub fn meet_surroundings(
    world: &World,
    tick: &Tick,
    interval: &AnswerInterval,
    memory: &mut [CoilMemory],
    reports: &mut [EmffReport],
) {
    let environment = &world.settings.environment;
    let tick_s = world.tick_s();
    let frame = environment.frame(interval.from_s + 0.5 * interval.step_s);
    let bodies = world.bodies.iter().zip(&tick.states);
    for ((body, state), (memory, report)) in bodies.zip(memory.iter_mut().zip(reports)) {
        if body.is_magnetic() || body.sensors.magnetometer.is_some() {
            let first_t = environment.field_t(interval.from_s, state.position());
            let last_t = environment.field_t(
                interval.from_s + tick_s,
                state.position() + state.velocity_world * tick_s,
            );
            report.field = UniformField {
                mid_tick_t: (first_t + last_t) * 0.5,
                rate_t_s: (last_t - first_t) / tick_s,
            };
        }
        let minds_the_sun =
            !body.coils.is_empty() || !body.panels.is_empty() || body.battery.is_some();
        let sunlight = minds_the_sun.then(|| environment.sunlight(&frame, state.position()));
        report.sunlight = sunlight.flatten().map(|sunlight| SunlightReport {
            direction: sunlight.direction,
            visible_share: sunlight.visible_share,
            solar_w: body.solar_power_w(state, &sunlight),
        });

        // The last interval's income is added once its coils have drawn theirs, so that a battery
        // which passes it on stays full.
        if let (Some(battery), Some(keys)) = (&mut memory.account.battery, &body.battery) {
            battery.charge_j = (battery.charge_j + memory.income_j).clamp(0.0, battery.capacity_j);
            let solar_w = report.sunlight.map_or(0.0, |sunlight| sunlight.solar_w);
            memory.income_j = (solar_w - keys.load_w) * interval.step_s;
        }
    }
}
