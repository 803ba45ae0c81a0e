mod metadata;

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use image::{ImageFormat, Rgba, RgbaImage};
use platform::Home;
use tempfile::TempDir;

use crate::codes::*;
use crate::*;

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(width, height, Rgba([0; 4])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn home() -> (TempDir, Library, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let uploads = folder.path().join("uploads");
    fs::create_dir(&uploads).unwrap();
    let library = Library::of(&Home::at(folder.path()).unwrap());
    (folder, library, uploads)
}

#[test]
fn an_upload_is_the_content_that_was_imported() {
    let (_home, library, uploads) = home();
    let (original, content) = (uploads.join("фото.txt"), picture(4, 3, ImageFormat::Png));
    fs::write(&original, &content).unwrap();
    let id = library.import("фото.txt").unwrap().id;
    assert_eq!(library.import(original.to_str().unwrap()).unwrap().id, id);

    fs::write(&original, picture(5, 5, ImageFormat::Png)).unwrap();
    let upload = library.for_upload(id.as_str()).unwrap();
    assert_eq!(upload.file.extension().unwrap(), "png");
    assert_eq!(fs::read(&upload.file).unwrap(), content);
    assert_eq!(upload.digest, domain::Digest::of(&content));

    fs::copy(&original, &upload.file).unwrap();
    assert_eq!(library.for_upload(id.as_str()).unwrap_err().code, UPLOAD_FORBIDDEN);
    let seen = MediaId::of_address("https://shop.example/1.png");
    library.keep_download(seen.clone(), Picture::judge(content).unwrap()).unwrap();
    assert_eq!(library.for_upload(seen.as_str()).unwrap_err().code, UPLOAD_FORBIDDEN);
    assert_eq!(library.for_upload("../uploads/фото.txt").unwrap_err().code, UNKNOWN_MEDIA);
}

#[test]
fn only_a_whole_picture_in_the_uploads_folder_is_imported() {
    let (home, library, uploads) = home();
    let (outside, png) = (home.path().join("outside.png"), picture(40, 30, ImageFormat::Png));
    let mut bomb = picture(1, 1, ImageFormat::Gif);
    bomb[6..10].fill(0xff);
    fs::write(&outside, &png).unwrap();
    fs::write(uploads.join("text.png"), "<svg/>").unwrap();
    fs::write(uploads.join("cut.png"), &png[..png.len() - 30]).unwrap();
    fs::write(uploads.join("moving.png"), picture(2, 2, ImageFormat::Gif)).unwrap();
    fs::write(uploads.join("bomb.png"), bomb).unwrap();
    fs::File::create(uploads.join("huge.png")).unwrap().set_len(1 << 25).unwrap();
    for (path, expected) in [
        (outside.to_str().unwrap(), MEDIA_IMPORT_FORBIDDEN),
        ("../outside.png", MEDIA_IMPORT_FORBIDDEN),
        ("../absent.png", MEDIA_IMPORT_FORBIDDEN),
        ("", MEDIA_IMPORT_FORBIDDEN),
        ("absent.png", MEDIA_FILE_MISSING),
        ("a\0.png", MEDIA_FILE_MISSING),
        ("text.png", UNSUPPORTED_MEDIA),
        ("cut.png", UNSUPPORTED_MEDIA),
        ("moving.png", UNSUPPORTED_MEDIA),
        ("bomb.png", MEDIA_TOO_LARGE),
        ("huge.png", MEDIA_TOO_LARGE),
    ] {
        assert_eq!(library.import(path).unwrap_err().code, expected, "{path}");
    }
    #[cfg(unix)]
    for (target, link, path) in
        [(&*outside, "link.png", "link.png"), (home.path(), "folder", "folder/outside.png")]
    {
        std::os::unix::fs::symlink(target, uploads.join(link)).unwrap();
        assert_eq!(library.import(path).unwrap_err().code, MEDIA_IMPORT_FORBIDDEN, "{path}");
    }
}

#[test]
fn a_picture_is_scaled_only_when_it_must_be() {
    let fit = |bytes| Picture::judge(bytes).unwrap().fit().unwrap();
    let small = picture(30, 20, ImageFormat::WebP);
    assert_eq!(fit(small.clone()).bytes, small);

    let wide = fit(picture(3136, 20, ImageFormat::Png));
    assert_eq!((wide.width, wide.height, wide.content_type), (1568, 10, "image/jpeg"));
    let shown = image::load_from_memory(&wide.bytes).unwrap().into_rgb8();
    assert_eq!(shown.get_pixel(9, 5).0, [255; 3], "what is transparent is white");
    assert_eq!(fit(picture(2, 9000, ImageFormat::Png)).width, 1);

    let padded = fit([picture(30, 20, ImageFormat::Png), vec![0; 1 << 20]].concat());
    assert!(padded.bytes.len() < 10_000 && padded.width == 30);
}

#[test]
fn old_files_go_and_then_the_oldest_of_too_many() {
    let (_home, _, folder) = home();
    let left = |max_bytes| {
        library::prune(&folder, max_bytes).unwrap();
        ["0", "1", "31"].map(|name| folder.join(name).exists())
    };
    for days in [0, 1, 31] {
        let file = fs::File::create(folder.join(days.to_string())).unwrap();
        file.set_len(10).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(days * 24)).unwrap();
    }
    assert_eq!(left(100), [true, true, false]);
    assert_eq!(left(15), [true, false, false]);
}
