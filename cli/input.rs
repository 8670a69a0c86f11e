//! Opening a FILE by its content, and keeping outputs off inputs.

use std::path::Path;

use anyhow::{Result, bail};
use same_file::Handle;

/// Refuses an output that is one of the inputs under any name, or is another of the outputs.
///
/// Only ordinary files can be lost this way, so `/dev/null` may be named twice.
pub fn protect(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().collect();
    let outputs: Vec<_> = outputs.into_iter().collect();
    for (index, output) in outputs.iter().map(AsRef::as_ref).enumerate() {
        let name = output.display();
        if is_stdin(output) {
            bail!("`-` is standard input; name a file to write, or /dev/stdout");
        }
        if inputs.iter().any(|input| is_same_file(input.as_ref(), output)) {
            bail!("{name} is also an input, and writing would replace it; choose another name");
        }
        if outputs[..index].iter().any(|other| is_same_file(other.as_ref(), output)) {
            bail!("{name} is named for two outputs; give each its own name");
        }
    }
    Ok(())
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn is_same_file(other: &Path, output: &Path) -> bool {
    // Opening a pipe to compare it would wait for its other end.
    match (output.is_file(), is_stdin(other)) {
        (true, true) => {
            Handle::stdin().is_ok_and(|stdin| Handle::from_path(output).ok() == Some(stdin))
        }
        (true, false) => other.is_file() && same_file::is_same_file(other, output).unwrap_or(false),
        (false, _) => !output.exists() && place(output).is_some_and(|at| place(other) == Some(at)),
    }
}

/// Where a file that does not exist yet would be made.
fn place(path: &Path) -> Option<std::path::PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
