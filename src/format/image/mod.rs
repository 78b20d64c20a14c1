//! Pictures: a pixel is a cell, and dark is wall.

mod margin;
mod markers;
mod pixels;

use std::io::Cursor;

use image::{ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::legend::{Legend, Meaning};
use crate::error::{Error, Result, quoted};
use crate::maze::{Grid, check_size};

/// The image format that these bytes begin like. Text art may begin with `B` or `P` too.
pub fn find(bytes: &[u8]) -> Option<ImageFormat> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageFormat::Png),
        [0xff, 0xd8, 0xff, ..] => Some(ImageFormat::Jpeg),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(ImageFormat::Gif),
        [b'R', b'I', b'F', b'F', _, _, _, _, rest @ ..] if rest.starts_with(b"WEBP") => {
            Some(ImageFormat::WebP)
        }
        [b'B', b'M', rest @ ..] if rest.get(14..16) == Some(&[0, 0]) => Some(ImageFormat::Bmp),
        [b'P', b'1'..=b'7', rest @ ..] if has_pnm_size(rest) => Some(ImageFormat::Pnm),
        _ => None,
    }
}

/// Whether a size follows, and not more rows of two-column art.
fn has_pnm_size(rest: &[u8]) -> bool {
    let head = &rest[..rest.len().min(256)];
    let is_wide = |line: &[u8]| line.trim_ascii().len() > 2;
    head.first().is_some_and(u8::is_ascii_whitespace)
        && (head.trim_ascii_start().first()).is_some_and(|b| b"#W123456789".contains(b))
        && head.split(|&byte| byte == b'\n').any(is_wide)
}

/// An image whose header is read and whose size is allowed.
pub struct Image<'a> {
    decoder: Box<dyn ImageDecoder + 'a>,
    format: ImageFormat,
    file_size: usize,
    pixels: usize,
}

/// A picture's brightness and opacity, row by row.
pub struct Greys {
    pub width: u32,
    pub height: u32,
    /// The mean of red, green and blue.
    pub levels: Vec<u8>,
    pub alpha: Option<Vec<u8>>,
}

/// What a decoder may spend on metadata and on its own tables.
fn allowance(file_size: usize) -> usize {
    (4 << 20) + 4 * file_size
}

fn limits(bytes: usize) -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(bytes as u64);
    limits
}

fn explain(error: &ImageError) -> Error {
    if let ImageError::Limits(_) = error {
        return Error::too_large("the image is too large to decode; use a smaller one");
    }
    // A decoder's message may quote the file.
    let cause: String = error.to_string().chars().take(160).collect();
    let cause = cause.replace(char::is_control, " ");
    Error::invalid(format!(
        "the image cannot be decoded ({}); save it again as a PNG",
        cause.trim_end()
    ))
}

impl<'a> Image<'a> {
    pub fn open(bytes: &'a [u8], format: ImageFormat, max_cells: usize) -> Result<Self> {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits(allowance(bytes.len())));
        let decoder = reader.into_decoder().map_err(|error| explain(&error))?;
        let (width, height) = decoder.dimensions();
        Ok(Self {
            pixels: check_size(height.into(), width.into(), max_cells)?,
            decoder: Box::new(decoder),
            format,
            file_size: bytes.len(),
        })
    }

    /// The decoder's own buffers.
    fn workspace(&self) -> usize {
        let (width, height) = self.decoder.dimensions();
        let (width, height) = (width as usize, height as usize);
        let depth = usize::from(self.decoder.color_type().bytes_per_pixel());
        allowance(self.file_size)
            + match self.format {
                // A progressive file keeps two bytes for each sample of up to four channels.
                ImageFormat::Jpeg => 8 * (width + 32) * (height + 128),
                ImageFormat::Gif => 5 * self.pixels,
                ImageFormat::Pnm => depth * self.pixels,
                _ => 16 * depth * width,
            }
    }

    pub fn memory_bound(&self) -> usize {
        let has_colour = self.decoder.color_type().has_color();
        let markers = markers::memory_bound(if has_colour { self.pixels } else { 0 });
        let decoded = self.decoder.total_bytes() as usize;
        2 * self.pixels + markers.max(decoded + self.workspace())
    }

    fn decode(mut self) -> Result<Vec<u8>> {
        let mut samples = vec![0; self.decoder.total_bytes() as usize];
        (self.decoder.set_limits(limits(self.workspace())))
            .and_then(|()| self.decoder.read_image(&mut samples))
            .map_err(|error| explain(&error))?;
        Ok(samples)
    }

    /// The pixels as they are stored, for a map whose own file says what they mean.
    pub fn greys(self) -> Result<Greys> {
        let ((width, height), layout) = (self.decoder.dimensions(), self.decoder.color_type());
        let samples = self.decode()?;
        let depth = usize::from(layout.bytes_per_pixel() / layout.channel_count());
        let high = (depth - 1) * usize::from(cfg!(target_endian = "little"));
        let pixels = || samples.chunks_exact(layout.bytes_per_pixel().into());
        let colours = if layout.has_color() { 3 } else { 1 };
        let sum = |pixel: &[u8]| {
            (0..colours)
                .map(|at| usize::from(pixel[at * depth + high]))
                .sum::<usize>()
        };
        let alpha = || {
            pixels()
                .map(|pixel| pixel[colours * depth + high])
                .collect()
        };
        Ok(Greys {
            width,
            height,
            levels: pixels().map(|pixel| (sum(pixel) / colours) as u8).collect(),
            alpha: layout.has_alpha().then(alpha),
        })
    }

    pub fn read_maze(self, legend: &Legend, _: Option<u8>, _: &dyn Fn() -> bool) -> Result<Grid> {
        self.read(legend)
    }

    pub fn read(self, legend: &Legend) -> Result<Grid> {
        if legend.options.costs {
            return Err(Error::invalid(
                "an image has walls and floor but no costs; leave read.costs (--costs) unset",
            ));
        }
        check_names(legend)?;
        let (width, height) = self.decoder.dimensions();
        let layout = self.decoder.color_type();
        let samples = self.decode()?;
        let mut cells = pixels::classify(&samples, layout)?;
        drop(samples);

        let is_negative = legend.named("white") == Some(Meaning::Wall)
            || legend.named("black") == Some(Meaning::Open);
        let mut markers = markers::take(&mut cells, width as usize, is_negative, legend)?;
        margin::mark(&mut cells, width as usize, &mut markers);
        Ok(Grid::new(height, width, cells).with_markers(markers))
    }
}

/// Refuses a legend that would be ignored.
fn check_names(legend: &Legend) -> Result<()> {
    let options = legend.options;
    let is_hue = |name: &String| pixels::HUES.contains(&name.as_str());
    let is_colour = |name: &String| is_hue(name) || name == "black" || name == "white";
    let stray = (options.walls.iter().chain(&options.open)).find(|name| !is_colour(name));
    let stray = stray.or((options.start.iter().chain(&options.goal)).find(|name| !is_hue(name)));
    stray.map_or(Ok(()), |name| {
        Err(Error::invalid(format!(
            "an image has no symbol {}; name red, green or blue, or for light walls put white \
             in read.walls (--wall white)",
            quoted(name)
        )))
    })
}
