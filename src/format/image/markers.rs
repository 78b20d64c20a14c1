//! Finds a picture's start and goals among its red, green and blue pixels.

use std::ops::Range;

use super::pixels::{DARK, HUES};
use crate::error::{Error, Result};
use crate::format::legend::{Legend, Meaning};
use crate::format::source::placed;
use crate::maze::{Cell, Markers, OPEN, WALL};

/// A colour with more pixels than this is no marker.
const MOST_PIXELS: usize = 1 << 20;
/// Set in the class of a pixel whose blob is known.
const SEEN: u8 = 8;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;

/// A list for each colour, and the goals.
pub fn memory_bound(pixels: usize) -> usize {
    (HUES.len() + 1) * pixels.min(MOST_PIXELS) * size_of::<Cell>()
}

/// Turns pixel classes into `OPEN` and `WALL`, and gives the markers that were among them.
pub fn take(
    classes: &mut [u8],
    width: usize,
    is_negative: bool,
    legend: &Legend,
) -> Result<Markers> {
    let by_brightness = |class: u8| (class & DARK) ^ u8::from(is_negative);
    if classes.iter().fold(0, |all, class| all | class) <= DARK {
        for class in classes {
            *class = by_brightness(*class);
        }
        return Ok(Markers::default());
    }
    let mut counts = [0; 8];
    for &class in &*classes {
        counts[usize::from(class)] += 1;
    }
    let patches = [RED, GREEN, BLUE].map(|hue| Patches::find(classes, width, hue, &counts));
    let plain_walls = counts[usize::from(!is_negative)];
    let roles = roles(&patches, plain_walls, legend)?;
    for class in classes {
        let role = usize::from(*class >> 1 & 3).checked_sub(1);
        *class = match role.and_then(|hue| roles[hue]) {
            None => by_brightness(*class),
            Some(Meaning::Wall) => WALL,
            Some(_) => OPEN,
        };
    }
    let mut markers = Markers::default();
    for (patches, role) in patches.into_iter().zip(roles) {
        match role {
            Some(Meaning::Start | Meaning::Goal) if patches.count > MOST_PIXELS => {
                return Err(patches.unclear("covers too much to be a marker"));
            }
            Some(Meaning::Start) if patches.count > 0 => markers.start = Some(patches.middle()?),
            Some(Meaning::Goal) => markers.goals = patches.pixels,
            _ => {}
        }
    }
    markers.goals.sort_unstable();
    Ok(markers)
}

/// What each colour means. `None` leaves it to brightness, like any other colour.
fn roles(
    patches: &[Patches; 3],
    plain_walls: usize,
    legend: &Legend,
) -> Result<[Option<Meaning>; 3]> {
    let mut roles = HUES.map(|name| legend.named(name));
    let mut candidates = Vec::new();
    for patches in patches.iter().filter(|patches| patches.count > 0) {
        match roles[patches.hue] {
            None if !patches.sprawls => candidates.push(patches.hue),
            None if patches.dark > 0 && patches.dark < plain_walls => {
                return Err(patches.unclear("runs across the picture, as a wall or a route would"));
            }
            _ => {}
        }
    }
    let is_one = |hue: usize| patches[hue].blobs == 1;
    let is_scenery = |hue: usize| plain_walls == 0 && !is_one(hue);
    let (start, goal) = match (&legend.options.start, &legend.options.goal, &candidates[..]) {
        (Some(_), Some(_), _) | (_, _, []) => (None, None),
        (Some(_), None, &[hue]) => (None, Some(hue)),
        (None, Some(_), &[hue]) => (Some(hue), None),
        (None, None, [RED, GREEN]) => (Some(GREEN), Some(RED)),
        (None, None, [RED, GREEN, BLUE]) if is_scenery(BLUE) => (Some(GREEN), Some(RED)),
        (None, None, [RED, BLUE]) => (Some(RED), Some(BLUE)),
        (None, None, &[hue]) if is_scenery(hue) => (None, None),
        (None, None, [GREEN]) => (Some(GREEN), None),
        (None, None, [BLUE]) if is_one(BLUE) => (None, Some(BLUE)),
        (_, _, [.., hue]) => {
            let why = "is not part of a pair: markers go from green to red, or from red to blue";
            return Err(patches[*hue].unclear(why));
        }
    };
    for (hue, role) in [(start, Meaning::Start), (goal, Meaning::Goal)] {
        if let Some(hue) = hue {
            roles[hue] = Some(role);
        }
    }
    Ok(roles)
}

/// The pixels of one colour.
#[derive(Default)]
struct Patches {
    hue: usize,
    count: usize,
    dark: usize,
    /// Blob after blob. Only the first pixel, if there are too many.
    pixels: Vec<Cell>,
    blobs: usize,
    largest: Range<usize>,
    /// Whether the colour reaches across the picture, unlike a marker.
    sprawls: bool,
}

impl Patches {
    fn find(classes: &mut [u8], width: usize, hue: usize, counts: &[usize; 8]) -> Self {
        let (light, height) = ((hue as u8 + 1) << 1, classes.len() / width);
        let dark = counts[usize::from(light | DARK)];
        let count = counts[usize::from(light)] + dark;
        let mut patches = Self {
            hue,
            count,
            dark,
            pixels: Vec::with_capacity(count.min(MOST_PIXELS)),
            sprawls: count > MOST_PIXELS,
            ..Self::default()
        };
        let mut from = 0;
        while let Some(skipped) = memchr::memchr2(light, light | DARK, &classes[from..]) {
            from += skipped;
            let begin = patches.pixels.len();
            (patches.pixels).push(Cell::new((from / width) as u32, (from % width) as u32));
            if count > MOST_PIXELS {
                break;
            }
            classes[from] |= SEEN;
            flood(classes, width, light, &mut patches.pixels);
            let blob = &patches.pixels[begin..];
            let (first, last) = bounds(blob);
            let spans = |from: u32, to: u32, side: usize| 2 * (to - from + 1) as usize > side;
            patches.sprawls |= blob.len() > 6
                && spans(first.row, last.row, height)
                && spans(first.col, last.col, width);
            patches.blobs += 1;
            if blob.len() > patches.largest.len() {
                patches.largest = begin..patches.pixels.len();
            }
        }
        patches
    }

    /// The pixel nearest the middle of the one blob. Specks beside a large blob are noise.
    fn middle(&self) -> Result<Cell> {
        let blob = &self.pixels[self.largest.clone()];
        let (first, last) = bounds(blob);
        let middle = Cell::new(
            (first.row + last.row).div_ceil(2),
            (first.col + last.col).div_ceil(2),
        );
        let distance = |cell: &Cell| {
            let squared = |from: u32, to| u64::from(from.abs_diff(to)).pow(2);
            squared(cell.row, middle.row) + squared(cell.col, middle.col)
        };
        let reach = 4 * distance(&first);
        if let Some(other) = self.pixels.iter().find(|cell| distance(cell) > reach) {
            let message = format!(
                "a second {0} start, besides the one at {middle}; keep one, or name {0} in \
                 read.goal (--goal-symbol), read.open (--open) or read.walls (--wall)",
                HUES[self.hue]
            );
            return Err(placed(other, Error::invalid(message)));
        }
        let nearest = blob.iter().min_by_key(|&cell| (distance(cell), cell));
        Ok(nearest.copied().unwrap_or(middle))
    }

    fn unclear(&self, why: &str) -> Error {
        let message = format!(
            "the {0} here {why}; name {0} in read.start (--start-symbol), \
             read.goal (--goal-symbol), read.open (--open) or read.walls (--wall)",
            HUES[self.hue]
        );
        placed(self.pixels[0], Error::invalid(message))
    }
}

/// Appends every unseen pixel of this hue that touches the last of `pixels`, corners included.
fn flood(classes: &mut [u8], width: usize, hue: u8, pixels: &mut Vec<Cell>) {
    let height = classes.len() / width;
    let near = |at: u32, side: usize| (at as usize).saturating_sub(1)..side.min(at as usize + 2);
    let mut next = pixels.len() - 1;
    while let Some(&cell) = pixels.get(next) {
        next += 1;
        for row in near(cell.row, height) {
            for col in near(cell.col, width) {
                if classes[row * width + col] & !DARK == hue {
                    classes[row * width + col] |= SEEN;
                    pixels.push(Cell::new(row as u32, col as u32));
                }
            }
        }
    }
}

/// The top left and bottom right of the box around a blob.
fn bounds(blob: &[Cell]) -> (Cell, Cell) {
    blob.iter().fold((blob[0], blob[0]), |(first, last), cell| {
        (
            Cell::new(first.row.min(cell.row), first.col.min(cell.col)),
            Cell::new(last.row.max(cell.row), last.col.max(cell.col)),
        )
    })
}
