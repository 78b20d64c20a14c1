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
/// Around a pictured maze.
pub const OUTSIDE: Ink = 9;
/// A gap in a pictured maze's outline.
pub const OPENING: Ink = 10;
/// The cells that the agent covers.
pub const AGENT: Ink = 11;
pub const WAYPOINT: Ink = 12;
pub const EXIT: Ink = 13;
/// A cell with a barred exit.
pub const EXIT_CELL: Ink = 14;
pub const LINK: Ink = 15;
/// A cell at either end of a link.
pub const LINK_CELL: Ink = 16;
/// Terrains take these tints in turn.
pub const FIRST_TERRAIN: Ink = 17;
pub const TERRAINS: [Rgb; 8] = [
    [0xb5, 0xdc, 0xf5],
    [0xc4, 0xe3, 0xb0],
    [0xe8, 0xd3, 0xa6],
    [0xf5, 0xc6, 0xc6],
    [0xa9, 0xe0, 0xd6],
    [0xf2, 0xec, 0x9c],
    [0xc9, 0xb8, 0xa8],
    [0xb9, 0xc2, 0xe8],
];
/// The earliest visits. Later ones follow, each shade darker.
pub const FIRST_SHADE: Ink = FIRST_TERRAIN + TERRAINS.len() as Ink;
pub const SHADES: Ink = 24;
pub const INKS: Ink = FIRST_SHADE + SHADES;

/// Laid over the original picture's walls.
pub const TAKEN_FOR_WALL: Rgb = [0x6a, 0x1b, 0xd0];

/// `share` is the second colour's, of 255.
pub fn mix(one: Rgb, other: Rgb, share: u8) -> Rgb {
    let part = |level: u8, share: u8| u16::from(level) * u16::from(share);
    [0, 1, 2].map(|at| ((part(one[at], 255 - share) + part(other[at], share)) / 255) as u8)
}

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
        OUTSIDE => [0x90, 0xa4, 0xb8],
        OPENING => [0xe0, 0x1f, 0x8f],
        AGENT => [0xbf, 0xe8, 0xd9],
        WAYPOINT => [0x00, 0x2b, 0x6b],
        EXIT => [0x55, 0x5b, 0x66],
        EXIT_CELL => [0xe3, 0xe5, 0xe8],
        LINK => [0x7b, 0x3f, 0xb5],
        LINK_CELL => [0xdc, 0xc6, 0xf0],
        FIRST_TERRAIN..FIRST_SHADE => TERRAINS[usize::from(ink - FIRST_TERRAIN)],
        _ => mix(
            EARLY,
            LATE,
            (u16::from(ink - FIRST_SHADE) * 255 / u16::from(SHADES - 1)) as u8,
        ),
    }
}
