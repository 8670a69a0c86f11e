//! Addresses as users type them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};

/// Reads `HOST:PORT`, or a port alone for loopback. Of a name's addresses it prefers IPv4, so that
/// `localhost` finds a host that listens where it does by default.
pub fn resolve(text: &str) -> Result<SocketAddr> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    }
    let problem = || format!("`{text}` is not an address such as 127.0.0.1:7460");
    text.to_socket_addrs()
        .with_context(problem)?
        .min_by_key(|it| it.is_ipv6())
        .with_context(problem)
}
