//! The services behind `ros2 param`.
//!
//! r2r's own handler accepts any value at once. Here a value is a command: the reply waits until
//! `dynamics` has checked and taken it, and what is read back is what the simulation uses.

use super::parameter_values::{Named, flatten, from_message, to_message};
use super::services::{Ticket, Verdict};
use super::{Requests, failure, reply, service, take};
use lodestone_console::Failure;
use lodestone_input::unknown;
use r2r::rcl_interfaces::msg::{
    ListParametersResult, Parameter, ParameterDescriptor, ParameterEvent, SetParametersResult,
};
use r2r::rcl_interfaces::srv::{
    DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters,
    SetParametersAtomically,
};
use r2r::{Node, Publisher, QosProfile, ServiceRequest};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub trait ParameterHost {
    /// The parameters that can be set, and those that cannot.
    fn trees(&self) -> [Value; 2];
    /// Starts one change of all these values. `None` means that it is done already.
    fn change(&mut self, values: Named) -> Result<Option<Ticket>, String>;
}

pub struct ParameterServer {
    node_name: String,
    list: Requests<ListParameters::Service>,
    get: Requests<GetParameters::Service>,
    types: Requests<GetParameterTypes::Service>,
    describe: Requests<DescribeParameters::Service>,
    set: Requests<SetParameters::Service>,
    set_together: Requests<SetParametersAtomically::Service>,
    events: Publisher<ParameterEvent>,
    unanswered: Vec<(Asker, Vec<Change>)>,
}

enum Asker {
    Each(ServiceRequest<SetParameters::Service>),
    Together(ServiceRequest<SetParametersAtomically::Service>),
}

struct Change {
    parameters: Vec<Parameter>,
    /// `Ok(Some(_))` while it waits for a verdict.
    state: Result<Option<Ticket>, String>,
}

impl ParameterServer {
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            node_name: node.fully_qualified_name().map_err(failure)?,
            list: service(node, "~/list_parameters")?,
            get: service(node, "~/get_parameters")?,
            types: service(node, "~/get_parameter_types")?,
            describe: service(node, "~/describe_parameters")?,
            set: service(node, "~/set_parameters")?,
            set_together: service(node, "~/set_parameters_atomically")?,
            events: node
                .create_publisher("/parameter_events", QosProfile::parameter_events())
                .map_err(failure)?,
            unanswered: Vec::new(),
        })
    }

    pub fn serve(&mut self, host: &mut impl ParameterHost) {
        if let Some(request) = take(&mut self.list) {
            let ListParameters::Request { prefixes, depth } = &request.message;
            let names: Vec<String> = Catalogue::of(host)
                .names()
                .filter(|name| is_listed(name, prefixes, *depth))
                .map(Into::into)
                .collect();
            let groups = BTreeSet::from_iter(
                names
                    .iter()
                    .filter_map(|name| Some(name.rsplit_once('.')?.0.to_owned())),
            );
            let result = ListParametersResult {
                names,
                prefixes: groups.into_iter().collect(),
            };
            reply(request, ListParameters::Response { result });
        }
        if let Some(request) = take(&mut self.get) {
            let values =
                Catalogue::of(host).each(&request.message.names, |_, value, _| to_message(value));
            reply(request, GetParameters::Response { values });
        }
        if let Some(request) = take(&mut self.types) {
            let types = Catalogue::of(host).each(&request.message.names, |_, value, _| {
                to_message(value).type_
            });
            reply(request, GetParameterTypes::Response { types });
        }
        if let Some(request) = take(&mut self.describe) {
            let descriptors =
                Catalogue::of(host).each(&request.message.names, |name, value, read_only| {
                    ParameterDescriptor {
                        name: name.into(),
                        type_: to_message(value).type_,
                        read_only,
                        ..Default::default()
                    }
                });
            reply(request, DescribeParameters::Response { descriptors });
        }
        if let Some(request) = take(&mut self.set) {
            let changes = request
                .message
                .parameters
                .iter()
                .map(|parameter| start(host, vec![parameter.clone()]))
                .collect();
            self.unanswered.push((Asker::Each(request), changes));
        }
        if let Some(request) = take(&mut self.set_together) {
            let change = start(host, request.message.parameters.clone());
            self.unanswered
                .push((Asker::Together(request), vec![change]));
        }
        self.answer_settled();
    }

    /// Returns whether the ticket was one of this server's.
    pub fn settle(&mut self, ticket: Ticket, verdict: &Verdict) -> bool {
        let mut changes = self
            .unanswered
            .iter_mut()
            .flat_map(|request| &mut request.1);
        let waiting = changes.find(|change| change.state == Ok(Some(ticket)));
        waiting
            .map(|change| change.state = verdict.clone().map(|()| None))
            .is_some()
    }

    fn answer_settled(&mut self) {
        let is_settled = |request: &mut (Asker, Vec<Change>)| {
            request
                .1
                .iter()
                .all(|change| !matches!(change.state, Ok(Some(_))))
        };
        for (asker, changes) in self.unanswered.extract_if(.., is_settled) {
            let mut results: Vec<SetParametersResult> = changes
                .iter()
                .map(|change| SetParametersResult {
                    successful: change.state.is_ok(),
                    reason: change.state.clone().err().unwrap_or_default(),
                })
                .collect();
            match asker {
                Asker::Each(request) => reply(request, SetParameters::Response { results }),
                Asker::Together(request) => reply(
                    request,
                    SetParametersAtomically::Response {
                        result: results.remove(0),
                    },
                ),
            }
            let made = changes.into_iter().filter(|change| change.state.is_ok());
            let changed_parameters: Vec<Parameter> =
                made.flat_map(|change| change.parameters).collect();
            if !changed_parameters.is_empty() {
                let event = ParameterEvent {
                    node: self.node_name.clone(),
                    changed_parameters,
                    ..Default::default()
                };
                self.events
                    .publish(&event)
                    .unwrap_or_else(|cause| tracing::warn!("a parameter event was lost: {cause}"));
            }
        }
    }
}

/// A host's parameters by name.
struct Catalogue {
    settable: Named,
    read_only: Named,
}

impl Catalogue {
    fn of(host: &impl ParameterHost) -> Self {
        let [settable, mut read_only] = host.trees().map(|tree| flatten(&tree));
        read_only.push(("use_sim_time".into(), json!(true)));
        Self {
            settable,
            read_only,
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.settable
            .iter()
            .chain(&self.read_only)
            .map(|(name, _)| name.as_str())
    }

    /// The value, which is null if there is none, and whether it is read-only.
    fn find(&self, name: &str) -> (&Value, bool) {
        let in_list = |list: &'_ Named| list.iter().position(|entry| entry.0 == name);
        match (in_list(&self.settable), in_list(&self.read_only)) {
            (Some(index), _) => (&self.settable[index].1, false),
            (_, Some(index)) => (&self.read_only[index].1, true),
            _ => (&Value::Null, false),
        }
    }

    fn each<T>(&self, names: &[String], describe: impl Fn(&str, &Value, bool) -> T) -> Vec<T> {
        names
            .iter()
            .map(|name| (name, self.find(name)))
            .map(|(name, (value, read_only))| describe(name, value, read_only))
            .collect()
    }
}

fn start(host: &mut impl ParameterHost, parameters: Vec<Parameter>) -> Change {
    let catalogue = Catalogue::of(host);
    let checked = parameters.iter().filter_map(|Parameter { name, value }| {
        match (catalogue.find(name), from_message(name, value)) {
            ((Value::Null, _), _) => Some(Err(unknown("parameter", name, catalogue.names()))),
            // `ros2 param load` sets back everything that `dump` printed.
            ((present, true), Ok(value)) if *present == value => None,
            ((_, true), _) => Some(Err(format!(
                "{name} cannot be changed while the simulation runs"
            ))),
            (_, value) => Some(value.map(|value| (name.clone(), value))),
        }
    });
    let values: Result<Named, String> = checked.collect();
    let state = values.and_then(|values| {
        if values.is_empty() {
            Ok(None)
        } else {
            host.change(values)
        }
    });
    Change { parameters, state }
}

/// A depth of 0 means any.
fn is_listed(name: &str, prefixes: &[String], depth: u64) -> bool {
    let is_shallow = |rest: &str| depth == 0 || (rest.matches('.').count() as u64) < depth;
    let is_below = |prefix: &String| {
        name == prefix
            || name
                .strip_prefix(&format!("{prefix}."))
                .is_some_and(is_shallow)
    };
    if prefixes.is_empty() {
        is_shallow(name)
    } else {
        prefixes.iter().any(is_below)
    }
}
