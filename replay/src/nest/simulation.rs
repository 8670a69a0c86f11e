//! Makes every [`Nest`] a [`Simulation`], whose saves, hashes and views cover both of its halves.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use super::{Config, Nest, NestedCodec, Parts, join};
use crate::{
    ConfigError, Digest, Expansion, Hash, LineError, MessagePack, NameCounts, PathError,
    Simulation, StateError, Timeline, diff, text, view_of,
};

/// A save. Each half has a format of its own, so either can move on without the other.
#[derive(Serialize, Deserialize)]
struct Stored {
    inner_format: u32,
    inner: ByteBuf,
    own: ByteBuf,
}

impl<G: Nest> Simulation for G {
    type Config = Config<G>;
    type Command = G::Command;
    type Event = G::Event;
    type Codec = NestedCodec<G>;

    const NAME: &'static str = G::NAME;
    const FORMAT: u32 = G::FORMAT;
    const RULES: u32 = G::RULES + G::Inner::RULES;
    const SYSTEMS: &'static [&'static str] = join::Names::<G>::SYSTEMS;

    fn new(config: Config<G>) -> Result<Self, ConfigError> {
        let (state, inner) = (start::<G>(&config.settings)?, G::Inner::new(config.inner.clone())?);
        Ok(G::from_parts(Parts { inner, state, config }))
    }

    fn config(&self) -> &Config<G> {
        &self.parts().config
    }

    fn tick(&mut self, commands: &[G::Command]) -> Vec<G::Event> {
        self.play(commands)
    }

    fn timeline(&self) -> Timeline {
        self.parts().inner.timeline()
    }

    fn hash(&self) -> Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.parts().inner.hash()).update(&self.digest()).finalize().into()
    }

    fn digests(&self) -> impl Iterator<Item = Digest> {
        self.parts().inner.digests().chain([self.digest()])
    }

    /// Inner events go by the inner simulation's own digest, which may outlast a change of shape.
    fn digest_events(events: &[G::Event]) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for event in events {
            hasher.update(&match G::inner_event(event) {
                Some(inner) => G::Inner::digest_events(std::slice::from_ref(inner)),
                None => MessagePack::digest(event),
            });
        }
        crate::digest::shorten(hasher.finalize().into())
    }

    fn save(&self) -> Vec<u8> {
        let parts = self.parts();
        let own = MessagePack::pack(&(parts.settings(), &parts.state)).into();
        MessagePack::pack(&Stored {
            inner_format: G::Inner::FORMAT,
            inner: parts.inner.save().into(),
            own,
        })
    }

    fn load(format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        let Stored { inner_format, inner, own } = MessagePack::unpack(bytes)?;
        let (name, known) = (G::Inner::NAME, G::Inner::FORMAT);
        if inner_format > known {
            return Err(StateError::new(format_args!(
                "it holds {name}'s format {inner_format}, and this build reads up to format {known}: use a newer one"
            )));
        }
        let (inner, (settings, state)) =
            (G::Inner::load(inner_format, &inner)?, G::restore(format, &own)?);
        start::<G>(&settings).map_err(StateError::new)?;
        let config = Config { inner: inner.config().clone(), settings };
        Ok(G::from_parts(Parts { inner, state, config }))
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        let parts = self.parts();
        let hash = || Value::from(diff::hex(&self.hash()));
        let stored = || json!({"settings": parts.settings(), "state": parts.state});
        let mut names = path.split('.');
        let own = match (names.next(), names.next()) {
            (Some("hash"), _) => json!({"hash": hash()}),
            (Some(name), _) if name == G::NAME => json!({G::NAME: self.show()}),
            (Some("state"), Some(name)) if name == G::NAME => json!({"state": {G::NAME: stored()}}),
            _ => {
                let mut value =
                    parts.inner.view(path).map_err(|error| with_name(error, G::NAME))?;
                match (path, &mut value) {
                    ("", Value::Object(whole)) => {
                        whole.extend([("hash".into(), hash()), (G::NAME.into(), self.show())])
                    }
                    ("state", Value::Object(state)) => state.extend([(G::NAME.into(), stored())]),
                    _ => {}
                }
                return Ok(value);
            }
        };
        view_of(own, path)
    }

    fn as_stored(path: &str, number: f64) -> f64 {
        let is_own = path.strip_prefix("state.").unwrap_or(path).split('.').next() == Some(G::NAME);
        if is_own { number } else { G::Inner::as_stored(path, number) }
    }

    fn check_event(pattern: &Value) -> Result<(), String> {
        G::Inner::check_event(pattern)
    }

    fn reconfigure(&mut self, config: Config<G>) -> Result<(), ConfigError> {
        start::<G>(&config.settings)?;
        let parts = self.parts_mut();
        // An inner simulation that cannot change its config need not stop the game's from changing.
        if MessagePack::pack(&config.inner) != MessagePack::pack(parts.inner.config()) {
            parts.inner.reconfigure(config.inner.clone())?;
        }
        parts.config = config;
        Ok(())
    }

    fn queued(&self) -> Vec<G::Command> {
        self.parts().inner.queued().into_iter().map(G::wrap_command).collect()
    }

    fn take_queued(&mut self) -> Vec<G::Command> {
        self.parts_mut().inner.take_queued().into_iter().map(G::wrap_command).collect()
    }

    fn expand_line(
        line: &str,
        names: &mut NameCounts,
    ) -> Option<Result<Expansion<G::Command>, LineError>> {
        Some(G::Inner::expand_line(line, names)?.map(|it| it.map(G::wrap_command)))
    }
}

/// The game's own state 0, or an error whose key is the setting's whole path.
fn start<G: Nest>(settings: &G::Settings) -> Result<G::State, ConfigError> {
    G::start(settings)
        .map_err(|error| ConfigError::new(text::dotted(G::NAME, &error.key), error.problem))
}

/// Lists the game's name among those that could start a path.
fn with_name(mut error: PathError, name: &str) -> PathError {
    if error.path.split('.').next() == Some(&error.part) {
        error.known.push(name.into());
    }
    error
}
