//! `daystep view` without a browser: its server, and the file that it writes. tests/browser has the
//! page itself.

mod client;
mod offline;
mod scene;
mod server;
mod verdicts;

const STREET: &str = "\
join player=1
join player=2
spawn player=1 x=0 y=0
spawn player=2 x=400 y=0
walk player=2 speed=10 x=600 y=0
@10s expect players.1.shown is []
";
