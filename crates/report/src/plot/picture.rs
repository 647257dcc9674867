//! Makes an SVG document to draw on, and saves it as SVG or PNG.

use crate::{ReportError, lowercase_extension, save};
use lodestone_input::InputError;
use plotters::coord::Shift;
use plotters::prelude::*;
use resvg::{tiny_skia, usvg};
use std::io;
use std::path::Path;

/// The number of grid units in a pixel. Plotters places things on whole numbers, so it is given a
/// finer grid than the picture's pixels.
pub const SUBPIXELS: u32 = 8;
/// A PNG has this many dots to a pixel: 288 to the inch.
const PNG_SCALE: f32 = 3.0;

/// A rectangle of a picture to draw on, measured in subpixels.
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// The result of drawing on a [`Canvas`].
pub type DrawResult<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;

/// Returns an SVG document of this size in pixels, with what `draw` draws on a white canvas.
pub fn svg_document(
    [width, height]: [u32; 2],
    draw: impl FnOnce(&Canvas) -> DrawResult,
) -> io::Result<String> {
    let mut svg = String::new();
    let paint = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        canvas.present()
    };
    let backend = SVGBackend::with_string(&mut svg, (width * SUBPIXELS, height * SUBPIXELS));
    paint(backend.into_drawing_area()).map_err(io::Error::other)?;
    // The view box stays in subpixels, and the size that is shown becomes that in pixels.
    let tag = |width, height| format!("<svg width=\"{width}\" height=\"{height}\"");
    let shown_tag = tag(width, height) + " stroke-linejoin=\"round\"";
    Ok(svg.replacen(&tag(width * SUBPIXELS, height * SUBPIXELS), &shown_tag, 1))
}

/// Saves the picture that `svg` draws, as SVG or PNG, as the ending of `path` says.
pub fn save_picture(
    path: &Path,
    svg: impl FnOnce() -> Result<String, ReportError>,
) -> Result<(), ReportError> {
    let bytes = match lowercase_extension(path).as_str() {
        "svg" => svg()?.into_bytes(),
        "png" => render_png(&svg()?)?,
        _ => {
            let cause = "a plot's file name must end in .svg or .png";
            return Err(InputError::new(path.display(), cause).into());
        }
    };
    save(path, |out| Ok(out.write_all(&bytes)?))
}

fn render_png(svg: &str) -> io::Result<Vec<u8>> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().into());
    fonts.set_sans_serif_family("DejaVu Sans");
    let resolvers = usvg::Resolvers {
        font: &usvg::FontdbResolver::new(|| fonts),
        ..Default::default()
    };
    let tree =
        usvg::Tree::from_str(svg, &Default::default(), &resolvers).map_err(io::Error::other)?;
    let size = tree.size().to_int_size().scale_by(PNG_SCALE);
    let mut picture = size
        .and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()))
        .ok_or(io::ErrorKind::OutOfMemory)?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE),
        &mut picture.as_mut(),
    );
    picture.encode_png().map_err(io::Error::other)
}
