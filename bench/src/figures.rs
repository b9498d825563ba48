//! The measurements of a run, each taken once a turn, and their tables.

use std::fmt::{self, Write};

use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Figure {
    pub(crate) workload: &'static str,
    /// A server, or one case of critroom.
    pub(crate) subject: &'static str,
    pub(crate) measure: &'static str,
    pub(crate) median: f64,
    pub(crate) lowest: f64,
    pub(crate) highest: f64,
    /// In the order taken.
    samples: Vec<f64>,
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}–{})", rounded(self.median), rounded(self.lowest), rounded(self.highest))
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Figures(Vec<Figure>);

impl Figures {
    /// Keeps one turn's samples, and shows them as progress.
    pub(crate) fn add(&mut self, workload: &'static str, subject: &'static str, samples: &[(&'static str, f64)]) {
        let shown: Vec<_> = samples.iter().map(|(measure, value)| format!("{} {measure}", rounded(*value))).collect();
        eprintln!("{workload}, {subject}: {}", shown.join("; "));
        for &(measure, value) in samples {
            let index = self.position(workload, subject, measure).unwrap_or_else(|| {
                self.0.push(Figure {
                    workload,
                    subject,
                    measure,
                    median: 0.0,
                    lowest: 0.0,
                    highest: 0.0,
                    samples: vec![],
                });
                self.0.len() - 1
            });
            let figure = &mut self.0[index];
            figure.samples.push(value);
            let mut sorted = figure.samples.clone();
            sorted.sort_by(f64::total_cmp);
            let last = sorted.len() - 1;
            figure.median = f64::midpoint(sorted[last / 2], sorted[last.div_ceil(2)]);
            (figure.lowest, figure.highest) = (sorted[0], sorted[last]);
        }
    }

    fn position(&self, workload: &str, subject: &str, measure: &str) -> Option<usize> {
        self.0
            .iter()
            .position(|figure| (figure.workload, figure.subject, figure.measure) == (workload, subject, measure))
    }

    pub(crate) fn get(&self, workload: &str, subject: &str, measure: &str) -> Option<&Figure> {
        Some(&self.0[self.position(workload, subject, measure)?])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Figure> {
        self.0.iter()
    }

    /// A Markdown table for each workload, of medians with their lowest and highest.
    pub(crate) fn tables(&self) -> Result<String, fmt::Error> {
        let mut text = String::new();
        for workload in distinct(self.iter().map(|figure| figure.workload)) {
            let figures = || self.iter().filter(|figure| figure.workload == workload);
            let measures = distinct(figures().map(|figure| figure.measure));
            writeln!(text, "| {workload} | {} |\n|---|{}", measures.join(" | "), "--:|".repeat(measures.len()))?;
            for subject in distinct(figures().map(|figure| figure.subject)) {
                let cell = |measure| self.get(workload, subject, measure).map(Figure::to_string).unwrap_or_default();
                writeln!(
                    text,
                    "| {subject} | {} |",
                    measures.iter().copied().map(cell).collect::<Vec<_>>().join(" | ")
                )?;
            }
            text.push('\n');
        }
        Ok(text)
    }
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}

/// To three significant digits at most, which is more than any figure here repeats to.
pub(crate) fn rounded(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        ..999.5 => format!("{value:.0}"),
        _ => {
            let step = 10_f64.powi(value.log10() as i32 - 2);
            let whole = ((value / step).round() * step) as u64;
            format!("{},{:03}", whole / 1000, whole % 1000)
        }
    }
}
