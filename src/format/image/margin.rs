//! The blank space around a pictured maze.

use crate::maze::{Cell, MARGIN, Markers, WALL};

/// Marks what lies outside the walls' bounding box as margin.
///
/// Blank rows along only some sides count if the box is mostly walled. Otherwise they are the
/// edge of a field with obstacles, as is the space around one solid block.
pub fn mark(cells: &mut [u8], width: usize, markers: &mut Markers) {
    let height = cells.len() / width;
    let (Some(first), Some(last)) = (memchr::memchr(WALL, cells), memchr::memrchr(WALL, cells))
    else {
        return;
    };
    let (top, bottom, mut left, mut right) = (first / width, last / width, width, 0);
    for row in cells.chunks_exact(width) {
        left = memchr::memchr(WALL, &row[..left]).unwrap_or(left);
        right += memchr::memrchr(WALL, &row[right..]).unwrap_or(0);
    }
    let blank_sides = [top > 0, left > 0, bottom + 1 < height, right + 1 < width];
    let across = (left..=right).flat_map(|col| [(top, col), (bottom, col)]);
    let outline = across.chain((top..=bottom).flat_map(|row| [(row, left), (row, right)]));
    let is_wall = |&(row, col): &(usize, usize)| cells[row * width + col] == WALL;
    let is_walled = 4 * outline.clone().filter(is_wall).count() >= 3 * outline.count();
    let is_solid = (top..=bottom).all(|row| (left..=right).all(|col| is_wall(&(row, col))));
    if is_solid || (!is_walled && blank_sides.contains(&false)) {
        return;
    }
    for (row, cells) in cells.chunks_exact_mut(width).enumerate() {
        if (top..=bottom).contains(&row) {
            cells[..left].fill(MARGIN);
            cells[right + 1..].fill(MARGIN);
        } else {
            cells.fill(MARGIN);
        }
    }
    // A goal's blob that spills out of an exit must not open the way round the outside.
    let is_inside = |cell: &Cell| cells[cell.row as usize * width + cell.col as usize] != MARGIN;
    let is_on_outline = |cell: &Cell| {
        is_inside(cell)
            && ([top, bottom].contains(&(cell.row as usize))
                || [left, right].contains(&(cell.col as usize)))
    };
    if markers.start.iter().all(is_inside) && markers.goals.iter().any(is_on_outline) {
        markers.goals.retain(is_inside);
    }
}
