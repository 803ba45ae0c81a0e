//! A picture of a page, with the places of some of its parts. Nothing is drawn in the page itself.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::emulation::SetScrollbarsHiddenParams;
use chromiumoxide::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, CaptureScreenshotReturns, Viewport,
};
use domain::{Failure, Result};
use gate::{Mark, Outline, Picture, Subject};
use serde::Deserialize;
use serde_json::json;

use super::tab::Tab;
use super::{Node, Page};
use crate::cdp;
use crate::snapshot::Address;

/// A window that the system does not draw may never answer.
const PATIENCE: Duration = Duration::from_secs(10);
const JPEG_QUALITY: i64 = 80;
/// The lengths are in CSS pixels.
const MAX_HEIGHT: f64 = 4000.0;
const MIN_HEIGHT: f64 = 480.0;
const MARGIN_BELOW: f64 = 120.0;

impl Page {
    /// From the top of the page down to the lowest of `marks`, which are of the latest snapshot.
    pub async fn picture(&self, marks: &[(Mark, Node<'_>)]) -> Result<Picture> {
        let marks: Vec<_> = marks.iter().map(|(mark, node)| (*mark, node.address())).collect();
        self.step(|tab| async move {
            // Chrome hides them for the picture, which would move what was measured with them.
            tab.send(SetScrollbarsHiddenParams::new(true)).await?;
            let picture = tokio::time::timeout(PATIENCE, take(&tab, &marks)).await;
            tab.send(SetScrollbarsHiddenParams::new(false)).await?;
            picture.map_err(|_| cdp::Error::NoReply)?
        })
        .await
    }
}

async fn take(tab: &Tab, marks: &[(Mark, Address)]) -> Result<Picture> {
    let nodes: Vec<_> = marks.iter().map(|(_, node)| json!([node.snapshot, node.index])).collect();
    let Layout { width, screen_height, boxes } = tab.run("layOut", json!([nodes])).await?;
    let boxes = || marks.iter().zip(&boxes).filter_map(|((mark, _), it)| Some((*mark, (*it)?)));
    let bottoms = boxes().map(|(_, it)| it.y + it.height + MARGIN_BELOW);
    let height = bottoms.reduce(f64::max).unwrap_or(screen_height).clamp(MIN_HEIGHT, MAX_HEIGHT);
    let capture = CaptureScreenshotParams {
        format: Some(CaptureScreenshotFormat::Jpeg),
        quality: Some(JPEG_QUALITY),
        clip: Some(Viewport { x: 0.0, y: 0.0, width, height, scale: 1.0 }),
        capture_beyond_viewport: Some(true),
        ..CaptureScreenshotParams::default()
    };
    let captured: CaptureScreenshotReturns = tab.call(capture).await?;
    let outline = |(mark, it): (Mark, Bounds)| Outline {
        mark,
        left: it.x / width,
        top: it.y / height,
        width: it.width / width,
        height: it.height / height,
    };
    Ok(Picture {
        subject: Subject::Page,
        content_type: "image/jpeg",
        bytes: BASE64_STANDARD.decode(captured.data).map_err(Failure::internal)?,
        outlines: boxes().filter(|(_, it)| it.y < height).map(outline).collect(),
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layout {
    width: f64,
    screen_height: f64,
    /// `None` for a node that has left the page.
    boxes: Vec<Option<Bounds>>,
}

#[derive(Clone, Copy, Deserialize)]
struct Bounds {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}
