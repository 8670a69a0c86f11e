//! The JUnit report: one test case for each file.

use std::io::{self, Write};

use anyhow::Result;
use daystep_replay::file::Output;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::case::Case;
use crate::invocation::Outcome;
use crate::terminal;

type Xml = quick_xml::Writer<Vec<u8>>;

pub fn write(mut output: Output, cases: &[Case]) -> Result<()> {
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count().to_string();
    let totals = [
        ("name", "daystep"),
        ("tests", &cases.len().to_string()),
        ("failures", &count(Outcome::Failed)),
        ("errors", &count(Outcome::BadInput)),
    ];
    let mut xml = Xml::new_with_indent(Vec::new(), b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite
            .write_inner_content(|xml| cases.iter().try_for_each(|it| test_case(xml, it)))
            .map(drop)
    })?;
    output.write_all(&[&xml.into_inner()[..], b"\n"].concat())?;
    Ok(output.commit()?)
}

fn test_case(xml: &mut Xml, case: &Case) -> io::Result<()> {
    let lines =
        |texts: &[String]| Vec::from_iter(texts.iter().flat_map(|it| it.lines()).map(legal));
    let (name, time) = (legal(&case.name), format!("{:.3}", case.duration.as_secs_f64()));
    let attributes = [("name", &*name), ("classname", "daystep"), ("time", &time)];
    let written =
        xml.create_element("testcase").with_attributes(attributes).write_inner_content(|xml| {
            if case.outcome != Outcome::Passed {
                let kind = if case.outcome == Outcome::Failed { "failure" } else { "error" };
                let problems = lines(&case.problems);
                xml.create_element(kind)
                    .with_attributes(problems.first().map(|first| ("message", &**first)))
                    .write_text_content(BytesText::new(&problems.join("\n")))?;
            }
            let warnings = Vec::from_iter(case.warnings.iter().map(|it| format!("warning: {it}")));
            if !warnings.is_empty() {
                let text = lines(&warnings).join("\n");
                xml.create_element("system-err").write_text_content(BytesText::new(&text))?;
            }
            Ok(())
        });
    written.map(drop)
}

/// The writer escapes markup, but these characters are not allowed in XML in any form.
fn legal(text: &str) -> String {
    terminal::safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
