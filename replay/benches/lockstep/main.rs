//! Lockstep on the real protocol and transport, encryption included, on virtual time: how soon
//! peers play on a bad network, what they cost a host, and prediction beside GGRS. Bytes are of both
//! directions, with IPv4 and UDP headers.

mod arena;
mod crowd;
#[expect(dead_code, reason = "some of it serves only the tests")]
#[path = "../../tests/lockstep/internet.rs"]
mod internet;
mod rollback;

fn main() {
    crowd::delays();
    crowd::host_cost();
    rollback::compare();
}
