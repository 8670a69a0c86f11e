//! What a search with one of Lua's patterns would cost. Lua's own matcher cannot be interrupted, so
//! this one goes the same ways first, and only counts its steps.

/// Lua refuses a pattern that nests deeper.
const MAX_DEPTH: u32 = 200;

struct Search<'a> {
    text: &'a [u8],
    /// Where each capture starts, and where it ends if it has.
    captures: Vec<(usize, Option<usize>)>,
    steps_left: usize,
}

/// The steps that it takes to find `count` matches from `at` on, or `most` if it takes more.
pub fn cost(text: &[u8], pattern: &[u8], mut at: usize, mut count: usize, most: usize) -> usize {
    let mut search = Search { text, captures: Vec::new(), steps_left: most };
    let (anchored, mut last) = (pattern.strip_prefix(b"^"), None);
    while at <= text.len() && count > 0 && search.steps_left > 0 {
        search.captures.clear();
        match search.end_of(at, anchored.unwrap_or(pattern), MAX_DEPTH) {
            _ if anchored.is_some() => break,
            Some(end) if last != Some(end) => (at, last, count) = (end, Some(end), count - 1),
            _ => at += 1,
        }
    }
    most - search.steps_left
}

impl Search<'_> {
    fn end_of(&mut self, mut at: usize, mut pattern: &[u8], depth: u32) -> Option<usize> {
        let (text, depth) = (self.text, depth.checked_sub(1)?);
        loop {
            self.spend(1)?;
            (at, pattern) = match pattern {
                [] => return Some(at),
                b"$" => return (at == text.len()).then_some(at),
                // A capture of a place has no text for `%1` to match.
                [b'(', b')', rest @ ..] => {
                    self.captures.push((at, Some(usize::MAX)));
                    let end = self.end_of(at, rest, depth);
                    self.captures.pop();
                    return end;
                }
                [bracket @ (b'(' | b')'), rest @ ..] => {
                    let before = self.captures.clone();
                    match bracket {
                        b'(' => self.captures.push((at, None)),
                        _ => self.captures.iter_mut().rfind(|it| it.1.is_none())?.1 = Some(at),
                    }
                    let end = self.end_of(at, rest, depth);
                    self.captures = before;
                    return end;
                }
                [b'%', b'b', open, close, rest @ ..] => {
                    let mut level = 1;
                    let inner = text[at..].strip_prefix(&[*open])?;
                    let end = inner.iter().position(|it| {
                        level += if it == close { -1 } else { i32::from(it == open) };
                        level == 0
                    });
                    self.spend(end.unwrap_or(inner.len()))?;
                    (at + end? + 2, rest)
                }
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = split_class(rest)?;
                    let [last, next] =
                        [at.wrapping_sub(1), at].map(|it| holds(set, *text.get(it).unwrap_or(&0)));
                    self.spend(set.len())?;
                    (!last && next).then_some((at, rest))?
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    let (start, end) = *self.captures.get(usize::from(digit - b'1'))?;
                    let held = text.get(start..end?)?;
                    self.spend(held.len() / 8)?;
                    text[at..].starts_with(held).then_some((at + held.len(), rest))?
                }
                _ => {
                    let (class, rest) = split_class(pattern)?;
                    let fits = |search: &mut Self, at: usize| {
                        search
                            .spend(class.len() / 2 + 1)
                            .and(text.get(at))
                            .is_some_and(|&it| holds(class, it))
                    };
                    match rest {
                        [b'?' | b'*' | b'-', rest @ ..] if !fits(self, at) => (at, rest),
                        [b'?', rest @ ..] => match self.end_of(at + 1, rest, depth) {
                            None => (at, rest),
                            end => return end,
                        },
                        [b'-', rest @ ..] => loop {
                            match self.end_of(at, rest, depth) {
                                None if fits(self, at) => at += 1,
                                end => return end,
                            }
                        },
                        [sign @ (b'*' | b'+'), rest @ ..] => {
                            let (least, most) = (
                                at + usize::from(*sign == b'+'),
                                (at..).find(|&it| !fits(self, it))?,
                            );
                            return (least..=most)
                                .rev()
                                .find_map(|at| self.end_of(at, rest, depth));
                        }
                        _ => fits(self, at).then_some((at + 1, rest))?,
                    }
                }
            };
        }
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        (self.steps_left > 0).then_some(())
    }
}

fn split_class(pattern: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 1 + usize::from(matches!(pattern, [b'%', ..] | [b'[', b'^', ..]));
    while pattern.first() == Some(&b'[') {
        end += 1 + usize::from(*pattern.get(end)? == b'%');
        if *pattern.get(end)? == b']' {
            return pattern.split_at_checked(end + 1);
        }
    }
    pattern.split_at_checked(end)
}

fn holds(class: &[u8], byte: u8) -> bool {
    let [b'[', set @ .., b']'] = class else {
        let [b'%', letter] = *class else { return class == b"." || class == [byte] };
        return letter.is_ascii_lowercase()
            == match letter.to_ascii_lowercase() {
                b'a' => byte.is_ascii_alphabetic(),
                b'c' => byte.is_ascii_control(),
                b'd' => byte.is_ascii_digit(),
                b'g' => byte.is_ascii_graphic(),
                b'l' => byte.is_ascii_lowercase(),
                b'p' => byte.is_ascii_punctuation(),
                b's' => matches!(byte, 9..=13 | b' '),
                b'u' => byte.is_ascii_uppercase(),
                b'w' => byte.is_ascii_alphanumeric(),
                b'x' => byte.is_ascii_hexdigit(),
                b'z' => byte == 0,
                _ => return letter == byte,
            };
    };
    let (mut rest, is_wanted) = set.strip_prefix(b"^").map_or((set, true), |rest| (rest, false));
    loop {
        let (is_in, length) = match *rest {
            [] => return !is_wanted,
            [b'%', _, ..] => (holds(&rest[..2], byte), 2),
            [least, b'-', most, ..] => ((least..=most).contains(&byte), 3),
            [own, ..] => (own == byte, 1),
        };
        if is_in {
            return is_wanted;
        }
        rest = &rest[length..];
    }
}

#[test]
fn it_goes_the_ways_of_luas_own_matcher() {
    let lua = mlua::Lua::new();
    let find: mlua::Function = lua.load("string.find").eval().unwrap();
    let parts = [
        "",
        "a",
        "a*",
        ".-",
        "%S+",
        "[^%d(-)]?",
        "[]a]",
        "(.)",
        "()",
        "%1",
        "%b()",
        "%f[%w]",
        "%(",
        "$",
    ];
    let (text, count) = ("aa(1(a)) ]b", parts.len());
    for pattern in (0..count.pow(3))
        .map(|n| [n, n / count, n / count / count].map(|it| parts[it % count]).concat())
    {
        for at in 0..=text.len() {
            let Ok((_, end)) =
                find.call::<(mlua::Value, Option<usize>)>((text, format!("^{pattern}"), at + 1))
            else {
                continue;
            };
            let mut search =
                Search { text: text.as_bytes(), captures: Vec::new(), steps_left: 9999 };
            assert_eq!(search.end_of(at, pattern.as_bytes(), MAX_DEPTH), end, "{pattern} at {at}");
        }
    }
}
