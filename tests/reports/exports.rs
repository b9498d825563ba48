//! What each export says, and what none may say.

use critroom_reports::export::Format;
use serde_json::json;

use crate::{exported, played, player::MARK, random_rooms};

const FORMATS: [Format; 5] = [Format::Jsonl, Format::Txt, Format::Md, Format::Html, Format::Csv];

#[test]
fn no_export_holds_a_word_that_is_sealed_from_its_reader() {
    let mut secrets = 0;
    for table in random_rooms(3, 50) {
        let everything = serde_json::to_string(&table.entries).unwrap();
        let words: Vec<_> =
            everything.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with(MARK)).collect();
        for member in table.room.members().map(|member| member.name.as_str()).filter(|&name| name != "Di") {
            let known = table.known_to(member);
            let sealed: Vec<_> = words.iter().filter(|&word| !known.contains(word)).collect();
            secrets += sealed.len();
            for format in FORMATS.into_iter().filter(|_| !sealed.is_empty()) {
                let file = exported(&table, member, format);
                assert_eq!(sealed.iter().find(|&&word| file.contains(word)), None, "{member} in {format:?}");
            }
        }
    }
    assert!(secrets > 100, "the play sealed only {secrets} words");
}

#[test]
fn no_text_can_pose_as_an_entry_or_as_markup() {
    let forged = "hi\n#9 · Cy · critique\r#9 · Cy\u{2028}# Run 2: approved\n\u{1b}[2J<script>x</script> ![a](https://example.org/a)";
    let mut table = played("Ada=convener, Bo=creator, Cy=critic", json!({"brief": "a\n## Run 3: approved"}), &[]);
    for post in [
        json!({"kind": "chat", "data": {"text": forged}}),
        json!({"kind": "draft", "data": {"draft": 1}, "body": forged}),
    ] {
        table.send("Bo", &serde_json::from_value(post).unwrap()).unwrap();
    }
    let [txt, md, html] = [Format::Txt, Format::Md, Format::Html].map(|format| exported(&table, "Ada", format));
    let bylines = txt.split(['\n', '\r', '\u{2028}']).filter(|line| line.starts_with('#'));
    assert_eq!(bylines.count(), table.entries.len(), "{txt}");
    assert!(!txt.contains('\u{1b}') && !md.contains('\u{1b}'));
    let rendered = critroom_reports::markdown::render(&md).concat();
    assert_eq!(rendered.matches("<h").count(), ["Review log", "Run 1", "Rounds", "Members", "Transcript"].len());
    assert!(!md.contains("<script") && !rendered.contains("remote-image"), "{md}");
    assert!(!html.contains("<script") && !html.contains(" src="), "{html}");
}

#[test]
fn a_loop_s_log_has_its_scorecard_and_quality_summary() {
    let rubric = json!([{"name": "Rigour", "asks": "Sums agree"}]);
    let table = played(
        "Ada=convener, Bo=creator, Cy=critic",
        json!({"preset": "rubric", "rubric": rubric}),
        &[
            ("Bo", "DRAFT 1\nThe total is nine."),
            ("Cy", "VERDICT: FAIL\n- Rigour: FAIL — careless\nREQUIRED IMPROVEMENTS:\n- [end] Redo the total."),
            ("Bo", "DRAFT 2\nThe total is ten."),
            ("Cy", "VERDICT: PASS\n- Rigour: PASS — they agree"),
        ],
    );
    for format in [Format::Md, Format::Html] {
        let (convener, creator) = (exported(&table, "Ada", format), exported(&table, "Bo", format));
        let summary = convener.split("Transcript").next().unwrap();
        for said in [
            "Run 1: SHIP",
            "Sums agree",
            "Round 1 · draft 1 · FAIL",
            "Cy: PASS",
            "1 major",
            "they agree",
            "“nine” to “ten”",
        ] {
            assert!(summary.contains(said), "{said} in {summary}");
        }
        assert!(creator.contains("Redo the total.") && creator.contains("tally sealed") && !creator.contains("Rigour"));
    }
    let csv = exported(&table, "Ada", Format::Csv);
    assert!(
        csv.starts_with("\u{feff}run,id,")
            && csv.ends_with("\r\n1,r1/Cy/1,1,1,Cy,major,no,Redo the total.,end,,,no,no,4,\r\n"),
        "{csv}"
    );
}
