//! The plant's rates near one state, from short steps of the same plant that flies it.

use super::coordinates::{Coordinate, Input, Named, Turning};
use crate::dynamics::Plant;
use crate::{Answer, Answers, EmffAnswer, Memory, Order, Simulation, Tick};
use lodestone_model::{CoilCommand, Command, Push, World};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{AcMode, Drive};
use lodestone_physics::multibody::DriveMode;
use lodestone_physics::step::Axes;
use nalgebra::DVector;

/// In newtons, amperes and so on. The rates are linear in these, so it can be far above rounding.
const INPUT_NUDGE: f64 = 1e-3;

/// A current that alternates at least this fast is averaged over its cycle. A slower one is taken at its present value.
const AVERAGED_FROM_HZ: f64 = 1.0;
/// Far above any ripple that the plant follows.
const CARRIER_HZ: f64 = 1e5;

/// The same drive on a carrier whose ripple the plant averages away. Its phase against other such drives stays.
fn averaged(drive: Drive) -> Drive {
    let shift_hz = if drive.frequency_hz >= AVERAGED_FROM_HZ {
        CARRIER_HZ
    } else {
        0.0
    };
    Drive {
        frequency_hz: drive.frequency_hz + shift_hz,
        ..drive
    }
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    None,
    State(&'a Named<Coordinate>),
    Input(&'a Named<Input>),
}

pub struct Trial<'a> {
    simulation: &'a Simulation,
    /// With a short tick, and with half of that.
    worlds: [World; 2],
    plant: Plant,
    tick: Tick,
    law: lodestone_physics::contact::ContactLaw,
    /// By body.
    drives: Vec<Vec<Drive>>,
    /// In metres, radians and their rates.
    nudge: f64,
}

impl<'a> Trial<'a> {
    pub fn new(simulation: &'a Simulation, answers: &Answers, emff: &EmffAnswer) -> Self {
        let (mut world, mut tick) = (simulation.world().clone(), simulation.tick().clone());
        // Each step is far shorter than the fastest motion, and each nudge far smaller than a contact's depth.
        let (step_ns, nudge) =
            if !tick.contacts.touches.is_empty() || !tick.contacts.holds.is_empty() {
                (2_000, 1e-8)
            } else if world
                .bodies
                .iter()
                .any(|body| !body.mechanism.linkage.is_empty())
                || simulation.dynamics.plant().has_added_forces()
            {
                (20_000, 1e-6)
            } else {
                (1_000_000, 1e-5)
            };
        for (body, state) in world.bodies.iter_mut().zip(&mut tick.states) {
            for coil in &mut body.coils {
                coil.max_current_a = None;
                coil.circuit = None;
            }
            body.devices.battery = None;
            body.devices.magnetometer = None;
            for (wheel, own) in body.devices.wheels.iter_mut().zip(&mut state.wheels) {
                own.command_n_m = wheel.torque_n_m(own, simulation.world().tick_s());
                (wheel.max_torque_n_m, wheel.max_momentum_n_m_s) = (f64::INFINITY, f64::INFINITY);
            }
        }
        // A change in the number of nodes round a coil must not show as a slope.
        (world.settings.emff.circuits, world.settings.emff.tolerance) = (false, 1e-13);
        world.settings.emff.ac = AcMode::Averaged;
        tick.contacts.network = None;
        (tick.orders, tick.readings) = Default::default();
        let worlds = [step_ns, step_ns / 2].map(|tick_ns| {
            let mut own = world.clone();
            own.tick_ns = tick_ns;
            own
        });
        Self {
            simulation,
            worlds,
            plant: simulation.dynamics.plant().frozen(tick.index),
            tick,
            law: answers.contact.clone(),
            drives: emff
                .bodies
                .iter()
                .map(|own| {
                    own.coils
                        .iter()
                        .map(|coil| averaged(coil.carried))
                        .collect()
                })
                .collect(),
            nudge,
        }
    }

    /// Of each rate, by central differences.
    pub fn slopes(
        &self,
        of: &[Named<Coordinate>],
        frame: &Turning,
        change: Change,
    ) -> Result<DVector<f64>, String> {
        let by = match change {
            Change::Input(&Named {
                body,
                what: Input::Joint(axis),
                ..
            }) if matches!(
                self.tick.states[body].linkage.drives[axis].mode,
                DriveMode::Position | DriveMode::Velocity
            ) =>
            {
                self.nudge
            }
            Change::Input(_) => INPUT_NUDGE,
            _ => self.nudge,
        };
        Ok((self.rates(of, frame, change, by)? - self.rates(of, frame, change, -by)?) / (2.0 * by))
    }

    /// Richardson's rule takes out the error that is proportional to the step.
    pub fn rates(
        &self,
        of: &[Named<Coordinate>],
        frame: &Turning,
        change: Change,
        by: f64,
    ) -> Result<DVector<f64>, String> {
        let [long, short] = self
            .worlds
            .each_ref()
            .map(|world| self.mean_rates(world, of, frame, (change, by)));
        Ok(short? * 2.0 - long?)
    }

    fn mean_rates(
        &self,
        world: &World,
        of: &[Named<Coordinate>],
        frame: &Turning,
        (change, by): (Change, f64),
    ) -> Result<DVector<f64>, String> {
        let (mut plant, mut tick, mut drives) =
            (self.plant.clone(), self.tick.clone(), self.drives.clone());
        tick.index = world.ticks_in(self.simulation.world().time_s(tick.index));
        match change {
            Change::None => {}
            Change::State(own) => own.what.nudge(&mut tick.states[own.body], frame, by),
            Change::Input(&Named { body, what, .. }) => {
                let push = |force_n: Vec3, torque_n_m: Vec3| Push {
                    link: None,
                    force_n,
                    torque_n_m,
                    axes: Axes::Body,
                    for_s: None,
                };
                match what {
                    Input::Force(along) => {
                        plant.push(world, &tick, body, &push(along * by, Vec3::zeros()))?
                    }
                    Input::Torque(along) => {
                        plant.push(world, &tick, body, &push(Vec3::zeros(), along * by))?
                    }
                    Input::Current(coil) => drives[body][coil].current_a += by,
                    Input::Wheel(wheel) => tick.states[body].wheels[wheel].command_n_m += by,
                    Input::Joint(axis) => match &mut tick.states[body].linkage.drives[axis] {
                        drive if drive.mode == DriveMode::Free => drive.set(DriveMode::Effort, by),
                        drive => drive.target += by,
                    },
                }
            }
        }
        let commands = world.present().map(|(index, body)| {
            Command::coils(
                body.name.clone(),
                CoilCommand::Drives(std::mem::take(&mut drives[index])),
            )
        });
        tick.orders.extend(commands.map(|command| Order {
            command,
            scripted: false,
            is_relayed: false,
        }));
        let answers = [
            Memory::Emff(Vec::new()).step(world, &tick)?,
            Answer::Contact(self.law.clone()),
        ]
        .into_iter()
        .collect();
        let now = tick.states.clone();
        plant
            .step(world, &mut tick, &answers)
            .map_err(|error| self.simulation.dynamics.explain(&error))?;
        let rate = |own: &Named<Coordinate>| {
            own.what.rate(
                [&self.tick.states, &now, &tick.states].map(|all| &all[own.body]),
                frame,
                world.tick_s(),
            )
        };
        Ok(DVector::from_iterator(of.len(), of.iter().map(rate)))
    }
}
