//! The processes of one program. Each world has one to itself, which the next world takes over.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::line;
use super::process::{Misbehaviour, Process};
use super::project::Program;
use super::request;
use daystep_replay::sync::lock;

pub struct Pool {
    pub program: Arc<Program>,
    /// How often the pool has been emptied, and the processes that no world has.
    idle: Mutex<(u64, Vec<Process>)>,
}

/// A process that goes back to its pool when it is dropped.
pub struct Lease {
    process: Option<Process>,
    pool: Arc<Pool>,
    generation: u64,
}

/// A reply to `new`, `load` or `tick`.
#[derive(Deserialize)]
pub struct Reply {
    pub error: Option<Value>,
    pub state: Option<Box<RawValue>>,
    pub events: Option<Vec<Value>>,
    /// A Rust game's own hash, if it has one.
    pub hash: Option<Value>,
}

impl Pool {
    /// Starts the first process, and gives its reply to `describe`.
    pub fn start(program: Program) -> Result<(Arc<Self>, Value)> {
        let program = Arc::new(program);
        let (first, description) = Process::start(&program)?;
        Ok((Arc::new(Self { program, idle: Mutex::new((0, vec![first])) }), description))
    }

    pub fn lease(self: &Arc<Self>) -> Result<Lease> {
        let (generation, idle) = {
            let mut idle = self.idle();
            (idle.0, idle.1.pop())
        };
        let process = match idle {
            Some(process) => process,
            None => Process::start::<IgnoredAny>(&self.program)?.0,
        };
        Ok(Lease { process: Some(process), pool: self.clone(), generation })
    }

    /// Ends the idle processes. Those in use end with their worlds.
    pub fn empty(&self) {
        let mut idle = self.idle();
        *idle = (idle.0 + 1, Vec::new());
    }

    fn idle(&self) -> MutexGuard<'_, (u64, Vec<Process>)> {
        lock(&self.idle)
    }
}

impl Lease {
    pub fn request(&mut self, request: &impl serde::Serialize) {
        let mut line = serde_json::to_vec(request).expect("a request is JSON");
        line.push(b'\n');
        self.send(line);
    }

    /// Makes the process hold a world, by a `new` or a `load` request with this config.
    pub fn begin(
        &mut self,
        request: &impl serde::Serialize,
        ask: &str,
        config: &Value,
    ) -> Result<Reply, Misbehaviour> {
        // What the last world left outside its state would hide that a save loses it.
        if ask == "load" && self.is_used {
            self.request(&request::new(config));
        }
        self.is_used = true;
        self.request(request);
        while self.owed > 1 {
            self.receive::<IgnoredAny>(ask)?;
        }
        self.receive(ask)
    }

    /// The reply to the oldest `tick`, which a game may not refuse.
    pub fn ticked(&mut self, asked: &str) -> Result<Reply, Misbehaviour> {
        match self.receive(asked)? {
            Reply { error: Some(error), .. } => {
                let error = daystep_replay::text::of_json(&error);
                Err(self
                    .fail(asked, &format!("it gave an error: {}", line::quote(error.as_bytes()))))
            }
            reply => Ok(reply),
        }
    }

    /// The state of a reply that must have one.
    pub fn state(
        &mut self,
        state: Option<Box<RawValue>>,
        asked: &str,
    ) -> Result<Box<RawValue>, Misbehaviour> {
        const PROBLEM: &str = "its reply has no `state` that is an object\n\
            If that line was meant as no reply, print it to standard error";
        state.filter(|it| it.get().starts_with('{')).ok_or_else(|| self.fail(asked, PROBLEM))
    }
}

impl Deref for Lease {
    type Target = Process;

    fn deref(&self) -> &Process {
        self.process.as_ref().expect("it is taken only on drop")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Process {
        self.process.as_mut().expect("it is taken only on drop")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        process.discard_replies();
        let mut idle = self.pool.idle();
        if process.owed == 0 && !process.has_failed && idle.0 == self.generation {
            idle.1.push(process);
        }
    }
}
