//! The figures as one page that needs no script and no other file.

use super::{CLASSES, HEAD, LEGEND, Nativeness, PARTS, Statistics};

const STYLE: &str = include_str!("page.css");

/// A chart's bar: its label, the length that fills the track, and the length of each segment.
type Bar<'a> = (&'a str, usize, Vec<usize>);

/// The figures as a self-contained HTML page with charts.
pub fn to_html(all: &[Statistics]) -> String {
    let each = if all.len() > 1 { &all[..all.len() - 1] } else { all };
    let most = each.iter().map(|figures| figures.ops.total).max().unwrap_or(0);
    let mut charts =
        chart("Ops in each dialect", &["ops"], each.iter().map(|one| (one.name.as_str(), most, vec![one.ops.total])));
    charts += &native_chart("Ops that need native code", all, |figures| figures.ops);
    charts += &native_chart("Types that need native code", all, |figures| figures.types);
    for (part, (name, _)) in PARTS.iter().enumerate() {
        let bars = all.iter().map(|figures| (figures.name.as_str(), figures.ops.total, figures.spreads[part].to_vec()));
        charts += &chart(&format!("Ops by their number of {name}"), &CLASSES, bars);
    }
    let row = |tag: &str, cells: &[String]| {
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    let table =
        row("th", &HEAD.map(String::from)) + &all.iter().map(|figures| row("td", &figures.cells())).collect::<String>();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Dialect statistics</title>\n<style>\n{STYLE}</style>\n\
         <h1>Dialect statistics</h1>\n<main>\n{charts}</main>\n<table>\n{table}</table>\n<p>{LEGEND}</p>\n</html>\n"
    )
}

fn native_chart(title: &str, all: &[Statistics], kind: fn(&Statistics) -> Nativeness) -> String {
    let bars = all.iter().map(|figures| {
        let Nativeness { total, syntax, verifier, either } = kind(figures);
        (
            figures.name.as_str(),
            total,
            vec![total - either, either - syntax, either - verifier, syntax + verifier - either],
        )
    });
    chart(title, &["none", "verifier", "syntax", "both"], bars)
}

/// Stacked bars, without those that would be empty.
fn chart<'a>(title: &str, series: &[&str], bars: impl Iterator<Item = Bar<'a>>) -> String {
    let bar = |(label, full, lengths): Bar| {
        let segment = |(index, &length): (usize, &usize)| {
            let (share, name) = (100.0 * length as f64 / full as f64, series[index]);
            format!(r#"<i class="s{index}" style="width:{share:.1}%" title="{name}: {length}">{length}</i>"#)
        };
        let segments: String = lengths.iter().enumerate().filter(|(_, length)| **length > 0).map(segment).collect();
        format!("<b>{}</b><div>{segments}</div>\n", escape(label))
    };
    let bars: String = bars.filter(|bar| bar.2.iter().any(|&length| length > 0)).map(bar).collect();
    let legend: String =
        series.iter().enumerate().map(|(index, name)| format!(r#"<i class="s{index}">{name}</i>"#)).collect();
    if bars.is_empty() {
        bars
    } else {
        format!("<section><h2>{title}</h2><p>{legend}</p><figure>\n{bars}</figure></section>\n")
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
