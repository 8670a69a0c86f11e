//! Shows the markup of HUD text: `|Caarrggbb…|R` is a span of colour, `|N` a new line, `||` a bar.

use anstyle::{RgbColor, Style};

use daystep_replay::text::safe;

use crate::scene::Rgb;

/// HUD text with its markup applied, and all else made [`safe`].
pub fn markup(text: &str) -> String {
    let styled = pieces(&safe(text)).into_iter().map(|(text, colour)| {
        let style = colour.map_or(Style::new(), |[r, g, b]| RgbColor(r, g, b).on_default());
        format!("{style}{text}{style:#}")
    });
    styled.collect()
}

/// HUD text as pieces, each with its colour if it has one.
pub fn pieces(mut text: &str) -> Vec<(String, Option<Rgb>)> {
    let (mut pieces, mut piece) = (Vec::new(), (String::new(), None));
    while let Some((plain, code)) = text.split_once('|') {
        piece.0 += plain;
        let letter = code.bytes().next().map(|byte| byte.to_ascii_uppercase());
        let (output, length, colour) = match (letter, colour(code)) {
            (Some(b'C'), Some(colour)) => ("", "Caarrggbb".len(), Some(colour)),
            (Some(b'R'), _) => ("", 1, None),
            (Some(b'N'), _) => ("\n", 1, piece.1),
            _ => ("|", usize::from(letter == Some(b'|')), piece.1),
        };
        if colour != piece.1 {
            pieces.push(std::mem::replace(&mut piece, (String::new(), colour)));
        }
        piece.0 += output;
        text = &code[length..];
    }
    piece.0 += text;
    pieces.push(piece);
    pieces
}

fn colour(code: &str) -> Option<Rgb> {
    let digits = code.get(1..9).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let [_alpha, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(rgb)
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
