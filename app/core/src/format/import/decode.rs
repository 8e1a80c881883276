//! Files as people really save them, to clean text. Line numbers stay as they are.

use crate::document::{InputError, Place};
use crate::format::limits::FILE_BYTES;
use std::borrow::Cow;

/// How many lines of a CLI's chatter may stand above its output.
const CHATTER_LINES: usize = 20;

/// UTF-8 or UTF-16, with or without a byte-order mark, and any line ending.
pub fn decode(bytes: &[u8]) -> Result<String, InputError> {
    if bytes.len() > FILE_BYTES {
        return Err(InputError::new(format!("It is larger than {} MiB.", FILE_BYTES >> 20)));
    }
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let good = bytes.get(..error.utf8_error().valid_up_to()).unwrap_or_default();
            unreadable(&String::from_utf8_lossy(good))
        })?,
    };
    // Files that were joined have a mark at the start of each, and old tools end one with Ctrl-Z.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    match text.split_once('\0') {
        Some((before, _)) => Err(unreadable(before)),
        None => Ok(text.to_owned()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, InputError> {
    let (pairs, _) = bytes.as_chunks::<2>();
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| unreadable(&text))?);
    }
    Ok(text)
}

fn unreadable(before: &str) -> InputError {
    let line = before.matches('\n').count() as u32 + 1;
    InputError::at(Place { file: 0, line }, "This is not UTF-8 or UTF-16 text. Save the file as UTF-8.")
}

/// Blanks the warnings that a CLI prints above its output, and the comments of JSON.
pub(super) fn without_noise(text: &str) -> Cow<'_, str> {
    let is_warning = |line: &&str| {
        ["warning:", "warn:", "note:", "notice:"]
            .iter()
            .any(|word| line.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word)))
    };
    let lines = || text.split_inclusive('\n').take(CHATTER_LINES);
    let warnings = lines().take_while(is_warning).count();
    let is_yaml = |line: &str| {
        line.starts_with("---")
            || line
                .split_once(':')
                .is_some_and(|(key, _)| !key.trim().contains(' ') && !is_warning(&line) && !key.contains(['/', '\\']))
    };
    let above_json = lines()
        .take_while(|line| !is_yaml(line) || line.starts_with(['{', '[']))
        .position(|line| line.starts_with(['{', '[']));
    let skipped = above_json.unwrap_or(warnings);
    let rest = text.get(lines().take(skipped).map(str::len).sum()..).unwrap_or_default();
    let inside =
        rest.trim_start().strip_prefix(['{', '[']).map(|inside| inside.trim_start_matches(['{', '[', ' ', '\t', '\n']));
    match inside.filter(|inside| inside.starts_with('"') || inside.starts_with("//") || inside.starts_with("/*")) {
        Some(_) => ("\n".repeat(skipped) + &without_comments(rest)).into(),
        None if skipped > 0 => ("\n".repeat(skipped) + rest).into(),
        None => text.into(),
    }
}

fn without_comments(json: &str) -> String {
    let (mut clean, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find(['"', '/']) {
        let (before, from) = rest.split_at(at);
        clean.push_str(before);
        let end = match from.as_bytes() {
            [b'/', b'/', ..] if !before.ends_with(':') => from.find('\n'),
            [b'/', b'*', ..] => from.find("*/").map(|end| end + 2),
            [b'"', ..] => string_end(from),
            _ => Some(1),
        };
        let (token, after) = from.split_at(end.unwrap_or(from.len()));
        let is_comment = token.len() > 1 && token.starts_with('/');
        clean.extend(token.chars().filter(|c| !is_comment || *c == '\n'));
        rest = after;
    }
    clean + rest
}

fn string_end(from_quote: &str) -> Option<usize> {
    let mut escaped = false;
    let closes = |byte: u8| {
        let closing = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closing
    };
    from_quote.bytes().skip(1).position(closes).map(|at| at + 2)
}
