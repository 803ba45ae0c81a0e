//! A picture's file without its metadata.
//!
//! Only the parts that are known to draw the picture are copied, byte for byte, so nothing is
//! encoded again. Of Exif, the orientation alone is written anew. A bare file comes out unchanged.
//! Each function gives `None` for a file that is damaged or cut short.

use image::metadata::Orientation;

const EXIF_PREFIX: &[u8] = b"Exif\0\0";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ColourProfile {
    Keep,
    Drop,
}

pub(crate) fn jpeg(file: &[u8], profile: ColourProfile) -> Option<Vec<u8>> {
    const SCAN: u8 = 0xda;
    let segment = |marker: u8, data: &[u8]| {
        Some([&[0xff, marker], &u16::try_from(data.len() + 2).ok()?.to_be_bytes(), data].concat())
    };
    let (mut head, mut body, mut exif) = (Vec::new(), Vec::new(), None);
    let mut rest = file.strip_prefix(&[0xff, 0xd8])?;
    loop {
        let (&[_, marker], after) = rest[next_marker(rest)?..].split_first_chunk()?;
        if marker == 0xd9 {
            break;
        }
        let length = usize::from(u16::from_be_bytes(*after.first_chunk()?));
        let data = after.get(2..length)?;
        rest = &after[length..];
        match marker {
            // Frames, tables and scans.
            0xc0..=0xc7 | 0xc9..=0xcf | SCAN..=0xdd => body.extend(segment(marker, data)?),
            // JFIF and Adobe's segment say how colours are stored. The first can end in a thumbnail.
            0xe0 if data.starts_with(b"JFIF\0") => {
                head = segment(marker, &[data.get(..12)?, &[0, 0]].concat())?;
            }
            0xee if data.starts_with(b"Adobe") => body.extend(segment(marker, data.get(..12)?)?),
            0xe1 if data.starts_with(EXIF_PREFIX) => exif = exif.or(Some(data)),
            0xe2 if data.starts_with(b"ICC_PROFILE\0") && profile == ColourProfile::Keep => {
                body.extend(segment(marker, data)?);
            }
            _ => {}
        }
        if marker == SCAN {
            body.extend(&rest[..next_marker(rest)?]);
        }
    }
    if let Some(exif) = exif.and_then(orientation_alone) {
        head.extend(segment(0xe1, &[EXIF_PREFIX, &exif].concat())?);
    }
    Some([&[0xff, 0xd8], &head[..], &body, &[0xff, 0xd9]].concat())
}

/// Stuffed bytes, restarts and padding belong to a scan, and are passed over.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    bytes.windows(2).position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff))
}

/// Of an animation, only the still picture is left.
pub(crate) fn png(file: &[u8], profile: ColourProfile) -> Option<Vec<u8>> {
    // The signature, and the header's chunk.
    let (head, mut rest) = file.split_at_checked(8 + 25)?;
    let (mut body, mut exif) = (Vec::new(), None);
    loop {
        let length = usize::try_from(u32::from_be_bytes(*rest.first_chunk()?)).ok()?;
        let (chunk, after) = rest.split_at_checked(length.checked_add(12)?)?;
        rest = after;
        match &chunk[4..8] {
            b"PLTE" | b"IDAT" | b"tRNS" | b"gAMA" | b"cHRM" | b"sRGB" | b"cICP" | b"sBIT" => {
                body.extend_from_slice(chunk);
            }
            b"iCCP" if profile == ColourProfile::Keep => body.extend_from_slice(chunk),
            b"eXIf" => exif = exif.or(Some(&chunk[8..8 + length])),
            b"IEND" => break,
            _ => {}
        }
    }
    let exif = exif.and_then(orientation_alone).and_then(|exif| png_chunk(*b"eXIf", &exif));
    Some([head, &exif.unwrap_or_default(), &body, &png_chunk(*b"IEND", &[])?].concat())
}

pub(crate) fn png_chunk(name: [u8; 4], data: &[u8]) -> Option<Vec<u8>> {
    let (length, named) = (u32::try_from(data.len()).ok()?, [&name, data].concat());
    Some([&length.to_be_bytes(), &named[..], &crc32fast::hash(&named).to_be_bytes()].concat())
}

/// For a still picture.
pub(crate) fn webp(file: &[u8], profile: ColourProfile) -> Option<Vec<u8>> {
    const HAS_PROFILE: u8 = 0x20;
    const HAS_ALPHA: u8 = 0x10;
    const HAS_EXIF: u8 = 0x08;
    let (_, whole, _) = split_riff(file)?;
    let mut rest = whole.strip_prefix(b"WEBP")?;
    let (mut header, mut flags, mut body, mut exif) = (None, 0, Vec::new(), None);
    while !rest.is_empty() {
        let (name, data, after) = split_riff(rest)?;
        rest = after;
        match &name {
            b"VP8X" => header = header.or(Some(*data.first_chunk::<10>()?)),
            b"VP8 " | b"VP8L" | b"ALPH" => body.extend(riff_chunk(name, data)?),
            b"ICCP" if profile == ColourProfile::Keep => {
                flags |= HAS_PROFILE;
                body.extend(riff_chunk(name, data)?);
            }
            b"EXIF" => exif = exif.or(Some(data)),
            _ => {}
        }
    }
    // Without that header a file has no other part than its picture, and viewers look for none.
    if let Some(mut header) = header {
        if let Some(exif) = exif.and_then(orientation_alone) {
            flags |= HAS_EXIF;
            body.extend(riff_chunk(*b"EXIF", &exif)?);
        }
        header[0] = header[0] & HAS_ALPHA | flags;
        body = [riff_chunk(*b"VP8X", &header)?, body].concat();
    }
    riff_chunk(*b"RIFF", &[b"WEBP", &body[..]].concat())
}

pub(crate) fn is_animated_webp(file: &[u8]) -> bool {
    file.get(12..21).is_some_and(|header| header.starts_with(b"VP8X") && header[8] & 0x02 != 0)
}

/// A chunk's name and data, and what follows its padding.
fn split_riff(bytes: &[u8]) -> Option<([u8; 4], &[u8], &[u8])> {
    let (name, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_le_bytes(*length).try_into().ok()?)?;
    Some((*name, data, rest.get(data.len() % 2..).unwrap_or_default()))
}

fn riff_chunk(name: [u8; 4], data: &[u8]) -> Option<Vec<u8>> {
    let length = u32::try_from(data.len()).ok()?.to_le_bytes();
    Some([&name, &length, data, &[0][..data.len() % 2]].concat())
}

/// Exif with that one entry. `None` for a picture that needs no turn.
fn orientation_alone(exif: &[u8]) -> Option<Vec<u8>> {
    let orientation = Orientation::from_exif_chunk(exif.strip_prefix(EXIF_PREFIX).unwrap_or(exif))?;
    // Big-endian TIFF, one entry: tag 0x112, one short. After its value comes no further directory.
    let start = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    (orientation != Orientation::NoTransforms)
        .then(|| [&start[..], &[orientation.to_exif()], &[0; 6]].concat())
}
