//! The standard services that play, pause, step and reset the simulation.

use super::error::{ServiceError, code, result_message};
use lodestone_console::Failure;
use lodestone_lockstep::wire::Rejection;
use lodestone_ros::{Requests, reply, service, take};
use r2r::simulation_interfaces::msg::{SimulationState, SimulatorFeatures};
use r2r::simulation_interfaces::srv::{
    GetSimulationState, GetSimulatorFeatures, ResetSimulation, SetSimulationState, StepSimulation,
};
use r2r::{Node, ServiceRequest};

const STOPPED: u8 = 0;
const PLAYING: u8 = 1;
const PAUSED: u8 = 2;
const QUITTING: u8 = 3;

/// The numbers of `SimulatorFeatures` for: spawn, delete, categories, spawn from text; get and set
/// an entity; reset and its scopes; the state; and single and many steps.
const FEATURES: [u16; 15] = [0, 1, 8, 9, 10, 11, 20, 21, 22, 23, 24, 25, 26, 31, 32];

/// What a reset takes back.
#[derive(Clone, Copy, Default)]
pub struct ResetScope {
    /// Whether the time goes back to zero.
    pub time: bool,
    /// Whether the bodies go back to where they started.
    pub state: bool,
    /// Whether the bodies that were spawned are deleted.
    pub spawned: bool,
}

struct StepRequest {
    ticks_left: u64,
    request: ServiceRequest<StepSimulation::Service>,
}

/// The simulation's state of play, and the services that change it.
pub struct SimulationControl {
    features: Requests<GetSimulatorFeatures::Service>,
    get_state: Requests<GetSimulationState::Service>,
    set_state: Requests<SetSimulationState::Service>,
    step: Requests<StepSimulation::Service>,
    reset: Requests<ResetSimulation::Service>,
    state: u8,
    stepping: Option<StepRequest>,
    wanted_reset: Option<ResetScope>,
    // These are answered once the tick under way is over, and any reset is done.
    pending_states: Vec<ServiceRequest<SetSimulationState::Service>>,
    pending_resets: Vec<ServiceRequest<ResetSimulation::Service>>,
}

impl SimulationControl {
    /// Offers the services.
    pub fn new(node: &mut Node, is_paused: bool) -> Result<Self, Failure> {
        Ok(Self {
            features: service(node, "get_simulator_features")?,
            get_state: service(node, "get_simulation_state")?,
            set_state: service(node, "set_simulation_state")?,
            step: service(node, "step_simulation")?,
            reset: service(node, "reset_simulation")?,
            state: if is_paused { PAUSED } else { PLAYING },
            stepping: None,
            wanted_reset: None,
            pending_states: Vec::new(),
            pending_resets: Vec::new(),
        })
    }

    /// Returns whether a client has asked the simulation to end.
    pub fn is_quitting(&self) -> bool {
        self.state == QUITTING
    }

    /// Returns whether ticks follow each other without being asked for.
    pub fn is_playing(&self) -> bool {
        self.state == PLAYING
    }

    /// Returns whether a tick may begin, and counts it against any steps that were asked for.
    pub fn try_begin_tick(&mut self) -> bool {
        if let Some(steps) = &mut self.stepping
            && steps.ticks_left > 0
        {
            steps.ticks_left -= 1;
            return true;
        }
        self.is_playing()
    }

    /// Returns whether a client waits for [`Self::send_replies`].
    pub fn has_pending_replies(&self) -> bool {
        !self.pending_states.is_empty() || !self.pending_resets.is_empty()
    }

    /// Returns the reset that was asked for, once.
    pub fn take_reset(&mut self) -> Option<ResetScope> {
        self.wanted_reset.take()
    }

    /// Answers the clients that wait. Call it between two ticks, with no reset left to do.
    pub fn send_replies(&mut self, outcome: Result<(), ServiceError>) {
        for request in self.pending_states.drain(..) {
            let result = result_message(&outcome);
            reply(request, SetSimulationState::Response { result });
        }
        for request in self.pending_resets.drain(..) {
            let result = result_message(&outcome);
            reply(request, ResetSimulation::Response { result });
        }
        if let Some(steps) = self.stepping.take_if(|steps| steps.ticks_left == 0) {
            reply_to_steps(steps.request, Ok(()));
        }
    }

    /// Answers every client as the simulation ends, so that none waits for ever.
    pub fn end(&mut self) {
        if self.is_quitting() {
            self.send_replies(Ok(()));
        } else {
            self.send_replies(Err(ServiceError::failed(Rejection::Ended)));
        }
        self.abort_steps("the simulation has ended");
    }

    /// Deals with the requests that the last spin brought.
    pub fn serve(&mut self) {
        if let Some(request) = take(&mut self.features) {
            let features = SimulatorFeatures {
                features: FEATURES.into(),
                spawn_formats: ["urdf", "xacro", "yaml"].map(Into::into).into(),
                custom_info: format!("Lodestone {}", env!("CARGO_PKG_VERSION")),
            };
            reply(request, GetSimulatorFeatures::Response { features });
        }
        if let Some(request) = take(&mut self.get_state) {
            let state = SimulationState { state: self.state };
            let result = result_message(&Ok(()));
            reply(request, GetSimulationState::Response { state, result });
        }
        if let Some(request) = take(&mut self.set_state) {
            let outcome = self.change_state(request.message.state.state);
            if outcome.is_ok() {
                self.pending_states.push(request);
            } else {
                let result = result_message(&outcome);
                reply(request, SetSimulationState::Response { result });
            }
        }
        if let Some(request) = take(&mut self.step) {
            if self.state != PAUSED {
                reply_to_steps(request, Err("pause the simulation first"));
            } else if self.stepping.is_some() {
                reply_to_steps(request, Err("other steps are under way"));
            } else {
                let ticks_left = request.message.steps;
                self.stepping = Some(StepRequest {
                    ticks_left,
                    request,
                });
            }
        }
        if let Some(request) = take(&mut self.reset) {
            self.request_reset(request.message.scope);
            self.pending_resets.push(request);
        }
    }

    fn change_state(&mut self, state: u8) -> Result<(), ServiceError> {
        if state > QUITTING {
            let cause = format!(
                "the states are 0 stopped, 1 playing, 2 paused and 3 quitting; got {state}"
            );
            return Err(ServiceError::new(code::INCORRECT_TRANSITION, cause));
        }
        if state == self.state && self.stepping.is_none() {
            let cause = "the simulation is in that state already";
            return Err(ServiceError::new(code::ALREADY_IN_TARGET_STATE, cause));
        }
        if state == STOPPED {
            self.request_reset(0);
        }
        self.abort_steps("the simulation's state was set");
        self.state = state;
        Ok(())
    }

    /// None of the bits means all of them.
    fn request_reset(&mut self, scope_bits: u8) {
        let has = |bit| scope_bits == 0 || scope_bits & bit != 0;
        let scope = self.wanted_reset.get_or_insert_default();
        scope.time |= has(1);
        scope.state |= has(2);
        scope.spawned |= has(4);
        self.abort_steps("the simulation was reset");
    }

    fn abort_steps(&mut self, cause: &str) {
        let Some(steps) = self.stepping.take() else {
            return;
        };
        match steps.ticks_left {
            0 => reply_to_steps(steps.request, Ok(())),
            left => reply_to_steps(
                steps.request,
                Err(&format!("{cause}, with {left} step(s) left")),
            ),
        }
    }
}

fn reply_to_steps(request: ServiceRequest<StepSimulation::Service>, outcome: Result<(), &str>) {
    let result = result_message(&outcome.map_err(ServiceError::failed));
    reply(request, StepSimulation::Response { result });
}
