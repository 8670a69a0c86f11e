//! The manual is true: its `console` blocks print what they show, and the code that it quotes is
//! the code that runs. docs/architecture.md tells how to write such blocks.
#![cfg(unix)]

mod page;
mod shell;

use std::path::Path;

use page::{Example, Page, fits};
use shell::Ran;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn console_blocks_print_what_they_show() {
    let pages = Page::all();
    assert!(pages.iter().any(|page| !page.examples().is_empty()));
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let faults = std::thread::scope(|scope| {
        let shares = pages.chunks(pages.len().div_ceil(threads));
        let jobs = shares
            .map(|share| scope.spawn(|| Vec::from_iter(share.iter().flat_map(console_faults))));
        Vec::from_iter(Vec::from_iter(jobs).into_iter().flat_map(|job| job.join().unwrap()))
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn quoted_code_is_the_code_that_runs() {
    let mut quotes = 0;
    for page in Page::all() {
        for block in page.blocks() {
            let Some(source) = block.source() else { continue };
            let code = std::fs::read_to_string(Path::new(CHECKOUT).join(source)).unwrap();
            assert!(block.is_part_of(&code), "{}:{}: not in {source}", page.name, block.line);
            quotes += 1;
        }
    }
    assert!(quotes > 0);
}

#[test]
fn a_wrong_line_a_hidden_error_and_a_command_never_reached_are_each_found() {
    let text = "```console\n$ cat a\n1\n2\n3\n$ cat a\n1\n…\n$ cat a\n…\n2\n\
        $ daystep run absent.day\n…\n$ exit\n```";
    let faults = console_faults(&Page { name: "page".into(), text: text.into() });
    let places = Vec::from_iter(faults.iter().map(|fault| fault.split(": ").next().unwrap()));
    assert_eq!(places, ["page:9", "page:12", "page:14"]);
}

fn console_faults(page: &Page) -> Vec<String> {
    let examples = page.examples();
    let mut results = shell::run(&examples).into_iter();
    let fault = |example: &Example| {
        let problem = match results.next() {
            Some(ran) => problem(example, &ran)?,
            None => "it did not end, or the shell did\n".into(),
        };
        Some(format!("{}:{}: $ {}\n{problem}", page.name, example.line, example.command))
    };
    examples.iter().filter_map(fault).collect()
}

fn problem(example: &Example, ran: &Ran) -> Option<String> {
    let shown = example.output.join("\n");
    if !fits(&example.output, &Vec::from_iter(ran.output.lines().map(str::trim_end))) {
        let shown = shown + "\n";
        let diff = similar::TextDiff::from_lines(&shown, &ran.output);
        return Some(diff.unified_diff().header("shown", "printed").to_string());
    }
    let hides_error = ran.code > 1 && !shown.to_lowercase().contains("error");
    hides_error.then(|| format!("it exits with {}:\n{}", ran.code, ran.output))
}
