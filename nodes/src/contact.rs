//! The `contact` node, and its service `/contact/set_latch`.

use crate::participant::{self, Adapter, set_command};
use lodestone_console::Failure;
use lodestone_lockstep::LockstepClient;
use lodestone_lockstep::wire::{CommandId, CommandResult};
use lodestone_model::{Command, LatchCommand, World};
use lodestone_ros::{self as ros, NamedValues, ParameterError, PendingReplies, Requests};
use r2r::Node;
use r2r::lodestone_msgs::srv::SetLatch;
use serde_json::{Value, json};

/// The orders of `SetLatch`, by their numbers.
const ORDERS: [LatchCommand; 3] = [
    LatchCommand::Arm,
    LatchCommand::Release,
    LatchCommand::Disable,
];

/// Gives the simulation its law of contact, arms its latches, and publishes what touched. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "contact", version)]
struct Args {}

struct ContactNode {
    set_latch: Requests<SetLatch::Service>,
    pending: PendingReplies,
}

/// Runs the node until the simulation ends.
pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let mut node = ros::create_node("contact")?;
    let adapter = ContactNode {
        set_latch: ros::service(&mut node, "/contact/set_latch")?,
        pending: PendingReplies::default(),
    };
    participant::run(node, "/contact".into(), adapter)
}

fn response(result: Result<(), impl ToString>) -> SetLatch::Response {
    SetLatch::Response {
        success: result.is_ok(),
        message: ros::error_text(&result),
    }
}

impl Adapter for ContactNode {
    fn parameters(&self, world: &World) -> Option<Value> {
        let mut tree = json!(world.settings.contact);
        tree["materials"] = json!(world.settings.materials);
        tree["material_pairs"] = json!(world.settings.material_pairs);
        Some(tree)
    }

    fn parameter_command(&self, values: NamedValues) -> Result<Command, ParameterError> {
        Ok(set_command(values, |name| match name.split_once('.') {
            Some(("materials" | "material_pairs", _)) => name.into(),
            _ => format!("contact.{name}"),
        }))
    }

    fn forward_inputs(
        &mut self,
        _: &mut Node,
        client: &mut LockstepClient,
    ) -> Result<bool, Failure> {
        let Some(request) = ros::take(&mut self.set_latch) else {
            return Ok(false);
        };
        let SetLatch::Request { body, latch, order } = request.message.clone();
        if let Some(&order) = ORDERS.get(usize::from(order)) {
            let id = client.submit(Command::Latch { body, latch, order });
            self.pending.add(id, request, response);
        } else {
            let reason = format!("order must be 0 (ARM), 1 (RELEASE) or 2 (DISABLE), got {order}");
            ros::reply(request, response(Err(reason)));
        }
        Ok(true)
    }

    fn on_result(&mut self, id: CommandId, result: CommandResult) -> Result<(), Failure> {
        self.pending.resolve(id, &result);
        Ok(())
    }

    fn on_end(&mut self) {
        self.pending.reject_all();
    }
}
