//! Shows the markup of HUD text: `|Caarrggbb…|R` is a span of colour, `|N` a new line, `||` a bar.

use anstyle::{RgbColor, Style};

use daystep_replay::text::safe;

/// HUD text with its markup applied, and all else made [`safe`].
pub fn markup(text: &str) -> String {
    let text = safe(text);
    let (mut shown, mut style, mut rest) = (String::new(), Style::new(), &*text);
    while let Some((plain, code)) = rest.split_once('|') {
        shown += plain;
        let letter = code.bytes().next().map(|byte| byte.to_ascii_uppercase());
        let (output, length) = match (letter, colour(code)) {
            (Some(b'C'), Some(colour)) => {
                style = colour.on_default();
                (style.to_string(), "Caarrggbb".len())
            }
            (Some(b'R'), _) => (format!("{:#}", std::mem::take(&mut style)), 1),
            (Some(b'N'), _) => ("\n".into(), 1),
            _ => ("|".into(), usize::from(letter == Some(b'|'))),
        };
        shown += &output;
        rest = &code[length..];
    }
    format!("{shown}{rest}{style:#}")
}

fn colour(code: &str) -> Option<RgbColor> {
    let digits = code.get(1..9).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let [_alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(RgbColor(red, green, blue))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_takes_its_colour_and_other_text_stays_text() {
        assert_eq!(markup("( |Cfffed31212:00|r )"), "( \x1b[38;2;254;211;18m12:00\x1b[0m )");
        assert_eq!(markup("a|nb || |é |cxyz \x1b|"), "a\nb | |é |cxyz \\u001b|");
        assert_eq!(markup("|cff000000open"), "\x1b[38;2;0;0;0mopen\x1b[0m");
    }
}
