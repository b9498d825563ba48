//! What each export says, and what none may say.

use critroom_reports::export::Format;
use serde_json::json;

use crate::{exported, played, player::MARK, random_rooms, table::Table};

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

#[test]
fn a_transcript_says_of_each_run_whether_it_was_approved() {
    let posts = [
        ("Bo", "DRAFT 1: plan"),
        ("Cy", "ABSTAIN"),
        ("Ada", "CONVENED"),
        ("Bo", "DRAFT 1: plan"),
        ("Cy", "CRITIQUE · draft 1 · PASS"),
        ("Ada", "CONVENED"),
    ];
    let text =
        exported(&played("Ada=convener, Bo=creator, Cy=critic", json!({"max_rounds": 1}), &posts), "Bo", Format::Txt);
    assert_eq!(
        text.lines().filter(|line| line.starts_with("Run ")).collect::<Vec<_>>(),
        [
            "Run 1 was not approved: the round limit was reached.",
            "Run 2 was approved: every critic left on the roster passed.",
            "Run 3 has not ended."
        ]
    );
}

#[test]
fn what_happens_after_a_run_does_not_change_what_is_said_of_it() {
    let fail = "## Verdict: FAIL\n## Score: 20\n## Major\n1. No date.\n## Evidence checked\nAll.";
    let settings = json!({"preset": "panel", "rubric": "copy", "min_score": 61, "brief": "For the shop"});
    let posts = [("Bo", "DRAFT 1: plan"), ("Cy", fail), ("Ada", "STOP")];
    let mut table = played("Ada=convener, Bo=creator, Cy=critic", settings, &posts);
    let said = |table: &Table| {
        let log = exported(table, "Bo", Format::Md);
        log[log.find("## Run 1").unwrap()..].split("\n## ").next().unwrap().to_owned()
    };
    let at_the_end = said(&table);
    table.change(json!({"min_score": 97, "rubric": "website", "brief": "For the web"})).unwrap();
    table.post("Cy", "LEAVING · critic").unwrap();
    assert_eq!(said(&table), at_the_end);
    assert_eq!(json!(table.view("Bo").ended_with)["min_score"], 61);
    table.post("Ada", "CONVENED").unwrap();
    assert!(said(&table) == at_the_end && at_the_end.contains("score of 61") && table.view("Bo").ended_with.is_none());
}

#[test]
fn a_dispute_stands_beside_its_round_s_escalation_and_ruling() {
    let posts = [
        ("Bo", "DRAFT 1: plan"),
        ("Cy", "DECISION · draft 1 · Cy · weak\nSECURITY: the key is in the file"),
        ("Ada", "RULING · continue · move the key"),
        ("Bo", "DISPUTE · it is a test key"),
        ("Ada", "RULING · abandon · no way"),
    ];
    let table = played("Ada=convener, Bo=creator, Cy=critic", json!({"preset": "decision"}), &posts);
    let round = json!(table.view("Bo").scorecard.unwrap().rounds[0]);
    assert_eq!((&round["escalation"], &round["ruling"]["reason"]), (&json!("security"), &json!("move the key")));
    let story = "- Escalated: security\n- Ruling: continue: move the key\n- Disputed: by Bo: it is a test key\n- Ruling: abandon: no way";
    assert!(exported(&table, "Bo", Format::Md).contains(story));
}
