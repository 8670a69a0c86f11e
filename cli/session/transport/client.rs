//! A peer's end of the transport. It holds the key, so it makes its own connect token.

use std::time::Duration;

use daystep_replay::Simulation;
use daystep_replay::lockstep::{Peer, SILENCE_MS};
use renetcode::{
    ClientAuthentication, ConnectToken, DisconnectReason, NetcodeClient, NetcodeError,
};

use super::channel::Channel;
use super::{PROTOCOL_ID, TOKEN_ADDRESS, WRONG_KEY, is_well_formed, private_key};

/// Time that this process itself spent stopped or busy is not the host's silence.
const LONGEST_STEP_MS: u64 = 1000;

/// Why no connection was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    WrongKey,
    Full,
    NoAnswer,
}

pub struct Client<S: Simulation> {
    pub peer: Peer<S>,
    netcode: NetcodeClient,
    channel: Channel,
    /// What the host answers if it cannot read this client's token.
    wrong_key: Vec<u8>,
    key_refused: bool,
    now_ms: u64,
}

impl<S: Simulation> Client<S> {
    pub fn new(now_ms: u64, key: &str) -> Result<Self, NetcodeError> {
        let connect_token = ConnectToken::generate(
            Duration::ZERO,
            PROTOCOL_ID,
            u32::MAX.into(),
            u64::from_le_bytes(renetcode::generate_random_bytes()),
            (SILENCE_MS / 1000) as i32,
            vec![TOKEN_ADDRESS],
            None,
            &private_key(key),
        )?;
        let wrong_key = [WRONG_KEY, &connect_token.xnonce].concat();
        let authentication = ClientAuthentication::Secure { connect_token };
        Ok(Self {
            peer: Peer::new(),
            netcode: NetcodeClient::new(Duration::ZERO, authentication)?,
            channel: Channel::new(now_ms),
            wrong_key,
            key_refused: false,
            now_ms,
        })
    }

    pub fn failure(&self) -> Option<Failure> {
        use DisconnectReason::*;
        match self.netcode.disconnect_reason() {
            _ if self.key_refused => Some(Failure::WrongKey),
            Some(ConnectionDenied) => Some(Failure::Full),
            Some(ConnectionRequestTimedOut | ConnectionResponseTimedOut) => Some(Failure::NoAnswer),
            _ => None,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.netcode.is_connected()
    }

    pub fn receive(&mut self, datagram: &mut [u8]) {
        if self.netcode.is_connecting() && datagram == self.wrong_key {
            self.key_refused = true;
        } else if is_well_formed(datagram)
            && let Some(payload) = self.netcode.process_packet(datagram)
        {
            self.peer.receive(&self.channel.receive(payload));
        }
    }

    pub fn transmit(&mut self, now_ms: u64) -> Vec<Vec<u8>> {
        let passed_ms = (now_ms - std::mem::replace(&mut self.now_ms, now_ms)).min(LONGEST_STEP_MS);
        let Self { peer, netcode, channel, .. } = self;
        let mut datagrams = Vec::new();
        if netcode.is_connected() {
            for payload in channel.transmit(now_ms, |room| peer.transmit(now_ms, room)) {
                let sealed = netcode.generate_payload_packet(&payload);
                datagrams.extend(sealed.ok().map(|(_, datagram)| datagram.to_vec()));
            }
        }
        let keep_alive = netcode.update(Duration::from_millis(passed_ms));
        datagrams.extend(keep_alive.map(|(datagram, _)| datagram.to_vec()));
        if netcode.is_disconnected() || channel.is_broken() {
            datagrams.extend(self.close());
        }
        datagrams
    }

    /// Ends the connection, and gives the datagram that says so if it was open.
    pub fn close(&mut self) -> Option<Vec<u8>> {
        self.peer.disconnect();
        let goodbye = self.netcode.is_connected().then(|| self.netcode.disconnect().ok());
        goodbye.flatten().map(|(_, datagram)| datagram.to_vec())
    }
}
