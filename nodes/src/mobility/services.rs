//! A robot's services, by NASA's names.

use lodestone_console::Failure;
use lodestone_flight::{Keep, Zone};
use lodestone_lockstep::wire::Verdict;
use lodestone_model::{Command, MobilityCommand, Upkeep, WorldCommand};
use lodestone_physics::Vec3;
use lodestone_ros::Link;
use lodestone_ros::inputs::{ours, theirs};
use lodestone_ros::{Awaiting, Requests, inputs, reply, service, take};
use lodestone_topics::convert::vector;
use r2r::Node;
use r2r::lodestone_msgs::msg;
use r2r::lodestone_msgs::srv::{GetZones, SetInertia, SetZones};
use r2r::std_srvs::srv::{Empty, SetBool};
use serde_json::{Map, Value, json};

const KEEP_IN: u8 = msg::Zone::KEEPIN as u8;
const CLUTTER: u8 = msg::Zone::CLUTTER as u8;
const KEEP_OUT: u8 = msg::Zone::KEEPOUT as u8;

pub struct Services {
    robot: String,
    enable: Requests<SetBool::Service>,
    reset_filter: Requests<Empty::Service>,
    estimate_bias: Requests<Empty::Service>,
    set_inertia: Requests<SetInertia::Service>,
    set_zones: Requests<SetZones::Service>,
    get_zones: Requests<GetZones::Service>,
    pub awaiting: Awaiting,
}

fn reason(verdict: Verdict) -> String {
    verdict.err().unwrap_or_default()
}

impl Services {
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        Ok(Self {
            robot: robot.into(),
            enable: service(node, "gnc/ctl/enable")?,
            reset_filter: service(node, "gnc/ekf/reset")?,
            estimate_bias: service(node, "gnc/ekf/init_bias")?,
            set_inertia: service(node, "mob/set_inertia")?,
            set_zones: service(node, "mob/set_zones")?,
            get_zones: service(node, "mob/get_zones")?,
            awaiting: Awaiting::default(),
        })
    }

    pub fn serve(&mut self, link: &mut Link) {
        let mut submit = |upkeep| {
            link.submit(Command::mobility(
                self.robot.clone(),
                MobilityCommand::Upkeep(upkeep),
            ))
        };
        if let Some(request) = take(&mut self.enable) {
            let ticket = submit(Upkeep::EnableControl(request.message.data));
            self.awaiting
                .add(ticket, request, |verdict| SetBool::Response {
                    success: verdict.is_ok(),
                    message: reason(verdict),
                });
        }
        for (requests, upkeep) in [
            (&mut self.reset_filter, Upkeep::ResetFilter),
            (&mut self.estimate_bias, Upkeep::EstimateBias),
        ] {
            take(requests).into_iter().for_each(|request| {
                self.awaiting
                    .add(submit(upkeep), request, |_| Empty::Response::default())
            });
        }
        if let Some(request) = take(&mut self.set_inertia) {
            let ticket = submit(Upkeep::AssumeMass(inputs::mass(
                &ours(&request.message.inertia.inertia).unwrap_or_default(),
            )));
            self.awaiting
                .add(ticket, request, |verdict| SetInertia::Response {
                    success: verdict.is_ok(),
                    message: reason(verdict),
                });
        }
        let set_zones = take(&mut self.set_zones);
        let unknown = set_zones
            .iter()
            .flat_map(|request| &request.message.zones)
            .map(|zone| zone.type_)
            .find(|own| *own > CLUTTER);
        if let Some(request) = set_zones {
            if let Some(unknown) = unknown {
                let message = format!(
                    "a zone's type is 0 (KEEPOUT), 1 (KEEPIN) or 2 (CLUTTER), got {unknown}"
                );
                return reply(
                    request,
                    SetZones::Response {
                        success: false,
                        message,
                    },
                );
            }
            let changes = [
                "null".into(),
                zones_tree(&request.message.zones).to_string(),
            ]
            .map(|value| ("environment.zones".into(), value));
            let ticket = link.submit(Command::World(WorldCommand::Set(changes.into())));
            self.awaiting
                .add(ticket, request, |verdict| SetZones::Response {
                    success: verdict.is_ok(),
                    message: reason(verdict),
                });
        }
        if let Some(request) = take(&mut self.get_zones) {
            let zones = link
                .world
                .iter()
                .flat_map(|world| &world.settings.environment.zones)
                .map(zone_message)
                .collect();
            reply(
                request,
                GetZones::Response {
                    zones,
                    ..Default::default()
                },
            );
        }
    }
}

fn zone_message((name, zone): (&String, &Zone)) -> msg::Zone {
    let [min, max] = [zone.from_m.inf(&zone.to_m), zone.from_m.sup(&zone.to_m)]
        .map(|corner| theirs(&vector(corner)));
    msg::Zone {
        name: name.clone(),
        index: 0,
        type_: if zone.keep == Keep::In {
            KEEP_IN
        } else {
            KEEP_OUT
        },
        min,
        max,
    }
}

/// Boxes of one name are told apart by a number.
fn zones_tree(zones: &[msg::Zone]) -> Value {
    let mut tree = Map::new();
    for (place, zone) in zones.iter().enumerate() {
        let name = zone
            .name
            .replace(|letter: char| !letter.is_alphanumeric(), "_");
        let name = if name.is_empty() || tree.contains_key(&name) {
            format!("{name}_{place}")
        } else {
            name
        };
        let [from_m, to_m] =
            [&zone.min, &zone.max].map(|corner| Vec3::new(corner.x, corner.y, corner.z));
        tree.insert(
            name,
            json!(Zone {
                keep: if zone.type_ == KEEP_IN {
                    Keep::In
                } else {
                    Keep::Out
                },
                from_m,
                to_m
            }),
        );
    }
    tree.into()
}
