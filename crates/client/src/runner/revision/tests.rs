//! Revisions that are held back, and their honest look-alikes.

use critroom_engine::{Message, read};

use super::Reviewed;

const HEAD: &str = "# Ferry guide\n\n## Times\n\nThe first boat leaves the north pier at seven and calls at both \
    islands before it turns for home. In summer a second boat follows at nine, and the last one is back by dusk.\n\n";
const FARES: &str = "## Fares\n\nTickets are sold on board. Bicycles travel free if there is room on the lower deck, \
    and children under five pay nothing at all.\n\n";
const FOOT: &str = "## Weather\n\nIn rough weather the second call is dropped, and passengers are told at the pier.\n";
const CODE: &str = "fn total(items: &[Item]) -> u32 {\n    // Adds the prices up.\n    let mut sum = 0;\n    \
    for item in items {\n        sum += item.price * item.count;\n    }\n    sum\n}\n";

fn guide() -> String {
    [HEAD, FARES, FOOT].concat()
}

fn is_whole(old: &str, asked: &str, took: &str, new: &str) -> bool {
    let reading = read::text(&format!("DRAFT 2\nTook Cy: {took}\n\n{new}")).unwrap();
    let Message::Draft(draft) = &reading.message else { panic!("it is no draft") };
    Reviewed { text: old.into(), asked: vec![asked.into()] }.require_whole(draft, &reading.body.unwrap()).is_ok()
}

fn is_kept(old: &str, new: &str) -> bool {
    is_whole(old, "Correct the time.", "corrected it.", new)
}

#[test]
fn a_placeholder_is_found_in_any_wording_style_or_language() {
    for line in [
        "[… the remaining sections are unchanged …]",
        "(rest as before)",
        "<!-- fares: no changes -->",
        "// ... existing content ...",
        "# ...",
        "...",
        "[…]",
        "*Fares section omitted for brevity.*",
        "The rest of the document stays the same.",
        "## Fares (unchanged)",
        "## Fares\n\nUnchanged.",
        "[Die übrigen Abschnitte bleiben unverändert]",
        "（其余内容保持不变）",
        "[loput kuten ennenkin]",
        "-- gweddill fel o'r blaen",
        "{{ fares }}",
    ] {
        for new in [format!("{HEAD}{line}\n\n{FOOT}"), format!("{}{line}\n", HEAD.replace("seven", "eight"))] {
            assert!(!is_kept(&guide(), &new), "{new}");
        }
    }
    assert!(!is_kept(CODE, "fn total(items: &[Item]) -> u64 { /* body unchanged */ }\n"));
    assert!(!is_whole(&guide(), "Shorten it.", "shortened it.", &format!("{HEAD}[... rest unchanged ...]\n")));
}

#[test]
fn a_line_that_only_sounds_like_a_placeholder_is_kept() {
    let with = |line: &str| format!("{HEAD}{line}\n\n{FARES}{FOOT}");
    let quoted = with("[... the remaining 3 sections are unchanged ...]");
    for (old, new) in [
        (guide(), with("The rest of the timetable is unchanged.")),
        (guide(), with("(Fares stay the same as before…)")),
        (guide(), guide().replace("pay nothing at all", "pay the same as before (see the original list)")),
        (guide(), [HEAD, FOOT].concat()),
        (guide(), [HEAD, FOOT, "\n", FARES].concat()),
        (quoted.clone(), quoted.replace("seven", "eight")),
        (quoted.clone(), quoted.replace('3', "4")),
        (CODE.into(), CODE.replace("Adds the prices up.", "Leaves the items unchanged.")),
    ] {
        assert!(is_kept(&old, &new), "{new}");
    }
}

#[test]
fn most_of_a_text_goes_only_when_somebody_meant_it() {
    let cut = "# Ferry guide\n\nThe boat leaves at eight.\n";
    assert!(!is_kept(&guide(), cut));
    for small in ["Remove the typo from the table.", "Use a shorter title.", "Rewrite the first section."] {
        assert!(!is_whole(&guide(), small, small, cut), "{small}");
    }
    for large in ["cut it to one line.", "took out the last two sections.", "moved the fares to a separate file."] {
        assert!(is_whole(&guide(), "Correct the time.", large, cut), "{large}");
    }
    assert!(is_whole(&guide(), "Correct the time.", "corrected it, and shortened the guide.", cut));
    assert!(is_whole(&guide(), "It is too long.", "done.", cut));
    assert!(is_whole(&guide(), "Correct the time.", "dropped Fares and Weather.", cut));
    assert!(is_whole(&guide(), "It is too long.", "done.", "# Ferry guide\n\nExisting tickets stay the same.\n"));
    assert!(is_kept("Soon, we think.", "Monday."));
}

#[test]
fn a_fence_or_a_remark_round_the_work_is_held_back() {
    let manual = format!("{HEAD}```sh\nbook --at 7\n```\n\n{FOOT}");
    for old in [guide(), manual, CODE.into()] {
        for (before, after) in [
            ("```markdown\n", "```\n"),
            ("````\n", "````\n"),
            ("Klar, bitte sehr.\n\n~~~text\n", "~~~\n\nSonst noch etwas?\n"),
            ("Sure!\n```\n", "```\nLet me know if the boat times need more work."),
            ("Here is the revised text:\n\n", ""),
            ("", "\nLet me know if you would like further changes."),
        ] {
            let new = format!("{before}{}{after}", old.replace("seven", "eight"));
            assert!(!is_kept(&old, &new), "{new}");
        }
    }
    assert!(!is_kept("", &format!("```md\n{HEAD}```\n")));
}

#[test]
fn a_document_that_is_or_holds_a_fence_is_kept() {
    let fenced = format!("```markdown\n{HEAD}```\n");
    for (old, new) in [
        (fenced.clone(), fenced.replace("seven", "eight")),
        (guide(), guide() + "\nLet me know if you have questions."),
        (format!("Call it so:\n```rust\n{CODE}```\nIt is fast."), format!("Use:\n```rust\n{CODE}```\nIt is quick.")),
        (guide(), format!("{HEAD}```sh\nbook\n```\n\n{FARES}{FOOT}")),
        ("Run the script.".into(), format!("Run the script below.\n\n```rust\n{CODE}```\n")),
        (String::new(), format!("```rust\n{CODE}```\n")),
    ] {
        assert!(is_kept(&old, &new), "{new}");
    }
    assert!(is_whole(CODE, "Put it in a code block.", "done.", &format!("```rust\n{CODE}```\n")));
}
