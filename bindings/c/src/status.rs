//! How a call ends. Every exported function that can fail runs inside [`guard`], so no panic
//! reaches the caller.

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use daystep_replay::script::ScriptError;
use daystep_replay::{blame, file, playback};

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DaystepStatus {
    /// It did what was asked.
    Ok = 0,
    /// A pointer was NULL.
    Null = 1,
    /// Some text or number was refused, such as an unknown command or a tick past the end.
    Invalid = 2,
    /// The call does not suit this world, as when a replay is given a command.
    Unsuited = 3,
    /// A save or a recording cannot be read or written, or is damaged.
    File = 4,
    /// This build does not play a recording as it was recorded.
    Diverged = 5,
    /// daystep has a bug. If the call was changing a world, that world can now only be freed.
    Panic = 6,
}

#[derive(Debug)]
pub struct Failure {
    status: DaystepStatus,
    message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(status: DaystepStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn null(argument: &str) -> Self {
        Self::new(DaystepStatus::Null, format_args!("`{argument}` is NULL"))
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(DaystepStatus::Invalid, message)
    }

    pub fn unsuited(message: &str) -> Self {
        Self::new(DaystepStatus::Unsuited, message)
    }

    /// Puts the name of what is at fault before the message.
    pub fn about(self, name: &str) -> Self {
        Self::new(self.status, format_args!("{name}: {}", self.message))
    }
}

impl From<file::Error> for Failure {
    fn from(error: file::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self::new(DaystepStatus::File, Vec::from_iter(causes.map(ToString::to_string)).join(": "))
    }
}

impl From<playback::Error> for Failure {
    fn from(error: playback::Error) -> Self {
        match error {
            playback::Error::File(error) => error.into(),
            playback::Error::Diverged(_) => Self::new(DaystepStatus::Diverged, error),
            _ => Self::invalid(error),
        }
    }
}

impl From<blame::Error> for Failure {
    fn from(error: blame::Error) -> Self {
        match error {
            blame::Error::Playback(error) => error.into(),
            _ => Self::invalid(error),
        }
    }
}

impl From<ScriptError> for Failure {
    fn from(error: ScriptError) -> Self {
        Self::invalid(error)
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why the last call that failed on this thread did so. It is never NULL. The text is daystep's,
/// and lasts until another call fails on this thread.
#[no_mangle]
pub extern "C" fn daystep_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(&0)
}

pub fn guard(call: impl FnOnce() -> Outcome) -> DaystepStatus {
    // A world that a panic leaves half changed refuses all later calls, so nothing broken is seen.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = daystep_replay::sync::panic_text(&*panic);
        Err(Failure::new(DaystepStatus::Panic, format_args!("a bug in daystep: {text}")))
    });
    outcome.map_or_else(report, |()| DaystepStatus::Ok)
}

fn report(failure: Failure) -> DaystepStatus {
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // A C++ destructor may call in while its thread is ending, and then only the status is given.
    let _ = MESSAGE.try_with(|kept| kept.replace(message));
    failure.status
}
