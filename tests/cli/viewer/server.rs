use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::STREET;
use crate::sandbox::Sandbox;

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, args: &str) -> Self {
        let mut command = sandbox.command(&format!("view --no-open --json {args}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let said: Value = serde_json::from_str(&line).unwrap();
        let url = said["url"].as_str().unwrap();
        Self { child, address: url.trim_start_matches("http://").trim_end_matches('/').into() }
    }

    fn send(&self, request: &str, host: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), String::new());
        let request = format!("{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn get(&self, path: &str, query: &Value) -> Value {
        let query: String = query.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect();
        let reply = self.send(&format!("GET {path}?{query}"), &self.address);
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).expect(&reply)
    }

    fn survey(&self) -> Value {
        loop {
            let survey = self.get("/progress", &Value::Null)["surveys"][0].take();
            if survey["done"] == true {
                return survey;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The positions of all that a search finds, page after page, in the order of play.
    fn search(&self, who: u32, from: u64, backward: bool) -> Vec<Value> {
        let (mut pages, mut from) = (Vec::new(), json!([from, 0]));
        while !from.is_null() {
            let search =
                json!({"kind": "chat", "who": who, "text": "", "from": from, "backward": backward});
            let mut page = self.get("/events", &json!([0, search]));
            let found = page["entries"].as_array().unwrap().iter().map(|entry| entry["at"].clone());
            pages.insert(if backward { 0 } else { pages.len() }, Vec::from_iter(found));
            from = page["next"].take();
        }
        pages.concat()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

fn street() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("street.day", STREET);
    sandbox
}

#[test]
fn it_answers_only_gets_for_its_own_name_and_its_own_paths() {
    let sandbox = street();
    let server = Server::start(&sandbox, "street.day");
    assert!(server.address.starts_with("127.0.0.1:"));
    for (request, host, status) in [
        ("GET /", &*server.address, 200),
        ("GET /outline", "LOCALHOST:8000", 200),
        ("GET /outline", "example.test", 403),
        ("GET /outline", "localhost.example.test", 403),
        ("GET /outline", "localhost:80@example.test", 403),
        ("POST /outline", "localhost", 405),
        ("GET /street.day", "localhost", 404),
        ("GET /../street.day", "localhost", 404),
        ("GET /clip?[0,[100]]", "localhost", 200),
        ("GET /clip?[0,[101]]", "localhost", 400),
        ("GET /clip?[1,[1]]", "localhost", 400),
        ("GET /clip?%", "localhost", 400),
        (r#"GET /why?[0,{"tick":1,"question":"shown"}]"#, "localhost", 400),
    ] {
        let reply = server.send(request, host);
        assert!(reply.starts_with(&format!("HTTP/1.1 {status} ")), "{request} for {host}: {reply}");
        assert!(reply.contains("Content-Security-Policy: default-src 'none'"));
    }
}

#[test]
fn a_frame_is_what_inspect_shows_in_whatever_order_ticks_are_asked_for() {
    let sandbox = street();
    sandbox.run("run street.day --until 2000 --record street.dayrec --keyframe-every 300").exits(0);
    let server = Server::start(&sandbox, "street.dayrec");
    for tick in [1500, 1499, 1400, 2000, 0, 61, 60] {
        let inspected = sandbox.run(&format!("inspect --json street.dayrec --at {tick}")).json();
        assert_eq!(server.get("/clip", &json!([0, [tick]]))[0][0]["view"], inspected[0]);
    }
}

#[test]
fn a_search_finds_every_event_either_way_even_past_what_the_log_holds() {
    let sandbox = Sandbox::new();
    let chats = format!("chat player=1 text={}; chat player=2 text=b", "a".repeat(1000));
    let timer = format!("start_timer name=talk seconds=0.1 repeat=true then {chats}");
    sandbox.write("talk.day", format!("join player=1\njoin player=2\n{timer}"));
    let server = Server::start(&sandbox, "talk.day --from 100 --until 2300");
    let survey = server.survey();
    let full_at = survey["kinds"]["chat"]["full_at"][0].as_u64().unwrap();
    assert!((1000..2100).contains(&full_at), "the log is full at tick {full_at}");
    assert!(survey["buckets"].as_array().unwrap().len() <= 900);

    let all = Vec::from_iter((100..=2300).map(|tick| json!([tick, 1])));
    assert_eq!(server.search(2, 0, false), all);
    assert_eq!(server.search(2, 9999, true), all);
    assert!(server.search(3, 9999, true).is_empty());
}

#[test]
fn a_port_that_is_taken_is_an_error_that_names_it() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    street()
        .run(&format!("view street.day --no-open --port {port}"))
        .exits(2)
        .says(&format!("cannot listen on 127.0.0.1:{port}"));
}
