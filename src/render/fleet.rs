//! A fleet's plan as an animated SVG.

use std::fmt::{self, Display, Formatter};

use super::Scene;
use super::svg::backdrop;
use crate::maze::{Cell, Grid};

const TICKS_A_SECOND: f64 = 4.0;
/// A longer plan is played faster.
const MOST_SECONDS: f64 = 60.0;

/// Each path is an agent's cell at each tick, to its arrival. Agents are discs, and goals squares.
pub fn fleet_svg<'a>(maze: &'a Grid, blocked: &'a [Cell], paths: &'a [Vec<Cell>]) -> impl Display {
    fmt::from_fn(move |f| {
        backdrop(
            f,
            &Scene {
                blocked,
                ..Scene::of(maze)
            },
        )?;
        let makespan = paths.iter().map(Vec::len).max().unwrap_or(1) - 1;
        // The end is held for a moment before it starts again.
        let ticks = makespan + makespan / 20 + 2;
        let colour = |agent: usize| format!("hsl({},70%,42%)", agent * 137 % 360);

        writeln!(f, r#"<g transform="translate(.5 .5)">"#)?;
        writeln!(f, r#"<g fill="none" stroke-width=".08">"#)?;
        for (agent, path) in paths.iter().enumerate() {
            let (Cell { row, col }, stroke) = (path[path.len() - 1], colour(agent));
            writeln!(
                f,
                r#"<path stroke="{stroke}" d="M{col} {row}m-.42-.42h.84v.84h-.84z"/>"#
            )?;
        }
        writeln!(f, "</g>")?;
        for (agent, path) in paths.iter().enumerate() {
            let (Cell { row, col }, fill) = (path[0], colour(agent));
            write!(
                f,
                r#"<circle r=".34" fill="{fill}" transform="translate({col} {row})">"#
            )?;
            write!(f, "<title>Agent {agent}</title>")?;
            motion(f, path, ticks)?;
            writeln!(f, "</circle>")?;
        }
        writeln!(f, "</g>\n</svg>")
    })
}

/// A key frame wherever the agent starts, stops or turns.
fn motion(f: &mut Formatter, path: &[Cell], ticks: usize) -> fmt::Result {
    let at = |tick: usize| path[tick.min(path.len() - 1)];
    let heading = |tick: usize| {
        let (from, to) = (at(tick - 1), at(tick));
        (to.row.wrapping_sub(from.row), to.col.wrapping_sub(from.col))
    };
    let changes = (1..path.len()).filter(|&tick| heading(tick) != heading(tick + 1));
    let frames: Vec<_> = [0].into_iter().chain(changes).chain([ticks]).collect();
    let list = |entry: &dyn Fn(usize) -> String| {
        let entries: Vec<_> = frames.iter().map(|&tick| entry(tick)).collect();
        entries.join(";")
    };
    let values = list(&|tick| format!("{} {}", at(tick).col, at(tick).row));
    let digits = ticks.ilog10() as usize + 3;
    let times = list(&|tick| format!("{:.digits$}", tick as f64 / ticks as f64));
    let seconds = (ticks as f64 / TICKS_A_SECOND).min(MOST_SECONDS);
    write!(
        f,
        r#"<animateTransform attributeName="transform" type="translate" dur="{seconds}s" repeatCount="indefinite" values="{values}" keyTimes="{times}"/>"#
    )
}
