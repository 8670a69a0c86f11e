//! Splits Lua into tokens. It refuses nothing, since Lua itself says what is wrong with a script.

const KEYWORDS: [&str; 19] = [
    "and", "break", "do", "else", "elseif", "end", "for", "function", "goto", "if", "in", "local",
    "not", "or", "repeat", "return", "then", "until", "while",
];

pub struct Token<'a> {
    /// Empty for a string that is not UTF-8.
    pub text: &'a str,
    pub offset: usize,
    pub line: u32,
    pub is_name: bool,
    pub is_text: bool,
    /// It is a name or a literal.
    pub is_value: bool,
}

pub fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    let end_of = |from: usize, is_in: fn(u8) -> bool| {
        from + text[from..].iter().take_while(|&&byte| is_in(byte)).count()
    };
    let is_of_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    // The end of a long bracket, such as `[==[ ]==]`, if one starts here.
    let long = |from: usize| {
        text.get(from).filter(|&&byte| byte == b'[')?;
        let inner = end_of(from + 1, |byte| byte == b'=');
        text.get(inner).filter(|&&byte| byte == b'[')?;
        let close = [b"]", &text[from + 1..inner], b"]"].concat();
        let found = text[inner..].windows(close.len()).position(|it| it == close);
        Some(found.map_or(text.len(), |it| inner + it + close.len()))
    };
    while at < text.len() {
        let (end, is_value) = match text[at..] {
            [..=b' ', ..] => (end_of(at, |byte| byte <= b' '), None),
            [b'-', b'-', ..] => (
                long(at + 2).unwrap_or_else(|| end_of(at, |it| !matches!(it, b'\r' | b'\n'))),
                None,
            ),
            [quote @ (b'"' | b'\''), ..] => {
                let mut end = at + 1;
                while text.get(end).is_some_and(|&byte| byte != quote) {
                    end += 1 + usize::from(text[end] == b'\\');
                }
                (text.len().min(end + 1), Some(true))
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let end = end_of(at, |byte| byte.is_ascii_alphanumeric() || byte == b'.');
                let marks =
                    if matches!(text[at..], [b'0', b'x' | b'X', ..]) { b"pP" } else { b"eE" };
                let has_sign =
                    marks.contains(&text[end - 1]) && matches!(text[end..], [b'+' | b'-', ..]);
                (
                    if has_sign { end_of(end + 1, |byte| byte.is_ascii_digit()) } else { end },
                    Some(true),
                )
            }
            [first, ..] if is_of_word(first) => (end_of(at, is_of_word), Some(true)),
            [b'.', b'.', b'.', ..] => (at + 3, Some(true)),
            [b'=' | b'~' | b'<' | b'>', b'=', ..] | [b'.', b'.', ..] | [b':', b':', ..] => {
                (at + 2, Some(false))
            }
            _ => long(at).map_or((at + 1, Some(false)), |end| (end, Some(true))),
        };
        if let Some(is_value) = is_value {
            let word = str::from_utf8(&text[at..end]).unwrap_or_default();
            let is_value = is_value && !KEYWORDS.contains(&word);
            let is_name =
                is_value && word.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
            let is_name = is_name && !matches!(word, "nil" | "true" | "false");
            let is_text = is_value && matches!(text[at], b'"' | b'\'' | b'[');
            tokens.push(Token { text: word, offset: at, line, is_name, is_text, is_value });
        }
        // Lua takes CR and LF side by side, in either order, for one line end.
        while at < end {
            let is_end = matches!(text[at], b'\r' | b'\n');
            line += u32::from(is_end);
            at += 1 + usize::from(matches!(text[at..end], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]));
        }
    }
    tokens
}
