//! The services behind `ros2 param`.
//!
//! r2r's handler accepts any value at once. Here a value is a command: the reply waits until
//! `dynamics` has checked and taken it, and what is read back is what the simulation uses.

use crate::parameter_values::{from_message, to_message};
use crate::{
    NamedValues, ParameterError, Requests, error_text, flatten, reply, ros_failure, service, take,
};
use lodestone_console::Failure;
use lodestone_input::UnknownName;
use lodestone_lockstep::wire::{CommandId, CommandResult, Rejection};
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

/// The owner of the values that a [`ParameterServer`] serves.
pub trait ParameterHost {
    /// Returns the tree of the parameters that can be set.
    fn settable(&self) -> Value {
        json!({})
    }

    /// Returns the tree of the parameters that cannot be set.
    fn read_only(&self) -> Value {
        json!({})
    }

    /// Starts one change of all these settable values. Returns the command that makes the change,
    /// or `None` if it is made already. A host that has nothing settable is never asked.
    fn change(&mut self, _values: NamedValues) -> Result<Option<CommandId>, ParameterError> {
        Ok(None)
    }
}

/// A node's parameter services, and its publisher of parameter events.
pub struct ParameterServer {
    node_name: String,
    list: Requests<ListParameters::Service>,
    get: Requests<GetParameters::Service>,
    types: Requests<GetParameterTypes::Service>,
    describe: Requests<DescribeParameters::Service>,
    set: Requests<SetParameters::Service>,
    set_atomically: Requests<SetParametersAtomically::Service>,
    events: Publisher<ParameterEvent>,
    unanswered: Vec<(SetRequest, Vec<ParameterChange>)>,
}

enum SetRequest {
    Separately(ServiceRequest<SetParameters::Service>),
    Atomically(ServiceRequest<SetParametersAtomically::Service>),
}

struct ParameterChange {
    parameters: Vec<Parameter>,
    /// It holds a command's id for as long as that has no result.
    state: Result<Option<CommandId>, ParameterError>,
}

impl ParameterChange {
    fn start(host: &mut impl ParameterHost, parameters: Vec<Parameter>) -> Self {
        let state = match ParameterTable::of(host).values_to_set(&parameters) {
            Ok(values) if values.is_empty() => Ok(None),
            Ok(values) => host.change(values),
            Err(error) => Err(error),
        };
        Self { parameters, state }
    }

    fn waits_for(&self) -> Option<CommandId> {
        *self.state.as_ref().ok()?
    }
}

impl ParameterServer {
    /// Offers the services under the node's name.
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            node_name: node.fully_qualified_name().map_err(ros_failure)?,
            list: service(node, "~/list_parameters")?,
            get: service(node, "~/get_parameters")?,
            types: service(node, "~/get_parameter_types")?,
            describe: service(node, "~/describe_parameters")?,
            set: service(node, "~/set_parameters")?,
            set_atomically: service(node, "~/set_parameters_atomically")?,
            events: node
                .create_publisher("/parameter_events", QosProfile::parameter_events())
                .map_err(ros_failure)?,
            unanswered: Vec::new(),
        })
    }

    /// Deals with the requests that the last spin brought, and replies to finished changes.
    pub fn serve(&mut self, host: &mut impl ParameterHost) {
        if let Some(request) = take(&mut self.list) {
            let result = ParameterTable::of(host).list(&request.message);
            reply(request, ListParameters::Response { result });
        }
        if let Some(request) = take(&mut self.get) {
            let table = ParameterTable::of(host);
            let names = request.message.names.iter();
            let values = names.map(|name| to_message(table.value(name))).collect();
            reply(request, GetParameters::Response { values });
        }
        if let Some(request) = take(&mut self.types) {
            let table = ParameterTable::of(host);
            let names = request.message.names.iter();
            let types = names.map(|name| table.describe(name).type_).collect();
            reply(request, GetParameterTypes::Response { types });
        }
        if let Some(request) = take(&mut self.describe) {
            let table = ParameterTable::of(host);
            let names = request.message.names.iter();
            let descriptors = names.map(|name| table.describe(name)).collect();
            reply(request, DescribeParameters::Response { descriptors });
        }
        if let Some(request) = take(&mut self.set) {
            let mut changes = Vec::new();
            for parameter in &request.message.parameters {
                changes.push(ParameterChange::start(host, vec![parameter.clone()]));
            }
            self.unanswered
                .push((SetRequest::Separately(request), changes));
        }
        if let Some(request) = take(&mut self.set_atomically) {
            let change = ParameterChange::start(host, request.message.parameters.clone());
            self.unanswered
                .push((SetRequest::Atomically(request), vec![change]));
        }
        self.reply_to_finished();
    }

    /// Takes a command's result. Returns whether the command was one of this server's.
    pub fn resolve(&mut self, id: CommandId, result: &CommandResult) -> bool {
        let mut changes = self.unanswered.iter_mut().flat_map(|(_, changes)| changes);
        let Some(change) = changes.find(|change| change.waits_for() == Some(id)) else {
            return false;
        };
        change.state = result.clone().map(|()| None).map_err(Into::into);
        true
    }

    /// Answers every caller that waits. A change that has no result yet fails.
    pub fn reject_all(&mut self) {
        for change in self.unanswered.iter_mut().flat_map(|(_, changes)| changes) {
            if change.waits_for().is_some() {
                change.state = Err(Rejection::Ended.into());
            }
        }
        self.reply_to_finished();
    }

    fn reply_to_finished(&mut self) {
        let finished = self.unanswered.extract_if(.., |(_, changes)| {
            changes.iter().all(|change| change.waits_for().is_none())
        });
        for (request, changes) in finished {
            let mut results = Vec::new();
            let mut event = ParameterEvent {
                node: self.node_name.clone(),
                ..Default::default()
            };
            for change in changes {
                results.push(SetParametersResult {
                    successful: change.state.is_ok(),
                    reason: error_text(&change.state),
                });
                if change.state.is_ok() {
                    event.changed_parameters.extend(change.parameters);
                }
            }
            match request {
                SetRequest::Separately(request) => {
                    reply(request, SetParameters::Response { results })
                }
                SetRequest::Atomically(request) => {
                    let result = results.remove(0);
                    reply(request, SetParametersAtomically::Response { result });
                }
            }
            if !event.changed_parameters.is_empty()
                && let Err(cause) = self.events.publish(&event)
            {
                tracing::warn!("a parameter event was lost: {cause}");
            }
        }
    }
}

/// A host's parameters, by their dotted names.
struct ParameterTable {
    settable: NamedValues,
    read_only: NamedValues,
}

impl ParameterTable {
    fn of(host: &impl ParameterHost) -> Self {
        let settable = flatten(&host.settable());
        let mut read_only = flatten(&host.read_only());
        read_only.push(("use_sim_time".into(), json!(true)));
        Self {
            settable,
            read_only,
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let entries = self.settable.iter().chain(&self.read_only);
        entries.map(|(name, _)| name.as_str())
    }

    /// Returns null for an unknown name.
    fn value(&self, name: &str) -> &Value {
        let mut entries = self.settable.iter().chain(&self.read_only);
        let entry = entries.find(|(known, _)| known == name);
        entry.map_or(&Value::Null, |(_, value)| value)
    }

    fn describe(&self, name: &str) -> ParameterDescriptor {
        ParameterDescriptor {
            name: name.into(),
            type_: to_message(self.value(name)).type_,
            read_only: self.read_only.iter().any(|(known, _)| known == name),
            ..Default::default()
        }
    }

    fn list(&self, request: &ListParameters::Request) -> ListParametersResult {
        let listed = self.names().filter(|name| is_listed(name, request));
        let names = Vec::from_iter(listed.map(String::from));
        let split_names = names.iter().filter_map(|name| name.rsplit_once('.'));
        let groups = BTreeSet::from_iter(split_names.map(|(group, _)| group.to_owned()));
        let prefixes = groups.into_iter().collect();
        ListParametersResult { names, prefixes }
    }

    fn values_to_set(&self, parameters: &[Parameter]) -> Result<NamedValues, ParameterError> {
        let mut values = Vec::new();
        for Parameter { name, value } in parameters {
            let value = from_message(name, value);
            if self.value(name).is_null() {
                return Err(UnknownName::new("parameter", name, self.names()).into());
            } else if !self.describe(name).read_only {
                values.push((name.clone(), value?));
            } else if value.ok().as_ref() != Some(self.value(name)) {
                // The same value is no error: `ros2 param load` sets all that `dump` printed.
                return Err(ParameterError::ReadOnly { name: name.clone() });
            }
        }
        Ok(values)
    }
}

/// A depth of 0 means any.
fn is_listed(
    name: &str,
    ListParameters::Request { prefixes, depth }: &ListParameters::Request,
) -> bool {
    let is_shallow = |rest: &str| *depth == 0 || (rest.matches('.').count() as u64) < *depth;
    if prefixes.is_empty() {
        return is_shallow(name);
    }
    prefixes.iter().any(|prefix| {
        let rest = name.strip_prefix(&format!("{prefix}."));
        name == prefix || rest.is_some_and(is_shallow)
    })
}
