//! A robot's services. All but `gnc/ekf/use_fixes` have NASA's names.

use lodestone_console::Failure;
use lodestone_flight::{Keep, Zone};
use lodestone_lockstep::LockstepClient;
use lodestone_model::{Command, MobilityCommand, Upkeep, WorldCommand};
use lodestone_physics::Vec3;
use lodestone_ros::{PendingReplies, Requests, error_text, from_r2r, reply, service, take, to_r2r};
use lodestone_topics::{convert::vector, inputs};
use r2r::lodestone_msgs::msg;
use r2r::lodestone_msgs::srv::{GetZones, SetInertia, SetZones};
use r2r::std_srvs::srv::{Empty, SetBool};
use r2r::{Node, ServiceRequest};
use serde_json::{Map, Value, json};

const KEEP_IN: u8 = msg::Zone::KEEPIN as u8;
const CLUTTER: u8 = msg::Zone::CLUTTER as u8;
const KEEP_OUT: u8 = msg::Zone::KEEPOUT as u8;

/// The services in one robot's namespace.
pub struct RobotServices {
    /// The requests that wait for the simulation to take their commands.
    pub pending: PendingReplies,
    robot: String,
    enable: Requests<SetBool::Service>,
    use_fixes: Requests<SetBool::Service>,
    reset_filter: Requests<Empty::Service>,
    estimate_bias: Requests<Empty::Service>,
    set_inertia: Requests<SetInertia::Service>,
    set_zones: Requests<SetZones::Service>,
    get_zones: Requests<GetZones::Service>,
}

impl RobotServices {
    /// Offers the services in the node's namespace.
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        Ok(Self {
            pending: PendingReplies::default(),
            robot: robot.into(),
            enable: service(node, "gnc/ctl/enable")?,
            use_fixes: service(node, "gnc/ekf/use_fixes")?,
            reset_filter: service(node, "gnc/ekf/reset")?,
            estimate_bias: service(node, "gnc/ekf/init_bias")?,
            set_inertia: service(node, "mob/set_inertia")?,
            set_zones: service(node, "mob/set_zones")?,
            get_zones: service(node, "mob/get_zones")?,
        })
    }

    /// Deals with the requests that the last spin brought.
    pub fn serve(&mut self, client: &mut LockstepClient) {
        let mut submit = |upkeep| {
            let command = MobilityCommand::Upkeep(upkeep);
            client.submit(Command::mobility(self.robot.clone(), command))
        };
        for (requests, upkeep) in [
            (
                &mut self.enable,
                Upkeep::EnableControl as fn(bool) -> Upkeep,
            ),
            (&mut self.use_fixes, Upkeep::UseFixes),
        ] {
            if let Some(request) = take(requests) {
                let id = submit(upkeep(request.message.data));
                self.pending.add(id, request, |result| SetBool::Response {
                    success: result.is_ok(),
                    message: error_text(&result),
                });
            }
        }
        for (requests, upkeep) in [
            (&mut self.reset_filter, Upkeep::ResetFilter),
            (&mut self.estimate_bias, Upkeep::EstimateBias),
        ] {
            if let Some(request) = take(requests) {
                let id = submit(upkeep);
                self.pending.add(id, request, |_| Default::default());
            }
        }
        if let Some(request) = take(&mut self.set_inertia) {
            let inertia = from_r2r(&request.message.inertia.inertia).unwrap_or_default();
            let id = submit(Upkeep::AssumeMass(inputs::mass(&inertia)));
            self.pending
                .add(id, request, |result| SetInertia::Response {
                    success: result.is_ok(),
                    message: error_text(&result),
                });
        }
        if let Some(request) = take(&mut self.set_zones) {
            self.replace_zones(request, client);
        }
        if let Some(request) = take(&mut self.get_zones) {
            let mut response = GetZones::Response::default();
            if let Some(world) = &client.world {
                for (name, zone) in &world.settings.environment.zones {
                    response.zones.push(zone_message(name, zone));
                }
            }
            reply(request, response);
        }
    }

    fn replace_zones(
        &mut self,
        request: ServiceRequest<SetZones::Service>,
        client: &mut LockstepClient,
    ) {
        let zones = &request.message.zones;
        if let Some(kind) = zones
            .iter()
            .map(|zone| zone.type_)
            .find(|kind| *kind > CLUTTER)
        {
            let message =
                format!("a zone's type is 0 (KEEPOUT), 1 (KEEPIN) or 2 (CLUTTER), got {kind}");
            let success = false;
            return reply(request, SetZones::Response { success, message });
        }
        // Setting a map merges it with the old one, so that is removed first.
        let values = [Value::Null, zones_tree(zones)];
        let changes = values.map(|value| ("environment.zones".into(), value.to_string()));
        let id = client.submit(Command::World(WorldCommand::Set(changes.into())));
        self.pending.add(id, request, |result| SetZones::Response {
            success: result.is_ok(),
            message: error_text(&result),
        });
    }
}

fn zone_message(name: &str, zone: &Zone) -> msg::Zone {
    msg::Zone {
        name: name.into(),
        index: 0,
        type_: match zone.keep {
            Keep::In => KEEP_IN,
            Keep::Out => KEEP_OUT,
        },
        min: to_r2r(&vector(zone.from_m.inf(&zone.to_m))),
        max: to_r2r(&vector(zone.from_m.sup(&zone.to_m))),
    }
}

/// Boxes of one name are told apart by a number.
fn zones_tree(zones: &[msg::Zone]) -> Value {
    let mut tree = Map::new();
    for (index, zone) in zones.iter().enumerate() {
        let mut name = zone.name.replace(|c: char| !c.is_alphanumeric(), "_");
        if name.is_empty() || tree.contains_key(&name) {
            name = format!("{name}_{index}");
        }
        let keep = match zone.type_ {
            KEEP_IN => Keep::In,
            _ => Keep::Out,
        };
        let from_m = Vec3::new(zone.min.x, zone.min.y, zone.min.z);
        let to_m = Vec3::new(zone.max.x, zone.max.y, zone.max.z);
        tree.insert(name, json!(Zone { keep, from_m, to_m }));
    }
    tree.into()
}
