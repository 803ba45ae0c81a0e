use std::fs;

use domain::Digest;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ImageDecoder, ImageEncoder, ImageReader, Rgb, RgbImage};

use super::home;
use crate::bare::{self, ColourProfile};
use crate::codes::UNSUPPORTED_MEDIA;
use crate::{MediaId, Picture};

const SECRET: &[u8] = b"55.75N 37.62E";
const PROFILE: &[u8] = b"a colour profile";

/// 40 by 24 as stored, with little-endian Exif that asks for a quarter turn and holds the secret.
fn encode(mut encoder: impl ImageEncoder, profile: &[u8]) {
    let exif = b"II\x2a\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata([exif, SECRET].concat()).unwrap();
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = RgbImage::from_fn(40, 24, |_, _| Rgb([random.u8(..), 0, random.u8(..)]));
    pixels.write_with_encoder(encoder).unwrap();
}

/// A JPEG, a PNG and a WebP, with the secret wherever each has room for it.
fn photos() -> [Vec<u8>; 3] {
    let [mut jpeg, mut png, mut webp] = [Vec::new(), Vec::new(), Vec::new()];
    encode(JpegEncoder::new(&mut jpeg), PROFILE);
    encode(PngEncoder::new(&mut png), PROFILE);
    encode(WebPEncoder::new_lossless(&mut webp), PROFILE);
    // XMP, a further picture's index, IPTC and a comment, before the scan and after it.
    for marker in [0xe1, 0xe2, 0xed, 0xfe] {
        let segment = [&[0xff, marker, 0, 17], SECRET, &[0xff, 0xd9]].concat();
        for at in [jpeg.len() - 2, 2] {
            jpeg.splice(at..at, segment.clone());
        }
    }
    for name in [b"tEXt", b"prVt"] {
        let chunk = bare::png_chunk(*name, &[b"Place\0", SECRET].concat()).unwrap();
        for at in [png.len() - 12, 33] {
            png.splice(at..at, chunk.clone());
        }
    }
    webp.extend([b"XMP \x0d\0\0\0", SECRET, &[0]].concat());
    let length = u32::try_from(webp.len() - 8).unwrap();
    webp[4..8].copy_from_slice(&length.to_le_bytes());
    [jpeg, png, webp].map(|photo| [&photo, SECRET].concat())
}

fn profile_of(file: &[u8]) -> Option<Vec<u8>> {
    let reader = ImageReader::new(std::io::Cursor::new(file)).with_guessed_format().unwrap();
    reader.into_decoder().unwrap().icc_profile().unwrap()
}

#[test]
fn an_upload_has_the_pixels_colours_and_turn_of_its_photo_and_nothing_else() {
    let (home, library, uploads) = home();
    for (photo, extension) in photos().into_iter().zip(["jpg", "png", "webp"]) {
        fs::write(uploads.join("photo"), &photo).unwrap();
        let imported = library.import("photo").unwrap();
        // As a release that kept metadata stored it.
        let old_id = MediaId::of(&Digest::of(&photo));
        fs::write(home.path().join(format!("media/imported/{old_id}.{extension}")), &photo)
            .unwrap();
        fs::remove_file(&imported.file).unwrap();

        for id in [old_id, imported.id] {
            let upload = library.for_upload(id.as_str()).unwrap();
            let sent = fs::read(&upload.file).unwrap();
            assert!(!sent.windows(SECRET.len()).any(|bytes| bytes == SECRET), "{extension}");
            assert_eq!((&upload.id, &upload.digest), (&id, &Digest::of(&sent)));
            assert_eq!(profile_of(&sent).as_deref(), Some(PROFILE), "{extension}");
            let pixels = |file| image::load_from_memory(file).unwrap();
            assert_eq!(pixels(&sent), pixels(&photo), "{extension}");

            let shown = library.imported(&id).unwrap().unwrap().picture;
            assert_eq!((shown.bytes(), shown.width, shown.height), (&sent[..], 24, 40));
        }
    }
}

#[test]
fn a_cut_photo_is_refused_and_a_damaged_one_is_bare_or_refused() {
    let (_home, library, uploads) = home();
    let mut random = fastrand::Rng::with_seed(1);
    let strippers = [bare::jpeg, bare::png, bare::webp];
    for (photo, strip) in photos().into_iter().zip(strippers) {
        for length in [photo.len() / 4, photo.len() * 3 / 4, photo.len() - SECRET.len() - 1] {
            fs::write(uploads.join("cut"), &photo[..length]).unwrap();
            assert_eq!(library.import("cut").unwrap_err().code, UNSUPPORTED_MEDIA);
        }
        for _ in 0..2000 {
            let mut damaged = photo.clone();
            damaged[random.usize(..photo.len().min(400))] = random.u8(..);
            if let Some(once) = strip(&damaged, ColourProfile::Keep) {
                assert_eq!(strip(&once, ColourProfile::Keep), Some(once));
            }
        }
    }
}

#[test]
fn a_huge_colour_profile_is_not_unpacked_or_kept() {
    let mut png = Vec::new();
    encode(PngEncoder::new(&mut png), &vec![0; 17 << 20]);
    let picture = Picture::judge(png).unwrap();
    assert_eq!(
        crate::picture::decoder(picture.bytes(), picture.format).unwrap().icc_profile().unwrap(),
        None
    );
    assert_eq!(profile_of(picture.without_metadata().unwrap().bytes()), None);
}
