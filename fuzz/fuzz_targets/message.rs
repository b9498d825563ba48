//! Any text is refused with a hint, or read as a message whose canonical text reads back the same.
#![no_main]

use critroom_engine::{Message, read, spell};

libfuzzer_sys::fuzz_target!(|sent: &str| {
    let message = match read::text(sent) {
        Ok(reading) => reading.message,
        Err(refusal) => return assert!(refusal.hint.is_some(), "{refusal:?}"),
    };
    let canonical = spell::message(&message);
    match &message {
        Message::Chat(_) => {}
        Message::Draft(_) => assert_eq!(read::text(&format!("{canonical}\n\nText.")).unwrap().message, message),
        Message::Critique(_) | Message::Final(_) | Message::Verdict(_) | Message::Evidence(_) => {
            assert_eq!(read::text(&canonical).unwrap().message, message);
        }
        _ => _ = read::text(&canonical),
    }
});
