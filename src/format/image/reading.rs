//! From a picture's pixels to a maze: what kind of picture it is, and which reading of it holds.

use super::body::{self, Masonry, Scope, Widths};
use super::markers::Colours;
use super::outline::Outline;
use super::pixels::Pixels;
use super::plane::Plane;
use super::tones::{Cut, Tones};
use super::{ends, lighting, margin, pieces};
use crate::error::{Error, Result, Setting};
use crate::format::bounds::Bounds;
use crate::format::legend::{Legend, Meaning};
use crate::maze::{Grid, Markers, WALL};

/// A picture that is narrower has a pixel a cell.
const SMALLEST_DRAWING: usize = 24;

/// Levels, hues, two readings of two planes each, two spare planes, and two bytes of clearance.
pub fn memory_bound(pixels: usize) -> usize {
    10 * pixels + pieces::memory_bound(pixels)
}

pub fn read(pixels: Pixels, legend: &Legend, bounds: Bounds) -> Result<Grid> {
    let picture = Sheet::new(pixels, legend, bounds)?;
    bounds.poll()?;
    let is_narrow = |cells: &Plane| Widths::of(cells, cells.bounds()).corridor == 1;
    let cells = picture.walls(Cut::HALF);
    let is_small = cells.width.min(cells.height()) < SMALLEST_DRAWING;
    if is_small || (is_narrow(&cells) && margin::is_framed(&cells)) {
        let is_pale = is_small || picture.tones.is_crisp();
        let cells = if is_pale {
            picture.walls(Cut::PALE)
        } else {
            cells
        };
        return if is_small {
            picture.plain(cells)
        } else {
            picture.floor(cells)
        };
    }
    drop(cells);
    let Attempt { cells, shape } = picture.best_attempt()?;
    match shape {
        Shape::Outlined(outline) => picture.drawing(cells, &outline),
        Shape::Cells => picture.floor(cells),
        Shape::Unclear => {
            if picture.is_blurred() {
                picture
                    .colours
                    .check_joined(&picture.colours.markers()?, &cells)?;
            }
            Ok(picture.plain(cells)?.with_openings(Vec::new()))
        }
    }
}

struct Sheet<'a> {
    /// Walls are dark here, and the paper is even.
    levels: Plane,
    tones: Tones,
    is_photograph: bool,
    /// The lightest level of a wall, if the caller gave it. Then nothing is second-guessed.
    threshold: Option<i16>,
    colours: Colours,
    bounds: Bounds<'a>,
}

struct Attempt {
    cells: Plane,
    shape: Shape,
}

enum Shape {
    Outlined(Outline),
    /// A floor with obstacles, or a pixel a cell. The border rules of any grid apply.
    Cells,
    /// A drawing whose outline was not found.
    Unclear,
}

impl Attempt {
    fn outline(&self) -> Option<&Outline> {
        match &self.shape {
            Shape::Outlined(outline) => Some(outline),
            _ => None,
        }
    }

    /// Whether it is sound, and has the openings of a puzzle.
    fn is_puzzle(&self) -> bool {
        self.outline().is_some_and(is_puzzle)
    }

    fn is_sound(&self) -> bool {
        self.outline().is_some_and(Outline::is_sound)
    }
}

impl<'a> Sheet<'a> {
    fn new(
        Pixels { mut levels, hues }: Pixels,
        legend: &Legend,
        bounds: Bounds<'a>,
    ) -> Result<Self> {
        let is = |colour, meaning| legend.named(colour) == Some(meaning);
        let mut threshold = legend.options.threshold.map(i16::from);
        if is("black", Meaning::Open) && is("white", Meaning::Open) {
            threshold = Some(-1);
        } else if is("black", Meaning::Open) || is("white", Meaning::Wall) {
            levels = levels.map(|level| 255 - level);
            threshold = threshold.map(|level| 254 - level);
        }
        let mut tones = Tones::of(&levels);
        bounds.poll()?;
        let is_photograph = threshold.is_none()
            && !tones.is_crisp()
            && levels.width.min(levels.height()) >= SMALLEST_DRAWING
            && lighting::is_uneven(&levels, tones.lightest_solid());
        if is_photograph {
            let is_told = ["black", "white"]
                .iter()
                .any(|it| legend.named(it).is_some());
            if !is_told && lighting::has_light_lines(&levels) {
                return Err(Error::invalid(
                    "the picture seems to have light lines on a dark floor",
                )
                .because("UNCLEAR_WALLS")
                .advise_setting("take them for walls", &[(Setting::Walls, "white")])
                .advise_setting("take the dark for walls", &[(Setting::Walls, "black")]));
            }
            lighting::even_out(&mut levels);
            tones = Tones::of(&levels);
        }
        bounds.poll()?;
        // A camera leaves specks of colour, and a pen's ink is blue in places.
        let speck = if is_photograph {
            levels.bounds().extent() as usize / 150
        } else {
            0
        };
        let is_dark = |level| !tones.is_light(level);
        let colours = Colours::find(hues, &levels, is_dark, speck * speck, legend);
        Ok(Self {
            levels,
            tones,
            is_photograph,
            threshold,
            colours,
            bounds,
        })
    }

    fn walls(&self, cut: Cut) -> Plane {
        let mut cells = match self.threshold {
            Some(threshold) => (self.levels).map(|level| u8::from(i16::from(level) <= threshold)),
            None => self.tones.walls(&self.levels, cut),
        };
        if self.is_blurred() {
            let is_light = |at: usize| self.tones.is_light(self.levels.bytes[at]);
            self.colours.clear_halos(&mut cells, is_light);
        }
        self.colours.paint(&mut cells);
        cells
    }

    fn is_blurred(&self) -> bool {
        self.threshold.is_none() && !self.tones.is_crisp()
    }

    /// Tries the readings with the most walls first, since a route through a wall is the worst
    /// mistake, and takes the first that hangs together as a maze.
    fn best_attempt(&self) -> Result<Attempt> {
        if self.threshold.is_some() {
            return self.attempt(self.walls(Cut::PALE));
        }
        let faint = self.tones.has_faint_ink().then_some(Cut::FAINT);
        for cut in self
            .tones
            .past_surround(&self.levels)
            .into_iter()
            .chain(faint)
        {
            let reading = self.attempt(self.walls(cut))?;
            if reading.is_puzzle() {
                return Ok(reading);
            }
        }
        let cells = self.walls(Cut::PALE);
        let reach = if self.is_photograph {
            Scope::ClearOfEdge
        } else {
            Scope::Among
        };
        let body = self.is_blurred().then(|| {
            let body = Masonry::find(&cells, reach).filter(|body| body.is_intricate);
            body.or_else(|| Masonry::find(&cells, Scope::Among))
        });
        let Some(widths) = body.flatten().map(|body| body.widths) else {
            return self.attempt(cells);
        };
        let mended = |mut cells: Plane| -> Result<Option<Attempt>> {
            widths.mend(&mut cells);
            self.colours.paint(&mut cells);
            Ok(Some(self.attempt(cells)?).filter(Attempt::is_sound))
        };
        let length = (widths.corridor * 2 / 3).max(5);
        if !self.is_photograph
            && let Some(lined) = self.tones.with_faint_lines(&self.levels, &cells, length)
            && let Some(reading) = mended(lined)?
        {
            return Ok(reading);
        }
        if widths.corridor > 4 {
            return mended(cells.clone())?.map_or_else(|| self.attempt(cells), Ok);
        }
        // Blur closes corridors as narrow as these.
        let pale = self.attempt(cells)?;
        if pale.is_sound() {
            return Ok(pale);
        }
        let half = self.attempt(self.walls(Cut::HALF))?;
        Ok(if half.is_sound() || pale.outline().is_none() {
            half
        } else {
            pale
        })
    }

    fn attempt(&self, mut cells: Plane) -> Result<Attempt> {
        self.bounds.poll()?;
        if !self.colours.has_a_pair() {
            body::trim_edge_lines(&mut cells);
        }
        let shape = self.shape(&cells)?;
        Ok(Attempt { cells, shape })
    }

    fn shape(&self, cells: &Plane) -> Result<Shape> {
        let is_plain = !self.is_photograph && self.tones.has_two_tones();
        let no_outline = |is_line_art: bool| {
            if is_plain && !is_line_art {
                Shape::Cells
            } else {
                Shape::Unclear
            }
        };
        let outline_of = |body: Masonry| {
            self.bounds.poll()?;
            if body.is_intricate || body.is_dominant {
                Outline::find(body, self.bounds)
            } else {
                Ok(None)
            }
        };
        if self.is_photograph
            && let Some(body) = Masonry::find(cells, Scope::ClearOfEdge)
            && let Some(outline) =
                outline_of(body)?.filter(|it| it.is_sound() && it.openings.len() <= 2)
        {
            return Ok(Shape::Outlined(outline));
        }
        let Some(body) = Masonry::find(cells, Scope::Annexes) else {
            return Ok(no_outline(false));
        };
        let Widths { corridor, wall } = body.widths;
        let is_line_art = body.is_intricate && corridor >= 3 * wall;
        let is_cropped = body.bounds == cells.bounds();
        let may_be_framed = body.has_annex && !self.colours.has_a_pair();
        let mut outline = outline_of(body)?;
        // What was taken for an outer wall may be the page's frame.
        if may_be_framed
            && !outline.as_ref().is_some_and(is_puzzle)
            && let Some(body) = Masonry::find(cells, Scope::Among)
        {
            outline = outline_of(body)?.filter(is_puzzle).or(outline);
        }
        let Some(outline) = outline else {
            return Ok(no_outline(is_line_art));
        };
        let outside = outline.outside_area();
        let has_a_pixel_a_cell = corridor == 1 && 10 * outside < cells.bytes.len();
        let has_a_ring_of_cells = outside == 0 && cells.bytes[cells.width + 1] != WALL;
        Ok(
            if is_plain && (has_a_pixel_a_cell || has_a_ring_of_cells && self.tones.is_crisp()) {
                Shape::Cells
            } else if is_cropped && !is_line_art && outline.openings.len() > 4 {
                // Corridors run along the picture's edge.
                no_outline(false)
            } else {
                Shape::Outlined(outline)
            },
        )
    }

    fn plain(&self, mut cells: Plane) -> Result<Grid> {
        let mut markers = self.colours.markers()?;
        margin::mark(&mut cells, &mut markers);
        Ok(grid(cells).with_markers(markers))
    }

    /// The border rules apply, unless they might lead along light walls on a dark floor.
    fn floor(&self, cells: Plane) -> Result<Grid> {
        let (is_dark, is_negative) = (is_mostly_dark(&cells), self.may_be_negative(&cells));
        let maze = self.plain(cells)?;
        let is_lost = is_dark
            && !maze
                .default_endpoints()
                .start
                .is_some_and(|start| maze.is_open(start));
        Ok(if is_negative || is_lost {
            maze.with_openings(Vec::new())
        } else {
            maze
        })
    }

    /// Whether a light line runs round a dark picture, as a light outer wall would.
    fn may_be_negative(&self, cells: &Plane) -> bool {
        let rim = || cells.bounds().rim();
        let light = rim().filter(|&cell| cells.get(cell) != WALL).count();
        self.threshold.is_none() && 2 * light > rim().count() && is_mostly_dark(cells)
    }

    fn drawing(&self, mut cells: Plane, outline: &Outline) -> Result<Grid> {
        let markers = match self.colours.markers() {
            Err(_) if self.colours.lie_mostly(|cell| outline.is_outside(cell)) => {
                Markers::default()
            }
            markers => markers?,
        };
        // In a crisp drawing, "no route" is the truth and not a smudge.
        let is_sure = (outline.is_sound() || !self.is_blurred()) && !self.may_be_negative(&cells);
        if self.is_blurred() {
            // A marker with a dark rim is walled in by it.
            for marker in self.colours.marker_bounds() {
                outline.clear_loose(&mut cells, marker);
            }
            self.colours.check_joined(&markers, &cells)?;
        }
        if is_puzzle(outline) {
            outline.clear_signs(&mut cells);
        }
        outline.mark_margin(&mut cells);
        outline.open_porches(&mut cells);
        let maze = grid(cells);
        let markers = ends::choose(&maze, outline, markers, is_sure);
        let openings = outline.openings.iter().map(|opening| opening.middle);
        Ok(maze.with_markers(markers).with_openings(openings.collect()))
    }
}

fn is_puzzle(outline: &Outline) -> bool {
    outline.is_sound() && matches!(outline.openings.len(), 1 | 2)
}

fn is_mostly_dark(cells: &Plane) -> bool {
    3 * cells.count(WALL) > 2 * cells.bytes.len()
}

fn grid(cells: Plane) -> Grid {
    Grid::new(cells.height() as u32, cells.width as u32, cells.bytes)
}
