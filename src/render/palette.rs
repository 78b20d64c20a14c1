//! The colours of pictures. Marks use Okabe and Ito's set, which colour-blind eyes tell apart,
//! and the start and the goal also differ in shape.

/// An index into the palette.
pub type Ink = u8;
pub type Rgb = [u8; 3];

pub const FLOOR: Ink = 0;
pub const WALL: Ink = 1;
pub const BLOCKED: Ink = 2;
pub const ROUTE: Ink = 3;
/// Walls and floor beside a route that would be too thin to see alone.
pub const WALL_BY_ROUTE: Ink = 4;
pub const FLOOR_BY_ROUTE: Ink = 5;
pub const START: Ink = 6;
pub const GOAL: Ink = 7;
/// Stands in for `WALL` where cells are tiny, and dark walls would drown all else.
pub const PALE_WALL: Ink = 8;
/// The earliest visits. Later ones follow, each shade darker.
pub const FIRST_SHADE: Ink = 9;
pub const SHADES: Ink = 24;
pub const INKS: Ink = FIRST_SHADE + SHADES;

pub fn rgb(ink: Ink) -> Rgb {
    const EARLY: Rgb = [0xfa, 0xf3, 0xb0];
    const LATE: Rgb = [0x56, 0xb4, 0xe9];
    match ink {
        FLOOR => [0xff, 0xff, 0xff],
        WALL => [0x2b, 0x30, 0x3b],
        PALE_WALL => [0x8c, 0x92, 0x9c],
        BLOCKED => [0xcc, 0x79, 0xa7],
        ROUTE => [0xd5, 0x5e, 0x00],
        WALL_BY_ROUTE => [0x80, 0x30, 0x00],
        FLOOR_BY_ROUTE => [0xff, 0xa0, 0x50],
        START => [0x00, 0x9e, 0x73],
        GOAL => [0x00, 0x52, 0xb2],
        _ => {
            let (late, last) = (u16::from(ink - FIRST_SHADE), u16::from(SHADES - 1));
            let mix = |at: usize| u16::from(EARLY[at]) * (last - late) + u16::from(LATE[at]) * late;
            [0, 1, 2].map(|channel| (mix(channel) / last) as u8)
        }
    }
}
