//! Compares a run with the `.daysnap` file beside its script.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use daystep_replay::text;
use similar::TextDiff;

use crate::game::Game;
use crate::input::{self, Input};
use crate::invocation::Invocation;

/// A diff is cut off after this many lines.
const DIFF_LINES: usize = 40;
/// After this long, the search for the shortest diff settles for a longer one.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

pub fn snapshot_path(script: &Path) -> PathBuf {
    script.with_extension("daysnap")
}

pub fn is_snapshot(path: &Path) -> bool {
    input::has_extension(path, &["daysnap"])
}

/// The scripts, other than `path` itself, whose snapshot is that of `path`.
fn users<G: Game>(path: &Path, call: &Invocation) -> impl Iterator<Item = PathBuf> {
    let scripts = ["day", "jsonl"].map(|extension| path.with_extension(extension));
    scripts.into_iter().filter(move |script| {
        same_file::is_same_file(script, path).is_ok_and(|same| !same)
            && has_snapshot::<G>(script, call)
    })
}

/// Refuses a script whose snapshot is also another script's, as with `a.day` and `a.jsonl`.
pub fn refuse_a_twin<G: Game>(script: &Path, call: &Invocation) -> Result<()> {
    let Some(twin) = users::<G>(script, call).next() else { return Ok(()) };
    let (kept, script, twin) = (snapshot_path(script), script.display(), twin.display());
    bail!("{script} and {twin} would share {}; rename one of them", kept.display())
}

/// Warns of a snapshot that nothing is compared with. `path` is that, or a script with no
/// `snapshot` line.
pub fn warn_if_unused<G: Game>(path: &Path, call: &Invocation) {
    let kept = if is_snapshot(path) { path.into() } else { snapshot_path(path) };
    if kept.is_file() && users::<G>(path, call).next().is_none() {
        call.warn(format_args!(
            "no script uses {}; give its script a `snapshot` line, or delete it",
            kept.display()
        ));
    }
}

fn has_snapshot<G: Game>(script: &Path, call: &Invocation) -> bool {
    let (opened, _) = call.keeping_warnings(|call| input::open::<G>(script, call));
    matches!(opened, Ok(Input::Script(script)) if script.has_snapshot())
}

/// How the file at `path` differs from `actual`, if it does.
pub fn compare(path: &Path, actual: &str) -> Result<Option<String>> {
    let name = path.display();
    let kept = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(Some(format!("{name} is missing")));
        }
        read => text::decode(&read.with_context(|| format!("cannot read {name}"))?),
    };
    // An editor may have changed the white space at the ends of lines.
    let kept: String = kept.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    Ok((kept != actual)
        .then(|| format!("the run (+) differs from {name} (-)\n{}", diff(&kept, actual))))
}

fn diff(kept: &str, actual: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(kept, actual);
    let diff = diff.unified_diff().context_radius(1).to_string();
    let mut lines = diff.lines();
    let shown = lines.by_ref().take(DIFF_LINES).collect::<Vec<_>>().join("\n");
    match lines.count() {
        0 => shown,
        more => format!("{shown}\nand {more} more lines"),
    }
}
