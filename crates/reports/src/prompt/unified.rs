//! A line diff in the unified format, which models read well.

use std::{ops::Range, time::Instant};

use similar::{
    DiffTag,
    algorithms::{Capture, Compact, Replace, myers},
    group_diff_ops,
};

/// With one line of context. Past the deadline it is coarser, and still true.
pub(super) fn diff(old: &str, new: &str, deadline: Instant) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut hook = Compact::new(Replace::new(Capture::new()), &old, &new);
    let Ok(()) = myers::diff_deadline(&mut hook, &old, 0..old.len(), &new, 0..new.len(), Some(deadline));
    let mut text = String::new();
    for hunk in group_diff_ops(hook.into_inner().into_inner().into_ops(), 1) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let (from, to) = (first.old_range().start..last.old_range().end, first.new_range().start..last.new_range().end);
        text += &format!("@@ -{} +{} @@\n", place(from), place(to));
        for op in &hunk {
            let (before, after) = (&old[op.old_range()], &new[op.new_range()]);
            let sides =
                if op.tag() == DiffTag::Equal { [(" ", before), ("", &[])] } else { [("-", before), ("+", after)] };
            for (sign, lines) in sides {
                text.extend(lines.iter().flat_map(|line| [sign, line.trim_end_matches('\n'), "\n"]));
            }
        }
    }
    text
}

fn place(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn it_is_what_diff_prints_with_one_line_of_context() {
        let diff = |old, new| diff(old, new, Instant::now() + Duration::from_secs(60));
        assert_eq!(
            diff("a\nb\nc\nd\ne\nf\ng\n", "a\nB\nc\nd\ne\nf\ng\nh"),
            "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -7 +7,2 @@\n g\n+h\n"
        );
        assert_eq!(diff("", "a\n"), "@@ -0,0 +1 @@\n+a\n");
    }
}
