//! A session before its first tick, when whatever can be wrong with its files is found.

use anyhow::{Context, Result, bail};
use daystep_replay::file::Output;
use daystep_replay::flat;
use daystep_replay::recording::Recording;
use daystep_replay::script::{Reader, Script};

use super::link::Role;
use super::load::{Loaded, load};
use super::options::{Options, Start};
use super::run::{self, Session};
use super::{console, saves::Saves};
use crate::game::Game;
use crate::input::{self, Input};
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::start;

pub struct Setup<G: Game> {
    call: Invocation,
    options: Options,
    script: Script<G>,
    /// It keeps the script's `let` names for the console.
    reader: Reader<G>,
    attachment: Vec<u8>,
    paused: bool,
}

impl<G: Game> Setup<G> {
    /// Reads the script, if there is one.
    pub fn new(options: Options, call: &Invocation) -> Result<Self> {
        console::outlive_hang_up_if_detached();
        let mut reader = Reader::default();
        reader.supply("unix_ms", run::unix_ms());
        let script = match options.script.as_deref() {
            None => Script::default(),
            Some(path) => match input::open_with(path, &mut reader, call)? {
                Input::Script(script) => *script,
                _ => bail!("{} is not a script; to go on from it, use --load", input::name(path)),
            },
        };
        let (call, attachment) = (call.clone(), Vec::new());
        Ok(Self { call, options, script, reader, attachment, paused: false })
    }

    /// Makes a world that starts on this machine. Gives too the recording that it goes on from.
    pub fn start(&mut self, start: &Start) -> Result<(G, Option<Recording>)> {
        let loaded = match &start.load {
            Some(path) => Some(load(path, &self.call)?),
            None => start::saved(&self.script, None, &self.call)?.map(|it| Loaded {
                world: it.world,
                attachment: it.attachment,
                recording: None,
            }),
        };
        let (mut saved, mut past) = (None, None);
        if let Some(loaded) = loaded {
            (saved, past, self.attachment) =
                (Some(loaded.world), loaded.recording, loaded.attachment);
        }
        let world = start::resume(&self.script, saved, &self.call)?;
        self.paused = start.paused;
        self.check_outputs().map(|()| (world, past))
    }

    pub fn check_outputs(&self) -> Result<()> {
        let Options { save, record, .. } = &self.options;
        for (path, content) in [(save, Content::Save), (record, Content::Recording)] {
            path.iter().try_for_each(|path| output::guard::<G>(path, content, &self.call))?;
        }
        // Opening a pipe would wait for its reader, and then use that reader up.
        for path in save.iter().filter(|path| path.is_file() || path.is_dir() || !path.exists()) {
            Output::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    /// Whether the script would have started in another world than this.
    pub fn wants_another(&self, world: &G) -> bool {
        let merged =
            self.script.start(G::new(world.config().clone()).ok(), &serde_json::Value::Null);
        self.script.save_path().is_some()
            || !merged.is_ok_and(|it| flat::config(it.config()) == flat::config(world.config()))
    }

    pub fn play(self, world: G, role: Role<G>) -> Result<Outcome> {
        let Self { call, options, script, reader, attachment, paused } = self;
        let saves = Saves::new(&options, attachment, &call);
        Session::new(world, role, (script, reader), saves, &options, paused, &call)?.run()
    }
}
