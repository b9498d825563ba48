//! The records that each release wrote still verify.
//!
//! A change that fails here has changed a released version of the rules. docs/architecture.md says how to change a rule.

use std::collections::BTreeSet;

use critroom_reports::verify;
use critroom_testkit::frozen::{entry, records, releases};

#[test]
fn every_record_of_every_release_verifies() {
    for release in releases() {
        let (records, mut kinds) = (records(&release), BTreeSet::new());
        for record in &records {
            let report = verify::record(record.as_bytes(), None, &[]).unwrap();
            assert!(report.is_sound() && report.sealed == 0, "{}: {report:?}", release.display());
            kinds.extend(record.lines().map(|line| entry(line).kind.to_string()));
        }
        assert!(records.len() > 300 && kinds.len() >= 26, "{} records of {kinds:?}", records.len());
    }
}
