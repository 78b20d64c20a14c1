//! The scene as an SVG, one unit to a cell.

use std::fmt::{self, Display, Formatter};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Scene;
use super::canvas::Canvas;
use super::palette::{self, Ink};
use super::png::Picture;
use crate::maze::{Cell, Grid, Move};

/// Beyond this, walls as shapes would take megabytes and stall a viewer, so they become a bitmap.
const MOST_CELLS_AS_SHAPES: usize = 1 << 16;

pub fn svg(scene: &Scene) -> String {
    Svg(scene).to_string()
}

struct Svg<'a>(&'a Scene<'a>);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scene = self.0;
        let (height, width) = (scene.maze.height(), scene.maze.width());
        let side = f64::from(height.max(width));
        let [shown_width, shown_height] =
            [width, height].map(|cells| (f64::from(cells) * (1000.0 / side).min(48.0)).ceil());
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{shown_width}" height="{shown_height}" viewBox="0 0 {width} {height}">"#
        )?;
        writeln!(f, "<title>Grid of {height} rows by {width} columns</title>")?;
        let is_large = scene.maze.cells().len() > MOST_CELLS_AS_SHAPES;
        if let Some(Ok(png)) = is_large.then(|| Picture::background(scene).encode()) {
            let data = BASE64_STANDARD.encode(png);
            writeln!(
                f,
                r#"<image width="{width}" height="{height}" style="image-rendering:pixelated" href="data:image/png;base64,{data}"/>"#
            )?;
        } else {
            cells(f, &Canvas::background(scene))?;
            inner_walls(f, scene.maze)?;
        }
        // From here on, whole coordinates are the middles of cells.
        writeln!(f, r#"<g transform="translate(.5 .5)">"#)?;
        route(f, scene, side / 300.0)?;
        markers(f, scene, (side / 45.0).max(0.75))?;
        writeln!(f, "</g>\n</svg>")
    }
}

fn colour(ink: Ink) -> String {
    let [red, green, blue] = palette::rgb(ink);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// One path for each ink, with a rectangle for each run of cells.
fn cells(f: &mut Formatter, canvas: &Canvas) -> fmt::Result {
    let floor = colour(palette::FLOOR);
    writeln!(f, r#"<rect width="100%" height="100%" fill="{floor}"/>"#)?;
    for ink in (palette::WALL..palette::INKS).filter(|ink| canvas.inks.contains(ink)) {
        let fill = colour(ink);
        write!(f, r#"<path shape-rendering="crispEdges" fill="{fill}" d=""#)?;
        for (row, inks) in canvas.rows().enumerate() {
            let mut col = 0;
            for run in inks.chunk_by(PartialEq::eq) {
                if run[0] == ink {
                    write!(f, "M{col} {row}h{0}v1h-{0}z", run.len())?;
                }
                col += run.len();
            }
        }
        writeln!(f, r#""/>"#)?;
    }
    Ok(())
}

fn inner_walls(f: &mut Formatter, maze: &Grid) -> fmt::Result {
    if maze.inner_walls().is_none() {
        return Ok(());
    }
    let (height, width, stroke) = (maze.height(), maze.width(), colour(palette::WALL));
    write!(
        f,
        r#"<path fill="none" stroke="{stroke}" stroke-width=".14" stroke-linecap="square" d="M0 0H{width}V{height}H0z"#
    )?;
    for cell in (0..maze.cells().len()).map(|offset| maze.cell_at(offset)) {
        if maze.has_wall_between(cell, Move::E) {
            write!(f, "M{} {}v1", cell.col + 1, cell.row)?;
        }
        if maze.has_wall_between(cell, Move::S) {
            write!(f, "M{} {}h1", cell.col, cell.row + 1)?;
        }
    }
    writeln!(f, r#""/>"#)
}

/// A line for each straight stretch. Where it would be too thin to see, a glow follows it.
fn route(f: &mut Formatter, scene: &Scene, glow: f64) -> fmt::Result {
    let mut steps = scene.steps().peekable();
    let Some(&(Cell { row, col }, _)) = steps.peek() else {
        return Ok(());
    };
    let stroke = colour(palette::ROUTE);
    write!(
        f,
        r#"<g fill="none" stroke="{stroke}" stroke-width=".4" stroke-linecap="round" stroke-linejoin="round"><path id="route" d="M{col} {row}l"#
    )?;
    while let Some(step) = steps.next() {
        let (heading, mut length) = (super::heading(step), 1);
        while (steps.next_if(|&next| super::heading(next) == heading)).is_some() {
            length += 1;
        }
        write!(f, " {} {}", heading.1 * length, heading.0 * length)?;
    }
    write!(f, r#""/>"#)?;
    if glow > 0.5 {
        write!(
            f,
            r##"<use href="#route" stroke-width="{glow:.2}" opacity=".7"/>"##
        )?;
    }
    writeln!(f, "</g>")
}

/// A disc for the start and a square for a goal.
fn markers(f: &mut Formatter, scene: &Scene, size: f64) -> fmt::Result {
    let square = match scene.goals.len() {
        ..=super::FEW_GOALS => size,
        _ => 0.75,
    };
    let stroke = colour(palette::GOAL);
    write!(
        f,
        r#"<path stroke="{stroke}" stroke-width="{square:.2}" stroke-linecap="square" d=""#
    )?;
    for Cell { row, col } in scene.goals.iter().filter(|&&at| scene.maze.contains(at)) {
        write!(f, "M{col} {row}h0")?;
    }
    let (Cell { row, col }, radius, fill) = (scene.start, size / 2.0, colour(palette::START));
    writeln!(f, r#""/>"#)?;
    writeln!(
        f,
        r#"<circle cx="{col}" cy="{row}" r="{radius:.2}" fill="{fill}"/>"#
    )
}
