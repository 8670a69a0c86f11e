//! Packs a session into one page. Its size is bounded: where the frames would not fit, only every
//! nth tick is kept, along with the ticks that the timeline marks.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use daystep_replay::Tick;
use serde_json::{Value, json};

use super::clip::Clip;
use super::log::Entry;
use super::run::Run;
use super::session::Session;
use super::{lock, page};
use crate::terminal::Progress;

/// With the events and the page, a file usually stays under the 10 MB that trackers and mail accept.
const MAX_FRAME_BYTES: usize = 7_500_000;
const MAX_FRAMES: Tick = 20_000;

/// How many answers about players or units a file may hold, over all its frames.
const MAX_ANSWERS: usize = 400_000;

/// The page unpacks a whole clip to show one frame of it.
const MAX_CLIP_FRAMES: usize = 200;
const MAX_CLIP_BYTES: usize = 4 << 20;

pub struct Export {
    pub html: String,
    /// 1 if every tick was kept.
    pub stride: Tick,
    pub frames: usize,
}

pub fn export(session: &Session) -> Result<Export> {
    let span = session.last - session.first;
    let progress = Progress::new("ticks", span.saturating_mul(2 * session.runs.len() as u64 - 1));
    for run in &session.runs {
        run.take_survey(|| progress.advance(1))?;
    }
    session.compare(|| progress.advance(1));
    drop(progress);

    let mut stride = span.div_ceil(MAX_FRAMES).max(1);
    let (ticks, clips) = loop {
        let ticks = kept_ticks(session, stride);
        // With nothing left to thin, the file is as small as it can be.
        let budget = if stride >= span { usize::MAX } else { MAX_FRAME_BYTES };
        match film(session, &ticks, budget)? {
            Filmed::Whole(clips) => break (ticks, clips),
            Filmed::TooLarge { by } => {
                stride = ((stride as f64 * by * 1.1) as Tick).max(stride + 1)
            }
        }
    };
    let logs = session.runs.iter().map(packed_log);
    let index = json!({
        "outline": session.outline(),
        "progress": session.progress(),
        "stride": stride,
        "ticks": ticks,
    });
    let data = json!({
        "index": pack(index.to_string().as_bytes()),
        "logs": Value::from_iter(logs),
        "clips": clips,
    });
    Ok(Export { html: page::offline(&data).html, stride, frames: ticks.len() })
}

/// Every nth tick; each run's ends; and the ticks that matter most, up to as many again.
fn kept_ticks(session: &Session, stride: Tick) -> Vec<Tick> {
    let span = session.first..=session.last;
    let mut ticks: BTreeSet<_> = span.clone().step_by(stride as usize).collect();
    ticks.extend(session.runs.iter().flat_map(|run| [run.first, run.last]));

    let surveys: Vec<_> = session.runs.iter().map(|run| lock(&run.survey)).collect();
    let findings = (session.parting.get().into_iter().flatten())
        .chain(surveys.iter().flat_map(|survey| &survey.divergence))
        .chain(surveys.iter().flat_map(|survey| &survey.failures))
        .flat_map(|finding| [finding.tick, finding.tick.saturating_sub(1)]);
    let marks = surveys.iter().flat_map(|survey| &survey.buckets).filter_map(|b| Some(b.mark?.0));
    let room = ticks.len();
    ticks.extend(findings.chain(marks).filter(|tick| span.contains(tick)).take(room));
    ticks.into_iter().collect()
}

enum Filmed {
    /// For each run, its clips: the first tick of each, and its packed frames.
    Whole(Vec<Vec<(Tick, String)>>),
    /// At the rate so far, the frames would take this many times the budget.
    TooLarge { by: f64 },
}

fn film(session: &Session, ticks: &[Tick], budget: usize) -> Result<Filmed> {
    let total = ticks.len() * session.runs.len();
    let progress = Progress::new("frames", total as u64);
    let (mut runs, mut bytes, mut filmed) = (Vec::new(), 0, 0);
    for run in &session.runs {
        let (mut playback, mut clips) = (run.playback()?, Vec::new());
        let mut own =
            ticks.iter().copied().filter(|tick| (run.first..=run.last).contains(tick)).peekable();
        while let Some(&first) = own.peek() {
            let mut clip = Clip::default();
            for tick in own.by_ref().take(MAX_CLIP_FRAMES) {
                playback.seek(tick).with_context(|| run.name.clone())?;
                clip.push(playback.world(), MAX_ANSWERS / total);
                filmed += 1;
                progress.advance(1);
                if clip.bytes() > MAX_CLIP_BYTES {
                    break;
                }
            }
            let packed = pack(&clip.finish());
            bytes += packed.len();
            clips.push((first, packed));
            // Giving up once well ahead of the budget's pace wastes less than filling it first.
            let (spent, done) = (bytes as f64 / budget as f64, filmed as f64 / total as f64);
            if spent > (done + 0.1).min(1.0) {
                return Ok(Filmed::TooLarge { by: spent / done });
            }
        }
        runs.push(clips);
    }
    Ok(Filmed::Whole(runs))
}

fn packed_log(run: &Run) -> String {
    let survey = lock(&run.survey);
    let mut entries: Vec<&Entry> = survey.kinds.0.values().flat_map(|kind| &kind.entries).collect();
    entries.sort_by_key(|entry| entry.at);
    pack(&serde_json::to_vec(&entries).expect("entries are plain data"))
}

/// Base64 has no `<`, so no text of a user's can end the element that holds it.
fn pack(json: &[u8]) -> String {
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 6))
}
