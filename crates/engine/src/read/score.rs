//! A graded verdict's score, from its usual spellings.

use super::{
    line::{is_mark, is_space, trim},
    words::{digit, keyword, number, word},
};

/// Decimal places are counted to here, which is finer than any denominator can make whole.
const SCALE: u128 = 1_000_000_000_000;

/// From 0 to 100, less any fraction. None for a range, a bare fraction or more than full marks.
pub(super) fn read(written: &str) -> Option<u8> {
    with_remark(written).map(|(score, _)| score)
}

/// The score and the words after it, which the entry does not keep.
pub(super) fn with_remark(written: &str) -> Option<(u8, String)> {
    let text = written.replace(is_mark, "");
    let (points, has_decimals, rest) = decimal(trim(&text))?;
    let rest = rest.trim_start_matches(is_space);
    let over = rest.strip_prefix(['/', '／']).or_else(|| keyword(rest, "out of")).or_else(|| keyword(rest, "of"));
    let (full_marks, rest) = match (over, rest.strip_prefix(['%', '％'])) {
        (Some(over), _) => decimal(trim(over)).map(|(marks, _, rest)| (marks, rest))?,
        (None, Some(rest)) => (100 * SCALE, rest),
        // 0.9 and 1.0 may be fractions of one.
        (None, None) if has_decimals && points <= SCALE => return None,
        (None, None) => (100 * SCALE, rest),
    };
    let rest = trim(["points", "pts"].iter().find_map(|unit| keyword(trim(rest), unit)).unwrap_or(rest));
    if points > full_marks || !is_only_a_remark(rest) {
        return None;
    }
    let remark = trim(rest.trim_start_matches(['-', '–', '—', '.', '。', '．', ',', ';']));
    Some((u8::try_from((points * 100).checked_div(full_marks)?).ok()?, remark.to_owned()))
}

fn decimal(text: &str) -> Option<(u128, bool, &str)> {
    let (whole, rest) = number(text)?;
    let Some(places) = rest.strip_prefix(['.', '．']).filter(|places| places.starts_with(|c| digit(c).is_some()))
    else {
        return Some((u128::from(whole) * SCALE, false, rest));
    };
    let worths = std::iter::successors(Some(SCALE / 10), |worth| Some(worth / 10));
    let fraction: u128 =
        places.chars().map_while(digit).zip(worths).map(|(digit, worth)| u128::from(digit) * worth).sum();
    Some((u128::from(whole) * SCALE + fraction, true, places.trim_start_matches(|c| digit(c).is_some())))
}

fn is_only_a_remark(rest: &str) -> bool {
    let after_dash = rest.strip_prefix(['-', '–', '—', '.', ',', ';']).filter(|words| words.starts_with(is_space));
    word(rest).is_empty()
        || rest.starts_with(['(', '[', '（'])
        || after_dash.is_some_and(|words| trim(words).starts_with(char::is_alphabetic))
}
