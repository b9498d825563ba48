//! The chart: a panel of bars for each figure that the servers are compared on.

use maud::{Markup, html};

use crate::{
    figures::{Figure, Figures, rounded},
    peers::Peer,
    workloads::{ACKS, DELIVERIES, MEDIAN, MEMORY, P99},
};

const PANELS: [(&str, &str, &str, &str); 5] = [
    ("chat", ACKS, "200 busy rooms: acknowledged posts a second", "higher is better"),
    ("chat", P99, "200 busy rooms: p99 from post to ack, ms", "lower is better"),
    ("quiet", MEDIAN, "One quiet room: median from post to last delivery, ms", "lower is better"),
    ("crowd", DELIVERIES, "One room of 1,000: deliveries a second", "higher is better"),
    ("idle", MEMORY, "5,000 idle sockets: KiB each", "lower is better"),
];
const WIDTH: usize = 720;
const ROW: usize = 22;
const BARS_LEFT: f64 = 160.0;
const BARS_WIDTH: f64 = 480.0;

pub(crate) fn svg(figures: &Figures) -> String {
    let mut height = 8;
    let mut panels = Vec::new();
    for (workload, measure, title, better) in PANELS {
        let is_shown = |figure: &&Figure| (figure.workload, figure.measure) == (workload, measure);
        let rows: Vec<_> = figures.iter().filter(is_shown).collect();
        if !rows.is_empty() {
            panels.push(html! { g transform={ "translate(0 " (height) ")" } { (panel(title, better, &rows)) } });
            height += (rows.len() + 2) * ROW;
        }
    }
    let chart = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(height + ROW) font-family="sans-serif" font-size="13" {
            title { "critroom beside its peers" }
            rect width="100%" height="100%" fill="#fff" {}
            @for panel in panels { (panel) }
            text x="16" y=(height + 8) fill="#555" { "Bars are medians. Lines run from the lowest turn to the highest." }
        }
    };
    chart.into_string() + "\n"
}

fn panel(title: &str, better: &str, rows: &[&Figure]) -> Markup {
    let most = rows.iter().map(|figure| figure.highest).fold(f64::MIN_POSITIVE, f64::max);
    let x = |value: f64| (BARS_LEFT + value / most * BARS_WIDTH).round();
    html! {
        text x="16" y="18" { tspan font-weight="bold" { (title) } tspan dx="8" fill="#555" { (better) } }
        @for (row, figure) in rows.iter().enumerate() {
            @let colour = if figure.subject == Peer::Critroom.name() { "#2f7ed8" } else { "#c3c8cf" };
            g transform={ "translate(0 " ((row + 1) * ROW + 6) ")" } {
                text x=(BARS_LEFT - 8.0) y="13" text-anchor="end" { (figure.subject) }
                rect x=(BARS_LEFT) width=(x(figure.median) - BARS_LEFT) height="16" fill=(colour) {}
                line x1=(x(figure.lowest)) x2=(x(figure.highest)) y1="8" y2="8" stroke="#222" {}
                text x=(x(figure.highest) + 6.0) y="13" { (rounded(figure.median)) }
            }
        }
    }
}
