//! A fingerprint of each field that a tick changes. With them, the fields that a later build still
//! has can be checked at every tick, when the hash of the whole no longer can.
//!
//! A fingerprint is one byte of a chain over the field's changes in the chunk, so a difference that
//! one misses by chance is in the next. Two more bytes seal the chain at the chunk's end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use serde::Serialize;
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::flat::EVENT_TAG;
use crate::sync::lock;
use crate::tree::example::Example;
use crate::tree::shape::{EVENTS, FIXED_PLACES, Id, Place, STATE, Shape};
use crate::tree::{self, Tree, walk};
use crate::{Digest, Hash, MessagePack, Tick, codec};

type Seal = [u8; 2];

/// The places that a chunk adds or changes, examples of them, and for each place that has
/// fingerprints, a bit a tick.
type Layout = (Vec<(Id, Place)>, Vec<Example>, Vec<(Id, ByteBuf)>);

/// Looking for an example reads the whole state, so a recording does it only so often.
pub(super) const MAX_EXAMPLES: usize = 32;
const MAX_EXAMPLE_BYTES: usize = 4096;

/// A tick's events as one MessagePack list of `{name: fields}`. An event with no fields has an empty
/// map, so that it can gain one.
pub(super) fn pack_events<E: Serialize>(events: &[E]) -> Vec<u8> {
    const LIST: u8 = 0xdd;
    const EMPTY_MAP: u8 = 0x80;
    let mut packed = Vec::from_iter([LIST].into_iter().chain((events.len() as u32).to_be_bytes()));
    for event in events {
        let start = packed.len();
        MessagePack::append(event, &mut packed);
        if matches!(packed[start], 0xa0..=0xbf | 0xd9..=0xdb) {
            packed.insert(start, EMPTY_MAP + 1);
            packed.push(EMPTY_MAP);
        }
    }
    packed
}

/// As [`pack_events`], for flat ones. A field that is `null` counts as left out.
pub(super) fn pack_flat_events(events: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let nested = events.into_iter().map(|event| {
        let Value::Object(mut fields) = event else { return event };
        let name = fields.remove(EVENT_TAG).unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        json!({name.as_str().unwrap_or_default(): fields})
    });
    pack_events(&Vec::from_iter(nested))
}

/// The digest of packed events that have this sum.
pub(super) fn digest_of(sum: u64) -> Digest {
    u128::from(walk::mix(sum)).to_le_bytes()
}

/// Turns each place's sums into fingerprints. A recorder and a reader run the same one.
#[derive(Default)]
pub(super) struct Chains {
    last_sums: Vec<u64>,
    chains: Vec<u64>,
}

impl Chains {
    /// The places that can have fingerprints. An event's kind already says how many there are.
    pub fn places(shape: &Shape, has_state: bool) -> impl Iterator<Item = Id> {
        let ids = shape.ids().filter(|&id| id == STATE || id >= FIXED_PLACES);
        ids.filter(move |&id| has_state || shape.is_event(id))
    }

    /// Says what a place held before the next tick.
    pub fn set(&mut self, id: Id, sum: u64) {
        let count = self.chains.len().max(id + 1);
        self.last_sums.resize(count, 0);
        self.chains.resize(count, 0);
        (self.last_sums[id], self.chains[id]) = (sum, 0);
    }

    /// A fingerprint, if a place of the state has changed or one of the events holds anything.
    pub fn step(&mut self, id: Id, sum: u64, is_event: bool, tick: Tick) -> Option<u8> {
        if id >= self.chains.len() {
            self.set(id, 0);
        }
        let last = std::mem::replace(&mut self.last_sums[id], if is_event { 0 } else { sum });
        (last != sum).then(|| {
            self.chains[id] = walk::mix(walk::mix(self.chains[id] ^ tick) ^ sum);
            self.chains[id] as u8
        })
    }

    /// Ends a place's chain, at the end of a chunk.
    pub fn seal(&mut self, id: Id) -> Seal {
        let [_, low, high, ..] = std::mem::take(&mut self.chains[id]).to_le_bytes();
        [low, high]
    }
}

/// Gathers the fingerprints of a chunk, and the hash of each state on the way.
pub(super) struct Writer {
    gathered: Arc<Mutex<Gathered>>,
    /// Walks a large state while the game plays its next tick.
    walker: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Gathered {
    shape: Shape,
    chains: Chains,
    /// Whether every tick has a state. If not, states give only their places.
    has_states: bool,
    changed: BTreeSet<Id>,
    /// The places that the first state or an example has shown.
    shown: BTreeSet<Id>,
    searches: usize,
    examples: Vec<Example>,
    /// The bits and the fingerprints of each place.
    columns: BTreeMap<Id, (Vec<u8>, Vec<u8>)>,
    ticks: usize,
    checks: Vec<[u8; 4]>,
    last_hash: Option<Hash>,
}

/// What a [`Writer`] has for one chunk.
pub(super) struct Written {
    /// The first bytes of each tick's hash, if every tick has a state.
    pub checks: Vec<[u8; 4]>,
    pub last_hash: Option<Hash>,
    pub layout: Vec<u8>,
    pub fingerprints: Vec<u8>,
}

impl Writer {
    pub fn new(tick: Tick, start: &[u8], has_states: bool) -> Self {
        let mut gathered = Gathered { has_states, ..Gathered::default() };
        gathered.shape.survey(STATE, start);
        gathered.changed.extend(gathered.shape.learn(tick, FIXED_PLACES));
        gathered.shape.ids().for_each(|id| gathered.chains.set(id, gathered.shape.total(id).sum));
        let shape = &gathered.shape;
        gathered.shown = shape.ids().filter(|&id| shape.total(id).values > 0).collect();
        Self { gathered: Arc::new(Mutex::new(gathered)), walker: None }
    }

    pub fn push(&mut self, tick: Tick, save: Option<Vec<u8>>, events: Vec<u8>) {
        /// Walking this much takes several times as long as starting a thread.
        const LARGE_BYTES: usize = 1 << 17;
        drop(self.gathered());
        let is_large = save.as_ref().is_some_and(|save| save.len() >= LARGE_BYTES);
        let (gathered, given) = (self.gathered.clone(), Arc::new((save, events)));
        let push = move || lock(&gathered).push(tick, given.0.as_deref(), &given.1);
        self.walker = is_large.then(|| thread::Builder::new().spawn(push.clone()).ok()).flatten();
        if self.walker.is_none() {
            push();
        }
    }

    /// Ends the chunk.
    pub fn take(&mut self) -> Written {
        let Gathered {
            shape, chains, changed, examples, columns, ticks, checks, last_hash, ..
        } = &mut *self.gathered();
        let places = std::mem::take(changed).into_iter().map(|id| (id, shape.place(id).clone()));
        let mut layout: Layout = (places.collect(), std::mem::take(examples), Vec::new());
        let mut fingerprints = Vec::new();
        for (id, (bits, own)) in std::mem::take(columns) {
            layout.2.push((id, bits.into()));
            fingerprints.extend(own.into_iter().chain(chains.seal(id)));
        }
        let layout = rmp_serde::to_vec(&layout).expect("numbers and text always pack");
        *ticks = 0;
        Written { checks: std::mem::take(checks), last_hash: *last_hash, layout, fingerprints }
    }

    fn gathered(&mut self) -> MutexGuard<'_, Gathered> {
        if let Some(Err(panic)) = self.walker.take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        lock(&self.gathered)
    }
}

impl Gathered {
    fn push(&mut self, tick: Tick, save: Option<&[u8]>, events: &[u8]) {
        let Self { shape, chains, has_states, changed, columns, ticks, checks, last_hash, .. } =
            self;
        let (index, known) = (std::mem::replace(ticks, *ticks + 1), shape.ids().end);
        if let Some(save) = save {
            let [a, b, c, d, ..] =
                *last_hash.insert(tree::hash_of_sum(save, shape.survey(STATE, save)));
            checks.extend(has_states.then_some([a, b, c, d]));
        }
        shape.survey(EVENTS, events);
        changed.extend(shape.learn(tick, known));
        for id in Chains::places(shape, *has_states) {
            if let Some(print) = chains.step(id, shape.total(id).sum, shape.is_event(id), tick) {
                let (bits, fingerprints) = columns.entry(id).or_default();
                bits.resize(index / 8 + 1, 0);
                bits[index / 8] |= 1 << (index % 8);
                fingerprints.push(print);
            }
        }
        save.into_iter().for_each(|save| self.take_examples(save));
    }

    fn take_examples(&mut self, save: &[u8]) {
        let Self { shape, shown, searches, examples, .. } = self;
        let mut state = None;
        for id in shape.ids().filter(|&id| !shape.is_event(id) && shape.total(id).values > 0) {
            if *searches == MAX_EXAMPLES || !shown.insert(id) {
                continue;
            }
            *searches += 1;
            let state = state.get_or_insert_with(|| Tree::of_save(save)).as_ref();
            if let Some((at, mut example)) = state.and_then(|it| Example::of(shape, id, it)) {
                shape.visit(at, &mut example.value, &mut |id, _| _ = shown.insert(id));
                // It must unpack from as deep as a layout holds it.
                let packed = MessagePack::pack(&[[&example]]);
                let fits = packed.len() <= MAX_EXAMPLE_BYTES
                    && !crate::tree::reaches_depth(&packed, codec::MAX_DEPTH);
                examples.extend(fits.then_some(example));
            }
        }
    }
}

/// Adds to `shape` the places that a chunk's layout brings, and gives its examples.
pub(super) fn restore_places(layout: &[u8], shape: &mut Shape) -> Option<Vec<Example>> {
    let (places, examples, _): Layout = MessagePack::unpack(layout).ok()?;
    places.into_iter().for_each(|(id, place)| shape.restore(id, place));
    Some(examples)
}

/// The fingerprints of one chunk, read a tick at a time.
#[derive(Default)]
pub(super) struct Reader(BTreeMap<Id, (ByteBuf, std::vec::IntoIter<u8>, Seal)>);

impl Reader {
    pub fn parse(layout: &[u8], mut fingerprints: &[u8]) -> Option<Self> {
        let (.., columns): Layout = MessagePack::unpack(layout).ok()?;
        let columns = columns.into_iter().map(|(id, bits)| {
            let count = bits.iter().map(|byte| byte.count_ones() as usize).sum::<usize>();
            let own = fingerprints.split_off(..count + size_of::<Seal>())?;
            let (own, seal) = own.split_last_chunk()?;
            Some((id, (bits, Vec::from(own).into_iter(), *seal)))
        });
        columns.collect::<Option<_>>().filter(|_| fingerprints.is_empty()).map(Self)
    }

    /// A place's fingerprint at the chunk's tick number `index`. Each tick is asked for in turn.
    pub fn next(&mut self, id: Id, index: usize) -> Option<u8> {
        let (bits, fingerprints, _) = self.0.get_mut(&id)?;
        (bits.get(index / 8)? >> (index % 8) & 1 == 1).then(|| fingerprints.next())?
    }

    pub fn seal(&self, id: Id) -> Seal {
        self.0.get(&id).map_or_else(Seal::default, |&(.., seal)| seal)
    }
}
