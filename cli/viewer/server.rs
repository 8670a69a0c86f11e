//! Serves the page and its data on loopback. A request names a run by its number, and never a file.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use daystep_replay::Tick;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tiny_http::{Method, Request};

use super::clip::Clip;
use super::run::Run;
use super::search::Search;
use super::session::Session;
use super::{lock, page, why};
use crate::terminal;

const MAX_CLIP_FRAMES: usize = 64;

pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

impl Server {
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on 127.0.0.1:{port}; try another --port"))?;
        let port = listener.local_addr()?.port();
        let http =
            tiny_http::Server::from_listener(listener, None).map_err(|cause| anyhow!(cause))?;
        Ok(Self { http, port })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Serves until the program is stopped, or gives the reason why it cannot go on.
    pub fn serve(self, session: Session) -> anyhow::Error {
        let session = Arc::new(session);
        let in_background = |work: Box<dyn FnOnce(&Session) + Send>| {
            let session = Arc::clone(&session);
            thread::spawn(move || work(&session));
        };
        in_background(Box::new(|session| session.compare(|| ())));
        for run in 0..session.runs.len() {
            in_background(Box::new(move |session| {
                if let Err(error) = session.runs[run].take_survey(|| ()) {
                    terminal::error(format_args!("{error:#}"));
                }
            }));
        }
        loop {
            match self.http.recv() {
                Ok(request) => in_background(Box::new(|session| respond(session, request))),
                Err(error) => return anyhow!(error).context("cannot accept connections"),
            }
        }
    }
}

struct Reply {
    status: &'static str,
    media: &'static str,
    policy: String,
    body: Vec<u8>,
}

impl Reply {
    fn new(status: &'static str, media: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, media, policy: "default-src 'none'".into(), body: body.into() }
    }

    fn refusal(status: &'static str, cause: impl std::fmt::Display) -> Self {
        Self::new(status, "text/plain", format!("{cause:#}\n"))
    }
}

/// Each connection is closed after one reply, which tiny_http's own replies cannot ask for. Its
/// pool can leave a new connection waiting until an older one ends, and a browser ends none.
fn respond(session: &Session, request: Request) {
    let Reply { status, media, policy, body } = reply(session, &request);
    let head = format!(
        "HTTP/1.1 {status}\r\n\
         Content-Type: {media}; charset=utf-8\r\n\
         Content-Length: {}\r\n\
         Content-Security-Policy: {policy}; frame-ancestors 'none'\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\n\
         X-Content-Type-Options: nosniff\r\n\
         Cache-Control: no-store\r\n\
         Allow: GET\r\n\
         Connection: close\r\n\r\n",
        body.len()
    );
    let mut out = request.into_writer();
    // A page that has moved on no longer wants the reply.
    let _ = out.write_all(&[head.into_bytes(), body].concat()).and_then(|()| out.flush());
}

fn reply(session: &Session, request: &Request) -> Reply {
    if !is_for_loopback(request) {
        return Reply::refusal("403 Forbidden", "this server answers to 127.0.0.1 and localhost");
    }
    if *request.method() != Method::Get {
        return Reply::refusal("405 Method Not Allowed", "this server answers only GET");
    }
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let json = match path {
        "/" => {
            return document().unwrap_or_else(|e| Reply::refusal("500 Internal Server Error", e));
        }
        "/outline" => Ok(session.outline().to_string().into_bytes()),
        "/progress" => Ok(session.progress().to_string().into_bytes()),
        "/clip" => ask(session, query, clip),
        "/why" => ask(session, query, explain),
        "/events" => {
            ask(session, query, |run, search: Search| Ok(serde_json::to_vec(&search.run(run)?)?))
        }
        _ => return Reply::refusal("404 Not Found", "there is no such page"),
    };
    match json {
        Ok(json) => Reply::new("200 OK", "application/json", json),
        Err(error) => Reply::refusal("400 Bad Request", error),
    }
}

/// Another site's name may be made to resolve to loopback, but its requests then carry that name.
/// Any port will do, so that the page can be reached through a tunnel.
fn is_for_loopback(request: &Request) -> bool {
    let mut hosts = request.headers().iter().filter(|header| header.field.equiv("Host"));
    let (Some(host), None) = (hosts.next(), hosts.next()) else { return false };
    let host = host.value.as_str();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    port.parse::<u16>().is_ok() && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
}

fn document() -> Result<Reply> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|cause| anyhow!("no random numbers: {cause}"))?;
    let page::Document { html, policy } = page::served(&seed);
    Ok(Reply { policy, ..Reply::new("200 OK", "text/html", html) })
}

/// A query is percent-encoded JSON: `[run, what is asked of it]`.
fn ask<T: DeserializeOwned>(
    session: &Session,
    query: &str,
    answer: impl Fn(&Run, T) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let query = Vec::from_iter(percent_encoding::percent_decode_str(query));
    let (run, asked): (usize, T) = serde_json::from_slice(&query).context("the query is wrong")?;
    let run = session.runs.get(run).context("there is no such run")?;
    answer(run, asked).with_context(|| run.name.clone())
}

fn clip(run: &Run, ticks: Vec<Tick>) -> Result<Vec<u8>> {
    ensure!(ticks.len() <= MAX_CLIP_FRAMES, "a clip has at most {MAX_CLIP_FRAMES} ticks");
    let (mut clip, mut cursor) = (Clip::default(), lock(&run.cursor));
    for tick in ticks {
        clip.push(cursor.world(within(run, tick)?)?, 0);
    }
    Ok(clip.finish())
}

#[derive(Deserialize)]
struct Why {
    tick: Tick,
    question: String,
}

fn explain(run: &Run, Why { tick, question }: Why) -> Result<Vec<u8>> {
    let answer = why::answer(lock(&run.cursor).world(within(run, tick)?)?, &question);
    Ok(answer.context("there is no such question")?.to_string().into_bytes())
}

fn within(run: &Run, tick: Tick) -> Result<Tick> {
    ensure!((run.first..=run.last).contains(&tick), "tick {tick} is not among those shown");
    Ok(tick)
}
