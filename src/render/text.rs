//! The scene for a terminal. Each kind of cell has its own glyph, so colour only adds emphasis.

use std::fmt::Write;

use anstyle::{Ansi256Color, AnsiColor, Style};

use super::Scene;
use super::canvas::Canvas;
use super::{legend, palette};
use crate::maze::{Cell, Grid, Move};

#[derive(Clone, Copy)]
enum Mark {
    /// Floor, a wall, the agent, a blocked cell or a visit.
    Background(palette::Ink),
    /// A cell of the route, with an arrow to the next.
    Route(char),
    Start,
    /// The start as it was asked for.
    Snapped,
    Goal,
}

const WALL: Mark = Mark::Background(palette::WALL);
const FLOOR: Mark = Mark::Background(palette::FLOOR);

impl Mark {
    /// `layer` is the glyph of what the maze has in this cell.
    fn glyph(self, layer: char) -> char {
        match self {
            Self::Background(palette::AGENT) => '░',

            Self::Background(palette::BLOCKED) => 'x',
            Self::Background(palette::FIRST_SHADE..) => '·',
            Self::Background(_) => layer,
            Self::Snapped => 's',
            Self::Route(arrow) => arrow,
            Self::Start => 'S',
            Self::Goal => 'G',
        }
    }

    fn style(self) -> Style {
        /// Blues of the 256-colour cube, from early visits to late ones.
        const BLUES: [u8; 6] = [17, 18, 19, 25, 31, 38];
        match self {
            Self::Background(palette::AGENT) | Self::Snapped => AnsiColor::Green.on_default(),
            Self::Background(palette::BLOCKED) => AnsiColor::Magenta.on_default(),
            Self::Background(..palette::FIRST_SHADE) => Style::new(),
            Self::Background(shade) => {
                let rank = usize::from(shade - palette::FIRST_SHADE) * BLUES.len();
                AnsiColor::White.on(Ansi256Color(BLUES[rank / usize::from(palette::SHADES)]))
            }
            Self::Route(_) => AnsiColor::Black.on(Ansi256Color(214)),
            Self::Start => AnsiColor::Black.on(AnsiColor::BrightGreen).bold(),
            Self::Goal => AnsiColor::Black.on(AnsiColor::BrightCyan).bold(),
        }
    }
}

/// Draws two columns and a line for each cell or, with walls between cells, four and two.
///
/// A cell's second column always shows its layer.
pub fn text(scene: &Scene) -> String {
    let cells: Vec<_> = marks(scene)
        .into_iter()
        .zip(legend::glyphs(scene.maze))
        .collect();
    let (rows, mut pen) = (
        cells.chunks_exact(scene.maze.width() as usize),
        Pen::default(),
    );
    if scene.maze.inner_walls().is_some() {
        draw_rooms(&mut pen, scene.maze, rows);
    } else {
        for row in rows {
            for &(mark, layer) in row {
                pen.put(mark, mark.glyph(layer));
                pen.put(mark, layer);
            }
            pen.end_line();
        }
    }
    pen.text + &legend::legend(scene.maze)
}

fn marks(scene: &Scene) -> Vec<Mark> {
    const ARROWS: [[char; 3]; 3] = [['↖', '↑', '↗'], ['←', '*', '→'], ['↙', '↓', '↘']];
    let inks = Canvas::background(scene).inks;
    let mut marks: Vec<_> = inks.into_iter().map(Mark::Background).collect();
    let arrows = scene.steps().map(|step| {
        let (down, right) = super::heading(step);
        let [down, right] = [down, right].map(|change| (change.signum() + 1) as usize);
        (
            step.0,
            Mark::Route(if scene.is_jump(step) {
                '↷'
            } else {
                ARROWS[down][right]
            }),
        )
    });
    let end = scene.path.last().map(|&cell| (cell, Mark::Route('*')));
    let goals = scene.goals.iter().map(|&cell| (cell, Mark::Goal));
    // A link's source keeps its jump.
    let turns = scene
        .waypoints
        .iter()
        .filter(|&&cell| scene.maze.links_from(cell).is_empty());
    let turns = turns.map(|&cell| (cell, Mark::Route('o')));
    let asked = scene.snapped_from.map(|cell| (cell, Mark::Snapped));
    let start = scene.start.map(|cell| (cell, Mark::Start));
    for (cell, mark) in arrows
        .chain(turns)
        .chain(end)
        .chain(asked)
        .chain(goals)
        .chain(start)
    {
        if scene.maze.contains(cell) {
            marks[scene.maze.offset(cell)] = mark;
        }
    }
    marks
}

fn draw_rooms<'a>(pen: &mut Pen, maze: &Grid, rows: impl Iterator<Item = &'a [(Mark, char)]>) {
    pen.plain(&"+---".repeat(maze.width() as usize));
    pen.plain("+\n");
    for (marks, row) in rows.zip(0..) {
        let is_walled = |col, step: Move| {
            let cell = Cell::new(row, col);
            !maze.contains(step.from(cell)) || maze.has_wall_between(cell, step)
        };
        pen.plain("|");
        for (&(mark, layer), col) in marks.iter().zip(0..) {
            for glyph in [layer, mark.glyph(layer), layer] {
                pen.put(mark, glyph);
            }
            pen.plain(if is_walled(col, Move::E) { "|" } else { " " });
        }
        pen.plain("\n+");
        for col in 0..maze.width() {
            pen.plain(if is_walled(col, Move::S) {
                "---+"
            } else {
                "   +"
            });
        }
        pen.end_line();
    }
}

/// Writes escape codes only where the style changes.
#[derive(Default)]
struct Pen {
    text: String,
    style: Style,
}

impl Pen {
    fn put(&mut self, mark: Mark, glyph: char) {
        let style = mark.style();
        if style != self.style {
            // Writing to a string cannot fail.
            let _ = write!(self.text, "{:#}{style}", self.style);
            self.style = style;
        }
        self.text.push(glyph);
    }

    fn plain(&mut self, text: &str) {
        text.chars().for_each(|glyph| self.put(WALL, glyph));
    }

    fn end_line(&mut self) {
        self.put(FLOOR, '\n');
    }
}
