//! A reliable stream of bytes in both directions, in as few payloads as will do.
//!
//! Headers are most of what an idle peer costs. So renet is asked for packets only when there is
//! something to say, and an acknowledgement shares a payload with the data beside it.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use renetcode::NETCODE_MAX_PAYLOAD_BYTES;

const STREAM: u8 = 0;
/// Pieces this small are never sliced, so a snapshot of any size needs no more than the window.
const PIECE_BYTES: usize = 1100;
/// What may be unacknowledged: about 0.8 MB/s across an ocean.
const WINDOW_BYTES: usize = 256 * 1024;
/// What is sent at once, which a receiver's socket buffer holds.
const BURST_BYTES: usize = 48 * 1024;
/// renet's limit on either side. A receiver holds all that follows a lost piece, even past the
/// window, and renet ends the connection at the limit.
const MEMORY_BYTES: usize = 16 << 20;
/// Just over a long round trip.
const RESEND: Duration = Duration::from_millis(350);
/// Just under netcode's keep-alive, which then need not be sent.
const QUIET_MS: u64 = 240;
/// During a download, lost pieces are resent sooner than that.
const BUSY_MS: u64 = 20;
/// Enough received that the sender's window should not wait for the timer.
const ACKNOWLEDGE_BYTES: usize = 16 * 1024;
/// The first bytes of the only packets that this channel makes: whole messages, and
/// acknowledgements.
const PACKET_KINDS: [u8; 2] = [0, 4];

pub struct Channel {
    renet: RenetClient,
    now_ms: u64,
    sent_ms: u64,
    unacknowledged_bytes: usize,
}

impl Channel {
    pub fn new(now_ms: u64) -> Self {
        let channels = vec![ChannelConfig {
            channel_id: STREAM,
            max_memory_usage_bytes: MEMORY_BYTES,
            send_type: SendType::ReliableOrdered { resend_time: RESEND },
        }];
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: 2 * BURST_BYTES as u64,
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        renet.set_connected();
        Self { renet, now_ms, sent_ms: now_ms, unacknowledged_bytes: 0 }
    }

    pub fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    /// Takes in a payload, and gives the bytes of the stream that it completes.
    pub fn receive(&mut self, mut payload: &[u8]) -> Vec<u8> {
        self.unacknowledged_bytes += payload.len();
        while let Some((length, rest)) = payload.split_first_chunk() {
            match rest.split_at_checked(u16::from_le_bytes(*length).into()) {
                Some((packet @ [kind, ..], rest)) if PACKET_KINDS.contains(kind) => {
                    self.renet.process_packet(packet);
                    payload = rest;
                }
                _ => {
                    self.renet.disconnect();
                    break;
                }
            }
        }
        std::iter::from_fn(|| self.renet.receive_message(STREAM)).collect::<Vec<_>>().concat()
    }

    /// Asks `source` for at most as many bytes as there is room for, and gives what to send.
    pub fn transmit(&mut self, now_ms: u64, source: impl FnOnce(usize) -> Vec<u8>) -> Vec<Vec<u8>> {
        self.renet.update(Duration::from_millis(now_ms - self.now_ms));
        self.now_ms = now_ms;
        let in_flight = MEMORY_BYTES - self.renet.channel_available_memory(STREAM);
        let bytes = source(WINDOW_BYTES.saturating_sub(in_flight).min(BURST_BYTES));
        for piece in bytes.chunks(PIECE_BYTES) {
            self.renet.send_message(STREAM, piece.to_vec());
        }
        let urgent = !bytes.is_empty() || self.unacknowledged_bytes >= ACKNOWLEDGE_BYTES;
        let quiet_ms = if in_flight > BURST_BYTES { BUSY_MS } else { QUIET_MS };
        if !urgent && now_ms - self.sent_ms < quiet_ms {
            return Vec::new();
        }
        (self.sent_ms, self.unacknowledged_bytes) = (now_ms, 0);
        bundle(self.renet.get_packets_to_send())
    }
}

/// Joins packets into payloads, each packet after its length.
fn bundle(packets: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut payloads: Vec<Vec<u8>> = Vec::new();
    for packet in packets {
        let framed = [&(packet.len() as u16).to_le_bytes()[..], &packet].concat();
        match payloads.last_mut() {
            Some(last) if last.len() + framed.len() <= NETCODE_MAX_PAYLOAD_BYTES => {
                last.extend(framed);
            }
            _ => payloads.push(framed),
        }
    }
    payloads
}
