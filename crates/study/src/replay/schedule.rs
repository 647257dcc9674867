//! Puts a robot's orders in a scenario's script, and decides what the robot does between them.
//!
//! Left to itself, a robot whose commands time out stops on its own controller. That would hide how
//! the model differs, so where wrenches or nozzle commands pause it is made to drift.

use super::ReplayedRobot;
use super::orders::{Order, TimedOrder};
use lodestone_flight::{GuestInput, Setpoint};
use lodestone_input::printable;
use lodestone_model::{Command, MobilityCommand, Scenario, ScriptLine, Upkeep, World};

/// The lines that give one robot its orders.
struct OrderScript<'a> {
    robot_name: &'a str,
    lines: Vec<ScriptLine>,
    latest: Option<Order>,
}

impl OrderScript<'_> {
    fn give(&mut self, tick: u64, order: &Order) {
        let enable = |is_enabled| MobilityCommand::Upkeep(Upkeep::EnableControl(is_enabled));
        // A robot drifts when its control is switched off, and stops when it is switched on.
        let commands = match order {
            Order::Follow(input) => vec![MobilityCommand::Guide(input.clone())],
            _ if self.latest.as_ref() == Some(order) => return,
            Order::Stop => vec![enable(false), enable(true)],
            Order::Drift => vec![enable(true), enable(false)],
        };
        for command in commands {
            self.lines.push(ScriptLine {
                tick,
                command: Command::mobility(self.robot_name, command),
                may_fail: true,
                scripted: false,
            });
        }
        self.latest = Some(order.clone());
    }
}

/// Returns the tick that takes an order. A wrench or a nozzle command goes to the nearest tick, so
/// that on average none is late. Others wait for the next, to which a setpoint is extrapolated.
fn tick_of(world: &World, timed: &TimedOrder) -> u64 {
    let time_s = timed.time_s.max(0.0);
    match timed.order {
        Order::Follow(GuestInput::Wrench(_) | GuestInput::Nozzles { .. }) => {
            (time_s / world.tick_s()).round() as u64
        }
        Order::Follow(GuestInput::Setpoint { .. }) | Order::Stop | Order::Drift => {
            world.ticks_in(time_s)
        }
    }
}

/// Adds a robot's orders, which are in order of time, to the end of a scenario's script.
pub fn add_orders(scenario: &mut Scenario, robot: &ReplayedRobot, orders: &[TimedOrder]) {
    let world = &scenario.world;
    let Some(vehicle) = world.bodies[robot.id].vehicle() else {
        return;
    };
    let safety = &vehicle.params.safety;
    let end_tick = scenario.last_tick.unwrap_or_default();
    let mut script = OrderScript {
        robot_name: &robot.recorded.name,
        lines: Vec::new(),
        latest: None,
    };
    if orders.first().is_none_or(|first| tick_of(world, first) > 0) {
        script.give(0, &Order::Drift);
    }
    let mut pause_count = 0;
    for (index, timed) in orders.iter().enumerate() {
        let tick = tick_of(world, timed);
        let next_tick = orders.get(index + 1).map(|next| tick_of(world, next));
        let next_tick = next_tick.unwrap_or(end_tick + 1);
        let (timeout_s, after_timeout) = match &timed.order {
            Order::Follow(GuestInput::Setpoint { setpoint, .. }) => {
                if *setpoint == Setpoint::at_rest(setpoint.pose) {
                    // It holds until the next, so it is repeated before it can time out.
                    let period = world.ticks_in(safety.setpoint_timeout_s / 2.0).max(1);
                    for repeat_tick in (tick..next_tick).step_by(period as usize) {
                        script.give(repeat_tick, &timed.order);
                    }
                    continue;
                }
                (safety.setpoint_timeout_s, Order::Stop)
            }
            Order::Follow(_) => (safety.command_timeout_s, Order::Drift),
            Order::Stop | Order::Drift => {
                script.give(tick, &timed.order);
                continue;
            }
        };
        let expiry_s = world.time_s(tick) + timed.time_s.min(0.0) + timeout_s;
        let expiry_tick = world.ticks_in(expiry_s.max(0.0));
        if tick < expiry_tick {
            script.give(tick, &timed.order);
        }
        if expiry_tick < next_tick {
            script.give(expiry_tick, &after_timeout);
            pause_count += 1;
        }
    }
    if pause_count > 0 {
        let topic = printable(&robot.commands.name);
        tracing::warn!(
            "{topic} pauses {pause_count} time(s) for longer than its timeout in mobility.safety; \
             {} then stops if it was following setpoints, and otherwise drifts",
            script.robot_name
        );
    }
    scenario.script.extend(script.lines);
}
