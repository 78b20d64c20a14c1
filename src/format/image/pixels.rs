//! Sorts pixels into dark and light, and notes those that are plainly red, green or blue.

use image::ColorType;

use crate::error::{Error, Result};

/// The lowest bit of a pixel's class. The bits above hold 0, or 1 more than its place in [`HUES`].
pub const DARK: u8 = 1;
pub const HUES: [&str; 3] = ["red", "green", "blue"];

const MID_GREY: u8 = 128;

/// A class for each pixel.
pub fn classify(samples: &[u8], layout: ColorType) -> Result<Vec<u8>> {
    /// The more significant byte of a 16-bit sample.
    const HIGH: usize = cfg!(target_endian = "little") as usize;
    Ok(match layout {
        ColorType::L8 => sort(samples, |[l]| [l; 3]),
        ColorType::La8 => sort(samples, |[l, a]| on_white([l; 3], a)),
        ColorType::Rgb8 => sort(samples, |rgb| rgb),
        ColorType::Rgba8 => sort(samples, |[r, g, b, a]| on_white([r, g, b], a)),
        ColorType::L16 => sort(samples, |p: [u8; 2]| [p[HIGH]; 3]),
        ColorType::La16 => sort(samples, |p: [u8; 4]| on_white([p[HIGH]; 3], p[2 + HIGH])),
        ColorType::Rgb16 => sort(samples, |p: [u8; 6]| [0, 2, 4].map(|at| p[at + HIGH])),
        ColorType::Rgba16 => sort(samples, |p: [u8; 8]| {
            on_white([0, 2, 4].map(|at| p[at + HIGH]), p[6 + HIGH])
        }),
        _ => return Err(Error::invalid("save the image with 8 or 16 bits a channel")),
    })
}

fn on_white(colour: [u8; 3], alpha: u8) -> [u8; 3] {
    colour.map(|level| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8)
}

fn sort<const N: usize>(samples: &[u8], colour_of: impl Fn([u8; N]) -> [u8; 3]) -> Vec<u8> {
    let colours = || samples.as_chunks().0.iter().map(|&pixel| colour_of(pixel));
    let (mut darkest, mut lightest) = (u8::MAX, u8::MIN);
    let mut classes: Vec<u8> = colours()
        .map(|colour| {
            let (level, hue) = shade(colour);
            if hue == 0 {
                (darkest, lightest) = (darkest.min(level), lightest.max(level));
            }
            hue << 1 | u8::from(level < MID_GREY)
        })
        .collect();
    // Grey walls on white, or a mask of 0 and 1: dark is then the darker half.
    let contrast = lightest.saturating_sub(darkest);
    if (darkest >= MID_GREY && contrast >= 48) || (lightest < MID_GREY && contrast > 0) {
        for (class, colour) in classes.iter_mut().zip(colours()) {
            if *class <= DARK {
                *class = u8::from(shade(colour).0 <= darkest + contrast / 2);
            }
        }
    }
    classes
}

/// A colour's brightness, and its hue as a class holds it.
#[inline]
fn shade([red, green, blue]: [u8; 3]) -> (u8, u8) {
    if red == green && green == blue {
        return (red, 0);
    }
    let level = (77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue)) >> 8;
    // JPEG bleeds a marker's colour into the walls beside it, but leaves them dim.
    let leads = |one: u8, others: u8| one >= 100 && one.saturating_sub(others) >= 60;
    let hue = match () {
        () if leads(red, green.max(blue)) && green.saturating_sub(blue) < 100 => 1,
        () if leads(green, red.max(blue)) => 2,
        () if leads(blue, red.max(green)) => 3,
        () => 0,
    };
    (level as u8, hue)
}
