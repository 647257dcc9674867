//! One step of the plant: held commands and answers become loads, and the bodies move. It does not allocate,
//! but for the range sensor and for a long route.

use super::magnetics::Magnetics;
use super::sensors::Rig;
use super::steering::Steering;
use crate::{Answers, MobilityAnswer, Tick};
use lodestone_flight::{Intent, ManipulatorOrder, Navigation};
use lodestone_model::{
    Body, Expectation, JointGoal, Malfunction, Measure, Push, Subject, When, World,
};
use lodestone_physics::fans::FanState;
use lodestone_physics::multibody::{Control, DriveMode, LinkageState, Signal};
use lodestone_physics::step::{Axes, Bearing, LinkLoad, Loads, RotorStop, StepError, Stepper};
use lodestone_physics::{BodyId, BodyState, LinkId, Vec3, Wrench, with_body_ids};

#[derive(Clone, Default)]
pub struct Plant {
    pushes: Vec<HeldPush>,
    signals: Vec<MovingGoal>,
    steerings: Vec<Steering>,
    stepper: Stepper,
    magnetics: Magnetics,
    /// The names of the bodies whose joints' peaks are kept.
    joint_peak_bodies: Vec<String>,
    /// One of each per body.
    loads: Vec<Loads>,
    mean_fans: Vec<FanState>,
    stuck: Vec<Vec<Option<f64>>>,
    rigs: Vec<Option<Rig>>,
    /// Room for one from each robot.
    spare_intents: Vec<Intent>,
    /// Of the world whose surroundings are in the loads.
    revision: Option<u32>,
}

#[derive(Clone)]
struct HeldPush {
    body: BodyId,
    load: LinkLoad,
    until_tick: u64,
}

/// A joint goal that is still changing.
#[derive(Clone)]
struct MovingGoal {
    body: BodyId,
    /// `None` for an input.
    mode: Option<DriveMode>,
    signal: Signal,
    since_tick: u64,
}

impl Plant {
    /// It keeps what the expectations need to know of the motion between ticks.
    pub fn new(expectations: &[Expectation]) -> Self {
        let joint_peak_bodies = expectations.iter().filter_map(|expectation| {
            match (&expectation.subject, expectation.when) {
                (Subject::Measured(measured), When::Peak(_)) => {
                    let is_of_joint = matches!(
                        measured.measure,
                        Measure::JointPosition(_) | Measure::JointVelocity(_)
                    );
                    is_of_joint.then(|| measured.body.clone())
                }
                _ => None,
            }
        });
        Self {
            joint_peak_bodies: joint_peak_bodies.collect(),
            ..Self::default()
        }
    }

    /// Makes room for new bodies.
    pub fn admit(&mut self, world: &World, tick: &mut Tick) {
        for (index, body) in with_body_ids(&world.bodies).skip(self.loads.len()) {
            let (state, on_links) = (
                &body.start.state,
                Vec::with_capacity(body.coils.len() + body.devices.magnets.len() + 1),
            );
            let bearing = (world.settings.environment.air_bearing && !body.mechanism.fixed)
                .then(|| Bearing::under(state));
            let rotor_stops = Vec::with_capacity(body.devices.wheels.len());
            self.loads.push(Loads {
                on_links,
                rotor_stops,
                bearing,
                ..Loads::default()
            });
            if self.joint_peak_bodies.contains(&body.name) {
                self.loads[index].keeps_joint_peaks = true;
                tick.joint_peaks
                    .reserve(tick.joint_peaks.capacity() + state.linkage.joints.len());
            }
            self.mean_fans.push(state.fans.clone());
            self.stuck.push(vec![None; state.fans.openings.len()]);
            let (rig, readings) = body
                .vehicle
                .as_ref()
                .map(|vehicle| Rig::new(world, index, vehicle, tick.index, state))
                .unzip();
            self.spare_intents.extend(rig.as_ref().map(|_| Intent {
                route: Vec::with_capacity(8),
                wish: Vec::with_capacity(8),
            }));
            self.rigs.push(rig);
            tick.readings.extend(readings);
        }
        self.revision = None;
        tick.intents.reserve(tick.readings.len());
        self.spare_intents.reserve(tick.readings.len());
        self.stepper.admit(&world.bodies, &mut tick.contacts);
        self.magnetics.reserve(world, tick, &mut self.stepper);
    }

    /// With every load and goal held as it is in that tick, and no sensors.
    pub fn frozen(&self, tick: u64) -> Self {
        let mut frozen = self.clone();
        frozen.pushes.retain(|push| push.until_tick > tick);
        frozen
            .pushes
            .iter_mut()
            .for_each(|push| push.until_tick = u64::MAX);
        (frozen.signals, frozen.steerings) = Default::default();
        frozen.rigs.fill(None);
        frozen
    }

    /// After its mass has changed.
    pub fn readmit(&mut self, world: &World, body: BodyId) {
        self.stepper.readmit(body, &world.bodies[body].mechanism);
    }

    /// The world has only its remains by now.
    pub fn delete(&mut self, world: &World, tick: &mut Tick, body: BodyId) {
        tick.states[body] = BodyState {
            pose: tick.states[body].pose,
            ..BodyState::default()
        };
        tick.readings.retain(|own| own.body != body);
        tick.intents.retain(|own| own.0 != body);
        self.pushes.retain(|push| push.body != body);
        self.signals.retain(|signal| signal.body != body);
        (self.loads[body], self.rigs[body]) = (Loads::default(), None);
        self.readmit(world, body);
        self.let_go(tick, body);
    }

    pub fn place(&mut self, tick: &mut Tick, body: BodyId, state: BodyState) {
        self.loads[body]
            .bearing
            .iter_mut()
            .for_each(|bearing| bearing.height_m = state.position().z);
        if let Some(rig) = &mut self.rigs[body] {
            rig.before = state.root();
            rig.fixes.clear();
        }
        tick.readings
            .iter_mut()
            .filter(|own| own.body == body)
            .for_each(|own| (own.fix, own.echo, own.estimate) = (None, None, None));
        tick.states[body] = state;
        self.let_go(tick, body);
    }

    fn let_go(&mut self, tick: &mut Tick, body: BodyId) {
        self.stepper.let_go(body);
        tick.contacts
            .holds
            .retain(|hold| hold.held != body && hold.latch.body != body);
    }

    pub fn fail(&mut self, world: &World, tick: &Tick, body: BodyId, failure: &Malfunction) {
        match *failure {
            Malfunction::Stuck {
                nozzle, opening, ..
            } => self.stuck[body][nozzle] = opening,
            Malfunction::LoseFix { for_s } => self.rigs[body]
                .iter_mut()
                .for_each(|rig| rig.no_fix_until_tick = tick.index + world.ticks_in(for_s)),
        }
    }

    pub fn push(
        &mut self,
        world: &World,
        tick: &Tick,
        body: BodyId,
        push: &Push,
    ) -> Result<(), String> {
        let Body {
            mechanism,
            coils,
            devices,
            ..
        } = &world.bodies[body];
        let mut load = LinkLoad::about_com(
            LinkId::ROOT,
            Wrench {
                force: push.force_n,
                torque: push.torque_n_m,
            },
            push.axes,
        );
        if let Some(name) = &push.link {
            let frame = world.bodies[body].frame(name)?;
            let part = world.bodies[body]
                .frames
                .iter()
                .position(|own| own.name == *name)
                .unwrap_or_default();
            let offset: Vec3 =
                frame.link_from_frame.translation.vector - mechanism.links[frame.link.0].mass.com_m;
            let wrench = if push.axes == Axes::Body {
                load.wrench.rotated(&frame.link_from_frame.rotation)
            } else {
                load.wrench
            };
            load = LinkLoad {
                link: frame.link,
                part,
                offset,
                wrench,
                ..load
            };
        }
        let until_tick = push
            .for_s
            .map_or(u64::MAX, |seconds| tick.index + world.ticks_in(seconds));
        self.pushes.push(HeldPush {
            body,
            load,
            until_tick,
        });
        self.loads[body]
            .on_links
            .reserve(coils.len() + devices.magnets.len() + 1 + self.pushes.len());
        Ok(())
    }

    /// It takes the place of any earlier goal for the same axis or input.
    pub fn pursue(
        &mut self,
        world: &World,
        tick: &mut Tick,
        body: BodyId,
        goal: &JointGoal,
    ) -> Result<(), String> {
        let (index, state) = (
            goal.index_in(&world.bodies[body])?,
            &mut tick.states[body].linkage,
        );
        let from = match goal.mode {
            None => state.inputs[index],
            Some(mode) if mode == state.drives[index].mode => state.drives[index].target,
            Some(DriveMode::Position) => state.joints[index].position,
            Some(DriveMode::Velocity) => state.joints[index].velocity,
            Some(_) => 0.0,
        };
        let signal = goal.signal(index, from);
        self.signals
            .retain(|moving| (moving.body, moving.signal.control) != (body, signal.control));
        let moving = MovingGoal {
            body,
            mode: goal.mode,
            signal,
            since_tick: tick.index,
        };
        moving.apply(state);
        if !signal.is_over() {
            self.signals.push(moving);
            self.loads[body]
                .signals
                .reserve(state.drives.len() + state.inputs.len());
        }
        Ok(())
    }

    /// The order takes the place of any moving goal for the manipulator's joints and brakes.
    pub fn steer(&mut self, world: &World, tick: &mut Tick, body: BodyId, order: ManipulatorOrder) {
        if let Some(manipulator) = &world.bodies[body].devices.manipulator {
            let is_steered = |control: Control| match control {
                Control::Drive(axis) => manipulator.axes.contains(&axis),
                Control::Input(input) => manipulator.brakes == Some(input),
            };
            self.signals
                .retain(|moving| moving.body != body || !is_steered(moving.signal.control));
        }
        self.steerings.retain(|own| own.body != body);
        self.steerings.extend(Steering::obey(
            world,
            body,
            order,
            tick.index,
            &mut tick.states[body],
        ));
    }

    /// Those on its root link that will act in the coming step.
    pub fn pushes_on(&self, tick: &Tick, body: BodyId) -> Vec<LinkLoad> {
        let acts = |push: &&HeldPush| {
            (push.body, push.load.link) == (body, LinkId::ROOT) && push.until_tick > tick.index
        };
        self.pushes
            .iter()
            .filter(acts)
            .map(|push| push.load)
            .collect()
    }

    pub fn step(
        &mut self,
        world: &World,
        tick: &mut Tick,
        answers: &Answers,
    ) -> Result<(), StepError> {
        self.gather_loads(world, tick, answers);
        let law = &answers.contact;
        for moving in &self.signals {
            // A command may have put the body back as it started, with its drives in other modes.
            moving.apply(&mut tick.states[moving.body].linkage);
            self.loads[moving.body].signals.push(moving.signal);
        }
        self.steerings.retain(|steering| {
            steering.advance(
                world,
                tick.index,
                &mut tick.states[steering.body],
                &mut self.loads[steering.body].signals,
            )
        });
        match &answers.emff {
            emff if !emff.loads.is_empty() => {
                self.magnetics
                    .step(world, tick, (emff, law), &mut self.loads, &mut self.stepper)?
            }
            _ => self.stepper.step(
                &world.bodies,
                &self.loads,
                law,
                world.tick_s(),
                &mut tick.states,
                &mut tick.contacts,
            )?,
        }
        tick.index += 1;
        if !self.joint_peak_bodies.is_empty() {
            self.report_joint_peaks(tick);
        }
        for readings in &mut tick.readings {
            self.rigs[readings.body].iter_mut().for_each(|rig| {
                rig.read(world, tick.index, (&tick.states, &tick.contacts), readings)
            });
        }
        self.signals.retain_mut(|moving| {
            moving.signal.elapsed_s = world.time_s(tick.index - moving.since_tick);
            moving.apply(&mut tick.states[moving.body].linkage);
            !moving.signal.is_over()
        });
        Ok(())
    }

    /// Also moves the fans and the wheels on by a tick.
    fn gather_loads(&mut self, world: &World, tick: &mut Tick, answers: &Answers) {
        if self.revision.replace(world.revision) != Some(world.revision) {
            self.surround(world);
        }
        for ((loads, body), state) in self
            .loads
            .iter_mut()
            .zip(&world.bodies)
            .zip(&mut tick.states)
        {
            loads.on_links.clear();
            loads.signals.clear();
            if state.has_rotors() {
                loads.rotor_momentum[0] = body.rotor_momentum(state);
                loads.rotor_stops.clear();
                for (wheel, wheel_state) in body.devices.wheels.iter().zip(&mut state.wheels) {
                    let change_n_m_s =
                        wheel.torque_n_m(wheel_state, world.tick_s()) * world.tick_s();
                    if let Some(share) = wheel.share_until_full(wheel_state, world.tick_s()) {
                        loads.rotor_stops.push(RotorStop {
                            change: wheel.axis * change_n_m_s,
                            share,
                        });
                    }
                    wheel_state.momentum_n_m_s += change_n_m_s;
                }
                loads.rotor_momentum[1] = body.rotor_momentum(state);
            }
        }
        self.pushes.retain(|push| push.until_tick > tick.index);
        self.pushes
            .iter()
            .for_each(|push| self.loads[push.body].on_links.push(push.load));

        if !tick.intents.is_empty() {
            self.spare_intents
                .extend(tick.intents.drain(..).map(|told| told.1));
        }
        for robot in &answers.robots {
            self.obey(world, tick, robot);
        }
    }

    /// The force on a body's root link that turned with it in the last step, in its axes.
    pub fn thrust_on(&self, body: BodyId) -> Vec3 {
        let loads = self.loads[body]
            .on_links
            .iter()
            .filter(|load| load.link == LinkId::ROOT && load.axes == Axes::Body);
        loads.map(|load| load.wrench.force).sum()
    }

    fn report_joint_peaks(&self, tick: &mut Tick) {
        tick.joint_peaks.clear();
        for body in (0..self.loads.len())
            .map(BodyId)
            .filter(|&body| self.loads[body].keeps_joint_peaks)
        {
            let peaks = self.stepper.joint_peaks(body).iter().enumerate();
            tick.joint_peaks
                .extend(peaks.map(|(axis, peak)| (body, axis, *peak)));
        }
    }

    fn surround(&mut self, world: &World) {
        let environment = &world.settings.environment;
        for (loads, body) in self.loads.iter_mut().zip(&world.bodies) {
            loads.orbit_rad_s = environment.orbit.map(|orbit| orbit.rate_rad_s());
            (loads.gravity_m_s2, loads.road) = (environment.gravity_m_s2, environment.road);
            loads.drag_kg_m = 0.5 * environment.air_density_kg_m3 * body.drag_area_m2;
        }
    }

    fn obey(
        &mut self,
        world: &World,
        tick: &mut Tick,
        MobilityAnswer {
            body,
            decision,
            arm,
            estimate,
            ..
        }: &MobilityAnswer,
    ) {
        let Body {
            vehicle: Some(vehicle),
            mechanism,
            ..
        } = &world.bodies[*body]
        else {
            return;
        };
        let (state, mean, loads) = (
            &mut tick.states[*body],
            &mut self.mean_fans[*body],
            &mut self.loads[*body],
        );
        vehicle.propulsion().advance(
            &mut state.fans,
            &decision.fans,
            &self.stuck[*body],
            world.tick_s(),
            mean,
        );
        let wrench = vehicle
            .propulsion()
            .wrench(mean, mechanism.root().mass.com_m);
        loads
            .on_links
            .push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::Body));
        loads.rotor_momentum[1] = world.bodies[*body].rotor_momentum(state);

        for &(axis, mode, target) in arm.iter().flat_map(|arm| &arm.drives) {
            self.signals.retain(|moving| {
                (moving.body, moving.signal.control) != (*body, Control::Drive(axis))
            });
            state.linkage.drives[axis].set(mode, target);
        }
        let told = (vehicle.navigation == Navigation::Filter).then_some(estimate.root);
        tick.readings
            .iter_mut()
            .filter(|own| own.body == *body)
            .for_each(|own| own.estimate = told);
        self.rigs[*body]
            .iter_mut()
            .for_each(|rig| rig.beam = decision.beam);
        if decision.intent != Intent::default() {
            self.spare_intents.pop().into_iter().for_each(|mut room| {
                room.route.clone_from(&decision.intent.route);
                room.wish.clone_from(&decision.intent.wish);
                tick.intents.push((*body, room));
            });
        }
    }
}

impl MovingGoal {
    /// Sets its drive or input as it is at the start of the tick.
    fn apply(&self, state: &mut LinkageState) {
        if let (Some(mode), Control::Drive(axis)) = (self.mode, self.signal.control) {
            state.drives[axis].set(mode, self.signal.from);
        }
        self.signal.apply(0.0, state);
    }
}
