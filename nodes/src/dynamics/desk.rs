//! Commands from the live graph, each taken once, and news of goals for those who watch them.

use crate::lockstep::wire::{GoalNews, Instance, News, Request, SILENCE, Ticket, Verdict};
use lodestone_model::Command;
use lodestone_sim::{Answer, Finished};
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

/// The node itself, as a sender.
pub const OWN: Instance = 0;
const MAX_STREAMED: usize = 1000;

#[derive(Default)]
pub struct Desk {
    clients: HashMap<Instance, Client>,
    /// In order of arrival.
    queue: VecDeque<(Instance, Ticket, Command)>,
    watches: HashMap<Instance, Watch>,
    own_tickets: Ticket,
}

struct Client {
    heard: Instant,
    latest: Ticket,
    /// Kept until the client stops asking.
    verdicts: Vec<(Ticket, Verdict)>,
}

struct Watch {
    robot: String,
    goal_id: String,
    news: Option<GoalNews>,
}

impl Desk {
    /// Returns what to tell the sender.
    pub fn hear(&mut self, request: Request) -> Vec<News> {
        let (sender, heard) = (request.sender, Instant::now());
        let client = self.clients.entry(sender).or_insert(Client { heard, latest: 0, verdicts: Vec::new() });
        client.heard = heard;
        let is_open = |ticket: Ticket| request.commands.iter().any(|command| command.0 == ticket);
        client.verdicts.retain(|verdict| is_open(verdict.0));
        self.queue.retain(|queued| queued.0 != sender || is_open(queued.1));
        for (ticket, command) in request.commands {
            if ticket > client.latest {
                client.latest = ticket;
                self.queue.push_back((sender, ticket, command));
            }
        }
        let mut news =
            Vec::from_iter((!client.verdicts.is_empty()).then(|| News::Verdicts(sender, client.verdicts.clone())));
        if let Some((robot, goal_id)) = request.watch {
            let watch = self.watches.entry(sender).or_insert(Watch { robot, goal_id, news: None });
            news.extend(watch.news.clone().map(|latest| News::Watched(sender, latest)));
        }
        news
    }

    /// Time in which `dynamics` did not listen is nobody's silence.
    pub fn excuse(&mut self, time: Duration) {
        self.clients.values_mut().for_each(|client| client.heard += time);
    }

    /// For a command from a topic. While the simulation is paused, only the latest are kept.
    pub fn submit_streamed(&mut self, command: Command) {
        let is_streamed = |queued: &(Instance, Ticket, Command)| (queued.0, queued.1) == (OWN, 0);
        if self.queue.len() >= MAX_STREAMED {
            self.queue.iter().position(is_streamed).and_then(|oldest| self.queue.remove(oldest));
        }
        self.queue.push_back((OWN, 0, command));
    }

    pub fn submit_own(&mut self, command: Command) -> Ticket {
        self.own_tickets += 1;
        self.queue.push_back((OWN, self.own_tickets, command));
        self.own_tickets
    }

    /// Puts every waiting command to `take`. One whose sender gave up during a pause is dropped.
    pub fn submit_all(&mut self, mut take: impl FnMut(Command) -> Verdict) -> Vec<(Instance, Ticket, Verdict)> {
        let decide = |(sender, ticket, command): (Instance, Ticket, Command)| {
            let client = self.clients.get_mut(&sender);
            let has_left = client.as_ref().is_some_and(|client| client.heard.elapsed() > 3 * SILENCE);
            let verdict =
                if has_left { Err("its sender fell silent before it could be taken".into()) } else { take(command) };
            client.into_iter().for_each(|client| client.verdicts.push((ticket, verdict.clone())));
            (sender, ticket, verdict)
        };
        self.queue.drain(..).map(decide).collect()
    }

    /// Returns the outcomes that watchers should hear at once.
    pub fn observe(&mut self, Finished { world, answers, .. }: Finished) -> Vec<News> {
        let mut outcomes = Vec::new();
        for (&watcher, watch) in
            self.watches.iter_mut().filter(|(_, watch)| !matches!(watch.news, Some(GoalNews::Over(_))))
        {
            let answer = answers.iter().find_map(|answer| match answer {
                Answer::Mobility(answer) if world.bodies[answer.body].name == watch.robot => Some(answer),
                _ => None,
            });
            let Some(answer) = answer else { continue };
            if let Some(outcome) = answer.outcomes.iter().find(|outcome| outcome.goal_id == watch.goal_id) {
                watch.news = Some(GoalNews::Over(outcome.clone()));
                outcomes.push(News::Watched(watcher, GoalNews::Over(outcome.clone())));
            } else if answer.progress.goal_id.as_ref() == Some(&watch.goal_id) {
                watch.news = Some(GoalNews::UnderWay(Box::new(answer.progress.clone())));
            }
        }
        outcomes
    }
}
