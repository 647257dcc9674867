//! The loop of a test facility: measured load, the vehicles' motion, leg lengths, and the table that follows them.

mod response;

use crate::forces::{ForceModels, SteppedBodies};
use crate::noise::{Noise, Purpose};
use crate::{FacilityReport, Tick};
use lodestone_model::{Facility, FacilityPart, World};
use lodestone_physics::step::{Axes, BodyLoads, ContactReport, LinkLoad, Stepper};
use lodestone_physics::{BodyState, LinkId, LinkState, Mechanism, Pose, Wrench, rotation_vector};
use response::Follower;
use std::sync::Arc;

#[derive(Clone)]
pub struct Bench {
    facility: Arc<Facility>,
    mechanisms: [Mechanism; 2],
    vehicles: [BodyState; 2],
    loads: [BodyLoads; 2],
    stepper: Stepper,
    /// The legs as the vehicles' motion has them, before any lead.
    wanted_m: [f64; 6],
    legs: [Follower; 6],
    top: Pose,
    fixture: [Follower; 6],
    filter: [Follower; 6],
    /// From a part that is outside: the legs that it asks for, or the tick in which it last gave a load.
    asked_m: Option<[f64; 6]>,
    heard_tick: Option<u64>,
    report: FacilityReport,
}

impl Bench {
    pub fn new(facility: &Arc<Facility>, tick: &mut Tick) -> Self {
        let vehicles = facility.vehicles.each_ref().map(|own| {
            let mut state = BodyState::default();
            state.place(own.1);
            state
        });
        let top = top_of(facility, vehicles.each_ref().map(|own| own.pose));
        let wanted_m = facility.settings.platform.lengths_m(&top);
        let report = FacilityReport {
            commanded_m: wanted_m,
            lengths_m: wanted_m,
            ..Default::default()
        };
        tick.facility = Some(report.clone());
        Self {
            facility: facility.clone(),
            mechanisms: facility.vehicles.each_ref().map(|own| own.0.clone()),
            vehicles,
            loads: Default::default(),
            stepper: Stepper::default(),
            wanted_m,
            legs: wanted_m.map(|value| Follower { value, rate: 0.0 }),
            top,
            fixture: Default::default(),
            filter: Default::default(),
            asked_m: None,
            heard_tick: None,
            report,
        }
    }

    pub fn hear(&mut self, measured: Wrench, tick: u64) {
        (self.report.measured, self.heard_tick) = (measured, Some(tick));
    }

    pub fn ask(&mut self, lengths_m: [f64; 6]) {
        self.asked_m = Some(lengths_m);
    }

    /// Before the plant's step: it sets the articles moving to where the table will be.
    pub fn drive(
        &mut self,
        world: &World,
        tick: &mut Tick,
        forces: &mut ForceModels,
    ) -> Result<(), String> {
        let (facility, tick_s) = (self.facility.clone(), world.tick_s());
        let (settings, before_m) = (&facility.settings, self.report.commanded_m);
        if settings.part == FacilityPart::Watch {
            return Ok(());
        }
        self.check_limits()?;
        match (settings.part, self.heard_tick) {
            (FacilityPart::Table, _) => self.command(self.asked_m.unwrap_or(before_m), 0.0, tick_s),
            // The test begins when the sensor is first heard.
            (FacilityPart::Vehicles, None) => {}
            (FacilityPart::Vehicles, Some(heard))
                if world.time_s(tick.index - heard) > settings.silence_s =>
            {
                return Err(format!(
                    "the facility's sensor has been silent for {} s",
                    settings.silence_s
                ));
            }
            _ => {
                self.fly_vehicles(world, tick.index, forces)?;
                let top = top_of(&facility, self.vehicles.each_ref().map(|own| own.pose));
                self.command(
                    settings.platform.lengths_m(&top),
                    settings.legs.lead_s,
                    tick_s,
                );
            }
        }
        for (index, leg) in self.legs.iter_mut().enumerate() {
            let path = [before_m[index], self.report.commanded_m[index]];
            leg.follow(
                &settings.legs.response,
                path,
                settings.legs.max_rate_m_s,
                tick_s,
            );
        }
        (self.report.lengths_m, self.report.rates_m_s) = (
            self.legs.map(|own| own.value),
            self.legs.map(|own| own.rate),
        );
        let top = settings.platform.pose(&self.report.lengths_m, &self.top);
        let top = top.ok_or("the facility stops the test: no pose of its table has such legs")?;

        let held = facility.vehicles[0].1.pose;
        let [from, to] = [std::mem::replace(&mut self.top, top), top]
            .map(|own| held * facility.mounts[0] * own * facility.mounts[1].inverse());
        let velocity = (to.translation.vector - from.translation.vector) / tick_s;
        let omega = rotation_vector(&(to.rotation * from.rotation.inverse())) / tick_s;
        tick.states[facility.bodies[0]].place(LinkState {
            pose: held,
            ..LinkState::default()
        });
        tick.states[facility.bodies[1]].place(LinkState {
            pose: from,
            velocity,
            omega,
        });
        Ok(())
    }

    /// After the plant's step.
    pub fn sense(&mut self, world: &World, tick: &mut Tick) {
        let (facility, tick_s) = (self.facility.clone(), world.tick_s());
        let (settings, [held, carried]) = (&facility.settings, facility.bodies);
        let turn = tick.states[held].pose.rotation;
        let load = tick
            .contacts
            .mean_load(held)
            .rotated(&turn.inverse())
            .shifted(-world.bodies[held].mechanism.root().mass.com_m);
        match settings.part {
            FacilityPart::Vehicles => {}
            FacilityPart::Watch => {
                let top = top_of(
                    &facility,
                    [held, carried].map(|body| tick.states[body].pose),
                );
                self.command(settings.platform.lengths_m(&top), 0.0, tick_s);
                (self.report.lengths_m, self.report.measured) = (self.report.commanded_m, load);
            }
            _ => self.read_sensor(
                load,
                Noise::new(world, held, tick.index, Purpose::ForceSensor),
                tick_s,
            ),
        }
        let (demand, Wrench { force, torque }) = (&mut self.report.demand, self.report.measured);
        (demand.force_n, demand.torque_n_m) = (
            demand.force_n.max(force.norm()),
            demand.torque_n_m.max(torque.norm()),
        );
        if self.report.demand.beyond.is_none() {
            let first = self.excesses().next();
            self.report.demand.beyond = first.map(|own| own.0.into());
        }
        tick.facility = Some(self.report.clone());
    }

    /// What has passed its limit: its name, its greatest value, and the limit.
    fn excesses(&self) -> impl Iterator<Item = (&'static str, f64, f64)> + use<> {
        let (demand, settings) = (&self.report.demand, &self.facility.settings);
        let uses = [
            ("force", demand.force_n, settings.sensor.max_force_n),
            ("torque", demand.torque_n_m, settings.sensor.max_torque_n_m),
            ("stroke", demand.stroke_m, settings.legs.stroke_m),
            ("rate", demand.rate_m_s, settings.legs.max_rate_m_s),
        ];
        uses.into_iter().filter(|own| own.1 > own.2)
    }

    /// It stops in the tick after, so that the bag and the summary have what stopped it.
    fn check_limits(&self) -> Result<(), String> {
        let cause = match self.excesses().next() {
            None | Some(("rate", ..)) => return Ok(()),
            Some(("stroke", _, limit)) => format!("a leg is at the end of its stroke, {limit} m"),
            Some((what, value, limit)) => {
                format!("its sensor reads a {what} of {value:.1}, and the limit is {limit}")
            }
        };
        Err(format!("the facility stops the test: {cause}"))
    }

    fn command(&mut self, wanted_m: [f64; 6], lead_s: f64, tick_s: f64) {
        let neutral_m = self.facility.settings.platform.lengths_m(&Pose::identity());
        let (
            before_m,
            FacilityReport {
                commanded_m,
                demand,
                ..
            },
        ) = (
            std::mem::replace(&mut self.wanted_m, wanted_m),
            &mut self.report,
        );
        for leg in 0..6 {
            let rate_m_s = (wanted_m[leg] - before_m[leg]) / tick_s;
            commanded_m[leg] = wanted_m[leg] + lead_s * rate_m_s;
            demand.stroke_m = demand
                .stroke_m
                .max((commanded_m[leg] - neutral_m[leg]).abs());
            demand.rate_m_s = demand.rate_m_s.max(rate_m_s.abs());
        }
    }

    /// Takes the simulated vehicles through tick `now`, under the force models and the measured load.
    fn fly_vehicles(
        &mut self,
        world: &World,
        now: u64,
        forces: &mut ForceModels,
    ) -> Result<(), String> {
        for loads in &mut self.loads {
            loads.held.clear();
        }
        let mut couplings = Vec::new();
        let mut bodies = SteppedBodies {
            facility_bodies: Some(self.facility.bodies),
            mechanisms: &self.mechanisms,
            states: &self.vehicles,
            loads: &mut self.loads,
            couplings: &mut couplings,
            stepper: &mut self.stepper,
        };
        forces.distribute(&mut bodies);
        forces.hold(world, now, &mut bodies)?;
        let sensor = self.vehicles[0].pose;
        let measured = self.report.measured.rotated(&sensor.rotation);
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let com_m = self.mechanisms[side].root().mass.com_m;
            let (com, _) = self.vehicles[side].root().point(com_m);
            let wrench = measured.shifted(com - sensor.translation.vector) * sign;
            let load = LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World);
            self.loads[side].held.push(load);
        }
        let law = forces.law(world, now);
        let stepped = self.stepper.step(
            &self.mechanisms,
            &self.loads,
            &law.conditions(&couplings),
            &mut self.vehicles,
            &mut ContactReport::default(),
        );
        stepped.map_err(|error| match law.cause_of(&error) {
            Some(cause) => cause.into(),
            None => "the motion of the facility's vehicles diverged".into(),
        })
    }

    fn read_sensor(&mut self, load: Wrench, mut noise: Noise, tick_s: f64) {
        let (fixture, sensor) = (
            &self.facility.settings.fixture,
            &self.facility.settings.sensor,
        );
        let (mut parts, noises) = ([0.0; 6], [noise.normal(), noise.normal()]);
        load.write_to(&mut parts);
        for (index, part) in parts.iter_mut().enumerate() {
            let (before, sigma) = (
                self.fixture[index].value,
                [sensor.noise_n, sensor.noise_n_m][index / 3],
            );
            self.fixture[index].follow(fixture, [*part; 2], f64::MAX, tick_s);
            let borne = if fixture.frequency_hz > 0.0 {
                0.5 * (before + self.fixture[index].value)
            } else {
                *part
            };
            let read = self.filter[index].smooth(
                sensor.filter_hz,
                borne + sigma * noises[index / 3][index % 3],
                tick_s,
            );
            *part = if read.abs() < sensor.dead_band_sigmas * sigma {
                0.0
            } else {
                read
            };
        }
        self.report.measured = Wrench::read_from(&parts);
    }
}

/// The table's pose, from neutral, that puts the two bodies as they are to each other.
fn top_of(facility: &Facility, [held, carried]: [Pose; 2]) -> Pose {
    (held * facility.mounts[0]).inverse() * carried * facility.mounts[1]
}
