//! A UDP socket with a clock. A thread reads it and wakes the session, which therefore never
//! blocks on the network.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::transport::DATAGRAM_BYTES;

/// Datagrams that may wait for the session. More are dropped, as a network drops them.
const QUEUE: usize = 4096;

/// How long the protocol's timers may go without a look.
pub const TIMER: Duration = Duration::from_millis(10);

pub enum Arrival {
    Datagram(SocketAddr, Vec<u8>),
    /// The other machine says that nothing listens on that port.
    PortClosed,
}

pub struct Socket {
    udp: UdpSocket,
    arrivals: Receiver<Arrival>,
    opened: Instant,
}

impl Socket {
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        Self::new(UdpSocket::bind(address)?)
    }

    /// A socket that talks to `host` alone.
    pub fn connect(host: SocketAddr) -> io::Result<Self> {
        // On loopback if that will do, which no firewall asks about.
        let udp = UdpSocket::bind(match (host.is_ipv4(), host.ip().is_loopback()) {
            (true, true) => "127.0.0.1:0",
            (true, false) => "0.0.0.0:0",
            (false, true) => "[::1]:0",
            (false, false) => "[::]:0",
        })?;
        udp.connect(host)?;
        Self::new(udp)
    }

    fn new(udp: UdpSocket) -> io::Result<Self> {
        let (sender, arrivals) = mpsc::sync_channel(QUEUE);
        let (reader, session) = (udp.try_clone()?, thread::current());
        thread::spawn(move || {
            while sender.send(read(&reader)).is_ok() {
                session.unpark();
            }
        });
        Ok(Self { udp, arrivals, opened: Instant::now() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    pub fn now_ms(&self) -> u64 {
        self.opened.elapsed().as_millis() as u64
    }

    /// What has arrived. It ends even under a flood.
    pub fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        self.arrivals.try_iter().take(QUEUE)
    }

    /// A datagram that cannot be sent is one more lost, which the transport makes good.
    pub fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        let _ = self.udp.send_to(datagram, address);
    }

    /// As [`Self::send_to`], for a socket that was connected.
    pub fn send(&self, datagram: &[u8]) {
        let _ = self.udp.send(datagram);
    }
}

fn read(udp: &UdpSocket) -> Arrival {
    let mut buffer = [0; DATAGRAM_BYTES];
    loop {
        match udp.recv_from(&mut buffer).map_err(|error| error.kind()) {
            Ok((length, from)) => return Arrival::Datagram(from, buffer[..length].to_vec()),
            Err(ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset) => {
                return Arrival::PortClosed;
            }
            // A route may come back; if it does not, the silence ends the connection.
            Err(_) => thread::sleep(TIMER),
        }
    }
}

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
