//! The standard services that play, pause, step and reset the simulation.

use lodestone_console::Failure;
use lodestone_ros::{Requests, reply, service, take};
use r2r::simulation_interfaces::msg::{Result as Outcome, SimulationState, SimulatorFeatures};
use r2r::simulation_interfaces::srv::{
    GetSimulationState, GetSimulatorFeatures, ResetSimulation, SetSimulationState, StepSimulation,
};
use r2r::{Node, ServiceRequest};

pub const UNSUPPORTED: u8 = 0;
const OK: u8 = 1;
pub const NOT_FOUND: u8 = 2;
pub const FAILED: u8 = 4;
const ALREADY_IN_TARGET_STATE: u8 = 101;
const INCORRECT_TRANSITION: u8 = 103;

const STOPPED: u8 = 0;
const PLAYING: u8 = 1;
const PAUSED: u8 = 2;
const QUITTING: u8 = 3;

/// Spawn, delete, categories, spawn from text; get and set an entity; reset and its scopes; the state; single and many steps.
const FEATURES: [u16; 15] = [0, 1, 8, 9, 10, 11, 20, 21, 22, 23, 24, 25, 26, 31, 32];

/// A code, and why.
pub type Refusal = (u8, String);

pub fn outcome(result: Result<(), Refusal>) -> Outcome {
    let (result, error_message) = result.err().unwrap_or((OK, String::new()));
    Outcome {
        result,
        error_message: error_message.replace('\0', " "),
    }
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub time: bool,
    pub state: bool,
    pub spawned: bool,
}

impl Scope {
    /// None of the bits means all of them.
    fn of(bits: u8) -> Self {
        let [time, state, spawned] = [1, 2, 4].map(|bit| bits == 0 || bits & bit != 0);
        Self {
            time,
            state,
            spawned,
        }
    }
}

type Replier = Box<dyn FnOnce(Outcome)>;

pub struct Control {
    features: Requests<GetSimulatorFeatures::Service>,
    get_state: Requests<GetSimulationState::Service>,
    set_state: Requests<SetSimulationState::Service>,
    step: Requests<StepSimulation::Service>,
    reset: Requests<ResetSimulation::Service>,
    state: u8,
    /// With how many ticks are still to run.
    stepping: Option<(u64, ServiceRequest<StepSimulation::Service>)>,
    wanted_reset: Option<Scope>,
    /// Those that go once the tick under way is over, and any reset is done.
    replies: Vec<Replier>,
}

impl Control {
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
            replies: Vec::new(),
        })
    }

    pub fn is_quitting(&self) -> bool {
        self.state == QUITTING
    }

    pub fn is_playing(&self) -> bool {
        self.state == PLAYING
    }

    /// For a tick that is about to begin: whether it may. It then counts as one of any steps that were asked for.
    pub fn lets_tick_begin(&mut self) -> bool {
        match &mut self.stepping {
            Some((left @ 1.., _)) => *left -= 1,
            _ => return self.is_playing(),
        }
        true
    }

    pub fn has_replies(&self) -> bool {
        !self.replies.is_empty()
    }

    pub fn take_reset(&mut self) -> Option<Scope> {
        self.wanted_reset.take()
    }

    /// Between two ticks, with no reset left to do.
    pub fn send_replies(&mut self, result: Result<(), Refusal>) {
        self.replies
            .drain(..)
            .for_each(|replier| replier(outcome(result.clone())));
        if let Some((_, request)) = self.stepping.take_if(|stepping| stepping.0 == 0) {
            reply(
                request,
                StepSimulation::Response {
                    result: outcome(Ok(())),
                },
            );
        }
    }

    /// So that no client waits for ever.
    pub fn end(&mut self) {
        self.send_replies(if self.is_quitting() {
            Ok(())
        } else {
            Err((FAILED, "the simulation has ended".into()))
        });
        self.break_off_steps("the simulation has ended");
    }

    pub fn serve(&mut self) {
        if let Some(request) = take(&mut self.features) {
            let spawn_formats = ["urdf", "xacro", "yaml"].map(Into::into).into();
            let features = SimulatorFeatures {
                features: FEATURES.into(),
                spawn_formats,
                custom_info: format!("Lodestone {}", env!("CARGO_PKG_VERSION")),
            };
            reply(request, GetSimulatorFeatures::Response { features });
        }
        if let Some(request) = take(&mut self.get_state) {
            reply(
                request,
                GetSimulationState::Response {
                    state: SimulationState { state: self.state },
                    result: outcome(Ok(())),
                },
            );
        }
        if let Some(request) = take(&mut self.set_state) {
            match self.change_state(request.message.state.state) {
                Ok(()) => self.replies.push(Box::new(|result| {
                    reply(request, SetSimulationState::Response { result })
                })),
                refused => reply(
                    request,
                    SetSimulationState::Response {
                        result: outcome(refused),
                    },
                ),
            }
        }
        if let Some(request) = take(&mut self.step) {
            let cause = if self.state != PAUSED {
                "pause the simulation first"
            } else {
                "other steps are under way"
            };
            match self.stepping {
                None if self.state == PAUSED => {
                    self.stepping = Some((request.message.steps, request))
                }
                _ => reply(
                    request,
                    StepSimulation::Response {
                        result: outcome(Err((FAILED, cause.into()))),
                    },
                ),
            }
        }
        if let Some(request) = take(&mut self.reset) {
            self.want_reset(request.message.scope);
            self.replies.push(Box::new(|result| {
                reply(request, ResetSimulation::Response { result })
            }));
        }
    }

    fn change_state(&mut self, state: u8) -> Result<(), Refusal> {
        if state > QUITTING {
            return Err((
                INCORRECT_TRANSITION,
                format!(
                    "the states are 0 stopped, 1 playing, 2 paused and 3 quitting; got {state}"
                ),
            ));
        } else if state == self.state && self.stepping.is_none() {
            return Err((
                ALREADY_IN_TARGET_STATE,
                "the simulation is in that state already".into(),
            ));
        } else if state == STOPPED {
            self.want_reset(0);
        }
        self.break_off_steps("the simulation's state was set");
        self.state = state;
        Ok(())
    }

    fn want_reset(&mut self, bits: u8) {
        let (new, old) = (
            Scope::of(bits),
            self.wanted_reset.unwrap_or(Scope::of(bits)),
        );
        self.wanted_reset = Some(Scope {
            time: new.time || old.time,
            state: new.state || old.state,
            spawned: new.spawned || old.spawned,
        });
        self.break_off_steps("the simulation was reset");
    }

    fn break_off_steps(&mut self, cause: &str) {
        if let Some((left, request)) = self.stepping.take() {
            let result = if left == 0 {
                Ok(())
            } else {
                Err((FAILED, format!("{cause}, with {left} step(s) left")))
            };
            reply(
                request,
                StepSimulation::Response {
                    result: outcome(result),
                },
            );
        }
    }
}
