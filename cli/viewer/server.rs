//! Serves the page and its data on loopback, to that page alone. It reads and writes no file.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, anyhow};
use oxhttp::model::header::{self, HeaderValue};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::page;

const MAX_BODY_BYTES: u64 = 1 << 20;

/// Gives the JSON that answers a path and a body, or `None` if there is no such path.
pub type Handler = Box<dyn Fn(&str, &[u8]) -> Option<Result<Vec<u8>>> + Send + Sync>;

/// Starts to serve from other threads, and gives the address.
pub fn start(port: u16, handler: Handler) -> Result<String> {
    let busy = || format!("cannot listen on 127.0.0.1:{port}; try another --port");
    // The library does not say which port it was given, so a free one is found first.
    let address =
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(busy)?.local_addr()?;
    let server = oxhttp::Server::new(move |request| respond(request, &handler));
    server.bind(address).spawn().with_context(busy)?;
    Ok(format!("http://{address}/"))
}

struct Reply {
    status: StatusCode,
    media: &'static str,
    policy: String,
    body: Vec<u8>,
}

impl Reply {
    fn new(media: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: StatusCode::OK,
            media,
            policy: "default-src 'none'".into(),
            body: body.into(),
        }
    }

    fn refusal(status: StatusCode, cause: impl std::fmt::Display) -> Self {
        Self { status, ..Self::new("text/plain", format!("{cause:#}\n")) }
    }
}

fn respond(request: &mut Request<Body>, handler: &Handler) -> Response<Body> {
    let Reply { status, media, policy, body } = reply(request, handler);
    if status != StatusCode::OK || request.method() != Method::POST {
        // The library would wait for all of the body, however long it claims to be.
        *request.body_mut() = Body::empty();
        request.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, format!("{media}; charset=utf-8"))
        .header(header::CONTENT_SECURITY_POLICY, format!("{policy}; frame-ancestors 'none'"))
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .body(body.into())
        .expect("the headers are plain ASCII")
}

fn reply(request: &mut Request<Body>, handler: &Handler) -> Reply {
    if !is_from_the_page(request) {
        let rule = "this server answers only its own page, at 127.0.0.1 or localhost";
        return Reply::refusal(StatusCode::FORBIDDEN, rule);
    }
    let (path, absent) = (request.uri().path().to_owned(), "there is no such page");
    match *request.method() {
        Method::GET if path == "/" => {
            document().unwrap_or_else(|e| Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, e))
        }
        Method::GET => Reply::refusal(StatusCode::NOT_FOUND, absent),
        Method::POST if request.body().len().is_none_or(|bytes| bytes > MAX_BODY_BYTES) => {
            Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "a request holds at most 1 MiB")
        }
        Method::POST => {
            let mut body = Vec::new();
            if let Err(error) = request.body_mut().read_to_end(&mut body) {
                return Reply::refusal(StatusCode::BAD_REQUEST, error);
            }
            match handler(&path, &body) {
                Some(Ok(json)) => Reply::new("application/json", json),
                Some(Err(error)) => Reply::refusal(StatusCode::BAD_REQUEST, error),
                None => Reply::refusal(StatusCode::NOT_FOUND, absent),
            }
        }
        _ => Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "this server takes GET and POST"),
    }
}

/// Another site's name may be made to resolve to loopback, but its requests then carry that name.
/// Any port will do, so that the page can be reached through a tunnel. A browser names the origin of
/// every POST.
fn is_from_the_page(request: &Request<Body>) -> bool {
    let mut hosts = request.headers().get_all(header::HOST).iter().map(HeaderValue::to_str);
    let (Some(Ok(host)), None) = (hosts.next(), hosts.next()) else { return false };
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    let is_own = |origin: &HeaderValue| {
        origin.as_bytes().eq_ignore_ascii_case(format!("http://{host}").as_bytes())
    };
    port.parse::<u16>().is_ok()
        && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
        && request.headers().get_all(header::ORIGIN).iter().all(is_own)
}

fn document() -> Result<Reply> {
    let page::Document { html, policy } = page::served(&random()?);
    Ok(Reply { policy, ..Reply::new("text/html", html) })
}

pub fn random() -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| anyhow!("no random numbers: {cause}"))?;
    Ok(bytes)
}
