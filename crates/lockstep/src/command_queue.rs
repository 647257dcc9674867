//! Commands from the live graph, each taken once, and news of goals for those who watch them.

use crate::wire::{GoalNews, Instance, News, Request, SILENCE, Ticket, Verdict, Watch};
use lodestone_flight::{Outcome, Response, Row};
use lodestone_model::Command;
use lodestone_sim::{Finished, FormationAnswer};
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
    watches: HashMap<Instance, Watched>,
    own_tickets: Ticket,
}

struct Client {
    heard: Instant,
    latest: Ticket,
    /// Kept until the client stops asking.
    verdicts: Vec<(Ticket, Verdict)>,
}

struct Watched {
    watch: Watch,
    news: Option<GoalNews>,
    flown: Vec<Vec<Row>>,
}

impl Watched {
    /// `None` until the goal has begun.
    fn news(&mut self, finished: Finished) -> Option<GoalNews> {
        let (
            Finished { world, answers, .. },
            Watch {
                robot,
                goal_id,
                wants_rows,
            },
        ) = (finished, &self.watch);
        let Some(robot) = robot else {
            let FormationAnswer {
                outcomes, progress, ..
            } = finished.answers.formation.as_ref()?;
            let over = outcomes
                .iter()
                .find(|outcome| outcome.goal_id == *goal_id)
                .map(|own| GoalNews::Over(own.clone(), Vec::new()));
            return over.or_else(|| {
                (progress.goal_id.as_ref() == Some(goal_id))
                    .then(|| GoalNews::FormationUnderWay(progress.clone()))
            });
        };
        let answer = answers
            .robots
            .iter()
            .find(|answer| world.bodies[answer.body].name == *robot);
        let Some(answer) = answer else {
            let text = "The robot was deleted".into();
            return Some(GoalNews::Over(
                Outcome {
                    goal_id: goal_id.clone(),
                    response: Response::ControlFailed as i32,
                    text,
                },
                Vec::new(),
            ));
        };
        if let Some(outcome) = answer
            .outcomes()
            .find(|outcome| outcome.goal_id == *goal_id)
        {
            Some(GoalNews::Over(
                outcome.clone(),
                std::mem::take(&mut self.flown),
            ))
        } else if answer.dock.goal_id.as_ref() == Some(goal_id) {
            Some(GoalNews::DockUnderWay(
                answer.dock.state,
                answer.decision.progress.clone().into(),
            ))
        } else if answer.decision.progress.goal_id.as_ref() == Some(goal_id) {
            self.flown.extend(
                Some(&answer.decision.departure)
                    .filter(|rows| *wants_rows && !rows.is_empty())
                    .cloned(),
            );
            Some(GoalNews::UnderWay(answer.decision.progress.clone().into()))
        } else {
            answer
                .arm
                .as_ref()
                .filter(|arm| arm.goal_id.as_ref() == Some(goal_id))
                .map(|arm| GoalNews::ArmUnderWay(arm.state, arm.values))
        }
    }
}

impl Desk {
    /// Returns what to tell the sender.
    pub fn hear(&mut self, request: Request) -> Vec<News> {
        let (sender, heard) = (request.sender, Instant::now());
        let client = self.clients.entry(sender).or_insert(Client {
            heard,
            latest: 0,
            verdicts: Vec::new(),
        });
        client.heard = heard;
        let is_open = |ticket: Ticket| request.commands.iter().any(|command| command.0 == ticket);
        client.verdicts.retain(|verdict| is_open(verdict.0));
        self.queue
            .retain(|queued| queued.0 != sender || is_open(queued.1));
        for (ticket, command) in request.commands {
            if ticket > client.latest {
                client.latest = ticket;
                self.queue.push_back((sender, ticket, command));
            }
        }
        let mut news = Vec::from_iter(
            (!client.verdicts.is_empty()).then(|| News::Verdicts(sender, client.verdicts.clone())),
        );
        if let Some(watch) = request.watch {
            let watch = self.watches.entry(sender).or_insert(Watched {
                watch,
                news: None,
                flown: Vec::new(),
            });
            news.extend(
                watch
                    .news
                    .clone()
                    .map(|latest| News::Watched(sender, latest)),
            );
        }
        news
    }

    /// Time in which `dynamics` did not listen is nobody's silence.
    pub fn excuse(&mut self, time: Duration) {
        let now = Instant::now();
        for client in self.clients.values_mut() {
            client.heard = now.min(client.heard + time);
        }
    }

    /// For a command from a topic. While the simulation is paused, only the latest are kept.
    pub fn submit_streamed(&mut self, command: Command) {
        let is_streamed = |queued: &(Instance, Ticket, Command)| (queued.0, queued.1) == (OWN, 0);
        if self.queue.len() >= MAX_STREAMED {
            self.queue
                .iter()
                .position(is_streamed)
                .and_then(|oldest| self.queue.remove(oldest));
        }
        self.queue.push_back((OWN, 0, command));
    }

    pub fn submit_own(&mut self, command: Command) -> Ticket {
        self.own_tickets += 1;
        self.queue.push_back((OWN, self.own_tickets, command));
        self.own_tickets
    }

    /// Puts every waiting command to `take`. One whose sender gave up during a pause is dropped.
    pub fn submit_all(
        &mut self,
        mut take: impl FnMut(Command) -> Verdict,
    ) -> Vec<(Instance, Ticket, Verdict)> {
        let decide = |(sender, ticket, command): (Instance, Ticket, Command)| {
            let client = self.clients.get_mut(&sender);
            let has_left = client
                .as_ref()
                .is_some_and(|client| client.heard.elapsed() > 3 * SILENCE);
            let verdict = if has_left {
                Err("its sender fell silent before it could be taken".into())
            } else {
                take(command)
            };
            client
                .into_iter()
                .for_each(|client| client.verdicts.push((ticket, verdict.clone())));
            (sender, ticket, verdict)
        };
        self.queue.drain(..).map(decide).collect()
    }

    /// Returns the outcomes that watchers should hear at once.
    pub fn observe(&mut self, finished: Finished) -> Vec<News> {
        let mut outcomes = Vec::new();
        for (&watcher, watched) in self
            .watches
            .iter_mut()
            .filter(|(_, own)| !matches!(own.news, Some(GoalNews::Over(..))))
        {
            let Some(news) = watched.news(finished) else {
                continue;
            };
            outcomes.extend(
                matches!(news, GoalNews::Over(..)).then(|| News::Watched(watcher, news.clone())),
            );
            watched.news = Some(news);
        }
        outcomes
    }

    /// After a reset. The node's own commands are still to be taken, since their senders wait for a verdict.
    pub fn forget_clients(&mut self) {
        self.queue.retain(|queued| queued.0 == OWN && queued.1 != 0);
        self.clients.clear();
        self.watches.clear();
    }
}
