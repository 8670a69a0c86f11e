//! A call of one of the clock's or sleep's natives as a line of a scenario or of the console. It is
//! run as a map's would be, and stands for the commands that it gives.

use std::ops::Range;
use std::sync::Arc;

use daystep_replay::{Expansion, LineError, NameCounts, text};
use daystep_sim::{Command, Config};

use super::jass::lexer::Lexer;
use super::jass::{self, Body, LIBRARY};
use super::state::objects::{Object, Thread};
use super::state::{Engine, MapScript};
use super::value::{Code, Data, Value};

/// Each with its parameters, and for one that reads, the path that it prints.
const NATIVES: [(&str, &[&str], &str); 21] = [
    ("SetTimeOfDay", &["hours"], ""),
    ("SetFloatGameState", &["state", "hours"], ""),
    ("MeleeStartingVisibility", &[], ""),
    ("GetTimeOfDay", &[], "day.hours"),
    ("GetFloatGameState", &["state"], "day.hours"),
    ("GetTimeOfDayScale", &[], "day.scale"),
    ("SuspendTimeOfDay", &["on"], ""),
    ("UseTimeOfDayBJ", &["on"], ""),
    ("SetTimeOfDayScale", &["scale"], ""),
    ("SetTimeOfDayScalePercentBJ", &["percent"], ""),
    ("TriggerRegisterGameStateEvent", &["trigger", "state", "comparison", "hours"], ""),
    ("TriggerRegisterGameStateEventTimeOfDay", &["trigger", "comparison", "hours"], ""),
    ("SetDayNightModels", &["model", "model"], ""),
    ("SetFalseTimeOfDay", &["hour", "minute", "seconds"], ""),
    ("EnableCreepSleepBJ", &["on"], ""),
    ("UnitAddSleep", &["unit", "on"], ""),
    ("UnitSetCanSleepBJ", &["unit", "on"], ""),
    ("UnitWakeUp", &["unit"], ""),
    ("UnitWakeUpBJ", &["unit"], ""),
    ("UnitIsSleeping", &["unit"], "units.ID.asleep"),
    ("UnitIsSleepingBJ", &["unit"], "units.ID.asleep"),
];

/// The words that an argument may have, besides the library's constants.
const WORDS: [&str; 10] = [
    "true",
    "false",
    "null",
    "not",
    "and",
    "or",
    "I2R",
    "R2I",
    "ConvertLimitOp",
    "ConvertFGameState",
];

/// The natives that [`read_line`] takes.
pub fn line_natives() -> impl Iterator<Item = &'static str> {
    NATIVES.iter().map(|native| native.0)
}

/// Reads a line such as `call SetTimeOfDay(12)`, in any letter case. Gives `None` for any other line.
pub fn read_line(
    line: &str,
    names: &mut NameCounts,
) -> Option<Result<Expansion<Command>, LineError>> {
    let mut lexer = Lexer::new(line);
    let is_call = lexer.token.eq_ignore_ascii_case("call") && !lexer.take().is_empty();
    let (span, name) = (span_of(&lexer, line), lexer.take());
    if let Some(native) = NATIVES.iter().find(|it| it.0.eq_ignore_ascii_case(name)) {
        return Some(call(native, lexer, line, names));
    }
    // No command is followed by a bracket, so one that is must be a misspelt native.
    let problem =
        match (is_call || lexer.token == "(").then(|| text::nearest(name, line_natives()))? {
            Some(meant) => format!("unknown native `{name}`; did you mean `{meant}`?"),
            None if is_call => {
                format!("expected one of the natives {}", Vec::from_iter(line_natives()).join(", "))
            }
            None => return None,
        };
    Some(Err(LineError::new(span, problem)))
}

fn span_of(lexer: &Lexer<'_>, line: &str) -> Range<usize> {
    let start = line.len() - lexer.bytes_left();
    start..start + lexer.token.len()
}

fn call(
    &(name, parameters, path): &(&str, &[&str], &str),
    lexer: Lexer<'_>,
    line: &str,
    names: &mut NameCounts,
) -> Result<Expansion<Command>, LineError> {
    let (usage, start) =
        (format!("write `{name}({})`", parameters.join(", ")), span_of(&lexer, line).start);
    let arguments = split(lexer, line, &usage)?;
    if arguments.len() != parameters.len() {
        let hint =
            if arguments.len() == parameters.len() + 1 { ", with a point in decimals" } else { "" };
        let wanted = crate::notes::counted(parameters.len(), "argument");
        return Err(LineError::new(
            start..line.len(),
            format!("expected {wanted}, not {}: {usage}{hint}", arguments.len()),
        ));
    }
    let mut program = LIBRARY.clone();
    let (function, mut codes) = (program.function(name), Vec::new());
    for (span, &parameter) in arguments.iter().zip(parameters) {
        let text = if parameter == "trigger" {
            "CreateTrigger()".into()
        } else {
            respell(line, span.clone())?
        };
        codes.push(
            program
                .add_expression(&text)
                .map_err(|fault| LineError::new(span.clone(), fault.text))?,
        );
    }
    let script = Arc::new(MapScript { program, ..MapScript::default() });
    let mut engine = Engine::new(script.clone(), Config::default());
    engine.start();
    let (mut values, mut path) = (Vec::new(), path.to_owned());
    for ((span, &parameter), code) in arguments.into_iter().zip(parameters).zip(codes) {
        let mut value = engine.run(&Data::Code(Code::Jass(code)).into(), false);
        if let Some(wanted) = misfit(parameter, &value) {
            return Err(LineError::new(span, format!("expected {wanted}")));
        } else if let Some(Object::Trigger(trigger)) =
            engine.objects.get_mut(&value.handle()).filter(|_| parameter == "trigger")
        {
            trigger.name = Some(line[span].replace([' ', '\t', '"', '\''], ""));
        } else if parameter == "unit" {
            path = path.replace("ID", &value.handle().to_string());
            value = engine.adopt(value.handle()).into();
        }
        values.push(value);
    }
    if !path.is_empty() {
        return Ok(Expansion::Show(path));
    }
    std::mem::swap(names, &mut engine.agenda.time_names);
    match &script.program.functions[function as usize].body {
        Body::Native(native) => engine.call(function, native, &values, None),
        Body::Code { .. } => engine.resume(
            Thread::Jass(jass::Thread::new(&script.program, function, values, None)),
            false,
        ),
    };
    std::mem::swap(names, &mut engine.agenda.time_names);
    match engine.doubts.parts.is_empty() {
        true => Ok(Expansion::Commands(engine.commands.into_iter().map(|it| it.0).collect())),
        false => {
            Err(LineError::new(start..line.len(), "the pace is from 0 to 1000 times the usual"))
        }
    }
}

/// Finds the arguments between the brackets, after which there may be only Lua's `;` and a comment.
fn split(mut lexer: Lexer<'_>, line: &str, usage: &str) -> Result<Vec<Range<usize>>, LineError> {
    let fault = |lexer: &Lexer<'_>, problem: String| {
        LineError::new(span_of(lexer, line).start..line.len(), problem)
    };
    if !lexer.eat("(") {
        return Err(fault(&lexer, format!("expected `(`: {usage}")));
    }
    let (mut arguments, mut depth, mut is_new) = (Vec::<Range<usize>>::new(), 0_usize, true);
    while depth > 0 || !lexer.eat(")") {
        let span = span_of(&lexer, line);
        match lexer.take() {
            "" => return Err(fault(&lexer, "expected `)`".into())),
            "," if depth == 0 && !is_new => {
                is_new = true;
                continue;
            }
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let start = if std::mem::take(&mut is_new) {
            span.start
        } else {
            arguments.pop().unwrap_or(span.clone()).start
        };
        arguments.push(start..span.end);
    }
    lexer.eat(";");
    let rest = &line[span_of(&lexer, line).start..];
    match rest.is_empty() || rest.starts_with("--") || rest.starts_with('#') {
        true => Ok(arguments),
        false => Err(fault(&lexer, "expected the end of the line".into())),
    }
}

/// An argument as JASS would have it. Every string here is a path, where `\t` is never a tab.
fn respell(line: &str, span: Range<usize>) -> Result<String, LineError> {
    let (line, mut words) = (&line[..span.end], Vec::new());
    let constants = LIBRARY.globals.iter().map(|it| &*it.name).filter(|it| !it.contains("bj_l"));
    let (known, mut lexer) = (WORDS.into_iter().chain(constants), Lexer::new(&line[span.start..]));
    while !lexer.token.is_empty() {
        let (span, is_word, token) = (span_of(&lexer, line), lexer.is_at_word(), lexer.take());
        let same = is_word.then(|| known.clone().find(|it| it.eq_ignore_ascii_case(token)));
        words.push(match same.flatten() {
            Some(word) => word.into(),
            None if is_word => {
                let hint = text::suggestion(token, known);
                return Err(LineError::new(span, format!("`{token}` is not a constant{hint}")));
            }
            None if token.len() > 1 && token.starts_with(['"', '\'']) => {
                let path = token.trim_matches(['"', '\'']).replace("\\\\", "\\");
                format!("\"{}\"", path.replace('\\', "\\\\"))
            }
            None => token.into(),
        });
    }
    Ok(words.join(" "))
}

/// What a parameter takes, if it is not this.
fn misfit(parameter: &str, value: &Value) -> Option<&'static str> {
    let is_number = matches!(value.data, Data::Int(_) | Data::Real(_)) && value.real().is_finite();
    let is_whole = is_number && value.real().fract() == 0.0;
    let (fits, wanted) = match parameter {
        "trigger" => (true, ""),
        "on" => (matches!(value.data, Data::Bool(_)), "`true` or `false`"),
        "model" => (
            matches!(value.data, Data::Text(_) | Data::Null) && value.bytes().len() <= 1024,
            "a string of up to 1,024 bytes",
        ),
        "state" => (is_whole && value.int() == 2, "`GAME_STATE_TIME_OF_DAY`"),
        "comparison" => (is_whole && value.handle() < 6, "a comparison, such as `EQUAL`"),
        "unit" => (is_whole && value.int() >= 0, "a unit's number"),
        "hour" | "minute" => (is_whole, "a whole number"),
        _ => (is_number, "a number"),
    };
    (!fits).then_some(wanted)
}
