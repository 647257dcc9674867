//! The `contact` node.

use crate::participant;
use crate::participant::{Adapter, set_command};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{Ticket, Verdict};
use lodestone_model::{Command, LatchOrder, World};
use lodestone_ros as ros;
use lodestone_ros::Link;
use lodestone_ros::parameter_values::Named;
use lodestone_ros::{Awaiting, Requests, reply, service, take};
use r2r::Node;
use r2r::lodestone_msgs::srv::SetLatch;
use serde_json::{Value, json};

/// Gives the simulation its law of contact, arms its latches, and publishes what touched. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "contact", version)]
struct Args {}

struct Contact {
    set_latch: Requests<SetLatch::Service>,
    awaiting: Awaiting,
}

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let mut node = ros::create_node("contact")?;
    let contact = Contact {
        set_latch: service(&mut node, "/contact/set_latch")?,
        awaiting: Awaiting::default(),
    };
    participant::run(node, "/contact".into(), contact)
}

impl Adapter for Contact {
    fn parameters(&self, world: &World) -> Option<Value> {
        let mut tree = json!(world.settings.contact);
        tree["materials"] = json!(world.settings.materials);
        tree["material_pairs"] = json!(world.settings.material_pairs);
        Some(tree)
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        let is_at_top =
            |name: &str| name.starts_with("materials.") || name.starts_with("material_pairs.");
        Ok(set_command(values, |name| {
            if is_at_top(name) {
                name.into()
            } else {
                format!("contact.{name}")
            }
        }))
    }

    fn forward_inputs(&mut self, _: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        let Some(request) = take(&mut self.set_latch) else {
            return Ok(false);
        };
        let SetLatch::Request { body, latch, order } = request.message.clone();
        let response = |verdict: Verdict| SetLatch::Response {
            success: verdict.is_ok(),
            message: verdict.err().unwrap_or_default(),
        };
        match [LatchOrder::Arm, LatchOrder::Release, LatchOrder::Disable].get(usize::from(order)) {
            Some(&order) => self.awaiting.add(
                link.submit(Command::Latch { body, latch, order }),
                request,
                response,
            ),
            None => reply(
                request,
                response(Err(format!(
                    "order must be 0 (ARM), 1 (RELEASE) or 2 (DISABLE), got {order}"
                ))),
            ),
        }
        Ok(true)
    }

    fn on_verdict(&mut self, ticket: Ticket, verdict: Verdict) -> Result<(), Failure> {
        if !self.awaiting.settle(ticket, &verdict) {
            verdict.unwrap_or_else(|cause| tracing::warn!("refused: {cause}"));
        }
        Ok(())
    }
}
