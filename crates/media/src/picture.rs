//! Telling a picture by its bytes, and making it small enough for a model.

use std::io::Cursor;

use domain::{Failure, Result};
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgb, RgbImage,
};

use crate::MediaFailure::{Damaged, NotStill, TooManyBytes, TooManyPixels, UnknownFormat};
use crate::bare::{self, ColourProfile};

pub const MAX_BYTES: usize = 30 << 20;
/// A few kilobytes can unpack to gigabytes. This admits a phone's 50-megapixel photo.
pub(crate) const MAX_PIXELS: u64 = 52_000_000;
pub(crate) const MAX_DECODED_BYTES: u64 = 256 << 20;
/// For all of a PNG but its pixels. Its colour profile is packed too.
const MAX_PNG_EXTRA_BYTES: u64 = 16 << 20;
/// A camera's or a screen's takes some kilobytes, and a printer's up to three megabytes.
const MAX_PROFILE_BYTES: usize = 4 << 20;
/// Models scale anything longer down themselves.
const FIT_EDGE: u32 = 1568;
/// In base64 this stays under a megabyte, past which some clients refuse a tool's result.
const FIT_BYTES: usize = 700_000;
const JPEG_QUALITY: u8 = 85;

pub(crate) const FORMATS: [ImageFormat; 4] =
    [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif];

/// Bytes whose header is that of a picture within the limits.
#[derive(Debug)]
pub struct Picture {
    bytes: Vec<u8>,
    pub(crate) format: ImageFormat,
    orientation: Orientation,
    /// As it is shown, so after any turn that the camera asked for.
    pub width: u32,
    pub height: u32,
}

/// A picture that every client and model takes.
#[derive(Debug)]
pub struct Fitted {
    pub bytes: Vec<u8>,
    pub content_type: &'static str,
    pub width: u32,
    pub height: u32,
}

impl Picture {
    pub fn judge(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(TooManyBytes.into());
        }
        let format = image::guess_format(&bytes).ok().filter(|format| FORMATS.contains(format));
        let format = format.ok_or(UnknownFormat)?;
        let mut decoder = decoder(&bytes, format)?;
        let (mut width, mut height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > MAX_PIXELS
            || decoder.total_bytes() > MAX_DECODED_BYTES
        {
            return Err(TooManyPixels.into());
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        drop(decoder);
        // Exif numbers the quarter turns 5 to 8.
        if orientation.to_exif() >= 5 {
            (width, height) = (height, width);
        }
        Ok(Self { bytes, format, orientation, width, height })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn content_type(&self) -> &'static str {
        self.format.to_mime_type()
    }

    /// Unchanged if it already fits. It is decoded even then: a client that is handed a damaged
    /// picture can fail the rest of its conversation.
    pub fn fit(&self) -> Result<Fitted> {
        let pixels = self.decode()?;
        let Self { width, height, .. } = *self;
        let mut edge = width.max(height);
        if edge <= FIT_EDGE
            && self.bytes.len() <= FIT_BYTES
            && self.format != ImageFormat::Gif
            && self.orientation == Orientation::NoTransforms
        {
            let (bytes, content_type) = (self.bytes.clone(), self.content_type());
            return Ok(Fitted { bytes, content_type, width, height });
        }
        edge = edge.min(FIT_EDGE);
        loop {
            let mut scaled = pixels.thumbnail(edge, edge);
            scaled.apply_orientation(self.orientation);
            let (width, height, mut bytes) = (scaled.width(), scaled.height(), Vec::new());
            JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
                .encode_image(&on_white(scaled))
                .map_err(Failure::internal)?;
            if bytes.len() <= FIT_BYTES {
                return Ok(Fitted { bytes, content_type: "image/jpeg", width, height });
            }
            edge = edge * 3 / 4;
        }
    }

    /// The same picture, turned the same way, with nothing that tells where, when or by whom it was made.
    pub(crate) fn without_metadata(&self) -> Result<Self> {
        let profile = match decoder(&self.bytes, self.format)?.icc_profile() {
            Ok(Some(profile)) if profile.len() <= MAX_PROFILE_BYTES => ColourProfile::Keep,
            _ => ColourProfile::Drop,
        };
        let bare = match self.format {
            ImageFormat::Jpeg => bare::jpeg(&self.bytes, profile),
            ImageFormat::Png => bare::png(&self.bytes, profile),
            ImageFormat::WebP if !bare::is_animated_webp(&self.bytes) => {
                bare::webp(&self.bytes, profile)
            }
            _ => return Err(NotStill.into()),
        };
        Self::judge(bare.ok_or(Damaged)?)
    }

    pub(crate) fn decode(&self) -> Result<DynamicImage> {
        // The decoder would paint the missing part grey.
        if self.format == ImageFormat::Jpeg {
            bare::jpeg(&self.bytes, ColourProfile::Drop).ok_or(Damaged)?;
        }
        DynamicImage::from_decoder(decoder(&self.bytes, self.format)?).map_err(|it| refusal(&it))
    }
}

pub(crate) fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    if format == ImageFormat::Png {
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_PNG_EXTRA_BYTES);
        reader.limits(limits);
    }
    reader.into_decoder().map_err(|it| refusal(&it))
}

/// JPEG has no transparency, and a shop's page is white.
fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u16::from);
        let blend = |ink: u16| u8::try_from(255 - (255 - ink) * alpha / 255).unwrap_or(u8::MAX);
        Rgb([red, green, blue].map(blend))
    })
}

fn refusal(error: &ImageError) -> Failure {
    match error {
        ImageError::Limits(_) => TooManyPixels.into(),
        _ => Damaged.into(),
    }
}
