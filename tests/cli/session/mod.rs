//! `live`, `host` and `join`. Every test waits for output or for files, never for a length of
//! time, and all traffic is on loopback ports that the test's own processes opened.

mod live;
mod peers;
mod process;
#[expect(dead_code, unused_imports, reason = "some of it serves only the command line")]
#[path = "../../../cli/session/transport/mod.rs"]
mod transport;
mod weather;
mod wire;
