//! A host's end of the transport. Nothing reaches the protocol from one who lacks the key.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::Duration;

use daystep_replay::Simulation;
use daystep_replay::lockstep::{Host, MAX_PEERS, PeerId};
use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::channel::Channel;
use super::{PROTOCOL_ID, TOKEN_ADDRESS, WRONG_KEY, is_well_formed, private_key, request_nonce};

pub type Datagram = (SocketAddr, Vec<u8>);

pub struct Server<S: Simulation> {
    pub host: Host<S>,
    /// The last address that came with a wrong key, for the caller to take.
    pub stranger: Option<SocketAddr>,
    netcode: NetcodeServer,
    connections: BTreeMap<u64, Connection>,
    /// Tokens do not expire, since clocks differ. Each works once, so none can be replayed.
    used_tokens: BTreeSet<u64>,
    unsent: Vec<Datagram>,
}

struct Connection {
    peer: PeerId,
    address: SocketAddr,
    channel: Channel,
}

impl<S: Simulation> Server<S> {
    pub fn new(host: Host<S>, key: &str) -> Self {
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            // Some to spare, so that the protocol can tell a peer that the session is full.
            max_clients: 2 * MAX_PEERS,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![TOKEN_ADDRESS],
            authentication: ServerAuthentication::Secure { private_key: private_key(key) },
        });
        let (connections, used_tokens, unsent) = Default::default();
        Self { host, stranger: None, netcode, connections, used_tokens, unsent }
    }

    pub fn address(&self, peer: PeerId) -> Option<SocketAddr> {
        self.connections.values().find(|it| it.peer == peer).map(|it| it.address)
    }

    pub fn receive(&mut self, now_ms: u64, from: SocketAddr, datagram: &mut [u8]) {
        if !is_well_formed(datagram) {
            return;
        }
        self.advance(now_ms);
        let wrong_key = request_nonce(datagram)
            .filter(|_| self.connections.values().all(|it| it.address != from))
            .map(|nonce| [WRONG_KEY, nonce].concat());
        match (self.netcode.process_packet(from, datagram), wrong_key) {
            (ServerResult::None, Some(answer)) => {
                self.stranger = Some(from);
                self.unsent.push((from, answer));
            }
            (ServerResult::ClientConnected { client_id, payload, .. }, _) => {
                if !self.used_tokens.insert(client_id) {
                    self.netcode.disconnect(client_id);
                    return;
                }
                self.unsent.push((from, payload.to_vec()));
                let (peer, channel) = (self.host.connect(now_ms), Channel::new(now_ms));
                self.connections.insert(client_id, Connection { peer, address: from, channel });
            }
            (ServerResult::Payload { client_id, payload }, _) => {
                if let Some(Connection { peer, channel, .. }) = self.connections.get_mut(&client_id)
                {
                    self.host.receive(now_ms, *peer, &channel.receive(payload));
                }
            }
            (result, _) => self.unsent.extend(outgoing(result)),
        }
    }

    pub fn transmit(&mut self, now_ms: u64) -> Vec<Datagram> {
        self.advance(now_ms);
        let Self { host, netcode, connections, unsent, .. } = self;
        connections.retain(|&id, Connection { peer, channel, .. }| {
            for payload in channel.transmit(now_ms, |room| host.transmit(*peer, room)) {
                let sealed = netcode.generate_payload_packet(id, &payload);
                unsent.extend(sealed.ok().map(|(to, datagram)| (to, datagram.to_vec())));
            }
            unsent.extend(outgoing(netcode.update_client(id)));
            let open =
                netcode.is_client_connected(id) && host.is_connected(*peer) && !channel.is_broken();
            if !open {
                host.disconnect(*peer);
                unsent.extend(outgoing(netcode.disconnect(id)));
            }
            open
        });
        std::mem::take(unsent)
    }

    /// Ends every connection at once.
    pub fn close(&mut self) -> Vec<Datagram> {
        let ids = std::mem::take(&mut self.connections).into_keys();
        ids.filter_map(|id| outgoing(self.netcode.disconnect(id))).collect()
    }

    fn advance(&mut self, now_ms: u64) {
        let passed = Duration::from_millis(now_ms).saturating_sub(self.netcode.current_time());
        self.netcode.update(passed);
    }
}

fn outgoing(result: ServerResult) -> Option<Datagram> {
    match result {
        ServerResult::PacketToSend { addr, payload }
        | ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } => {
            Some((addr, payload.to_vec()))
        }
        _ => None,
    }
}
