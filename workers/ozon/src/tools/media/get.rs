//! `ozon_media_get`.

use domain::{Failure, Result, Timestamp};
use media::codes::{UNKNOWN_MEDIA, VIDEO_ANALYSIS_UNSUPPORTED};
use media::{Fitted, Library, MediaId, Picture};
use model::{Agent, Analysis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tool::{Context, Effect, Image, Memos, Tool, WithImages};

use super::Sighting;
use super::file::{File, off_thread};
use crate::download;
use crate::read::gallery::Kind;
use crate::settings::OzonSettings;

/// A picture can take 30 MiB as a file, and calls run side by side.
static DOWNLOADS: Semaphore = Semaphore::const_new(4);

pub fn tool() -> Tool {
    let description = "Shows a picture, or gives a video's URL. analyze adds a model's \
                       description of a picture, answering question.";
    Tool::new("ozon_media_get", Effect::ReadsSite, description, get)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(max = 100))]
    media_id: String,
    analyze: Option<bool>,
    #[schemars(length(max = 2000))]
    question: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    media_id: MediaId,
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    original_resolution_verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    observed_at: Option<Timestamp>,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Details {
    Picture {
        #[serde(flatten)]
        file: File,
        /// Of the image block, which may be scaled down.
        displayed_width: u32,
        displayed_height: u32,
        #[serde(flatten)]
        opinion: Option<Box<Opinion>>,
    },
    Video {
        playable_url: String,
        note: &'static str,
    },
}

#[derive(Serialize, JsonSchema)]
struct Opinion {
    analysis: Analysis,
    agent: Agent,
}

async fn get(context: Context, input: Input) -> Result<WithImages<Output>> {
    let (id, analyze): (MediaId, _) = (input.media_id.parse()?, input.analyze == Some(true));
    let observed = Memos::<Sighting>::of(&context.home).get(id.as_str())?;
    let (details, images) = if let Some(Sighting { kind: Kind::Video, url, .. }) = &observed {
        if analyze {
            return Err(VIDEO_ANALYSIS_UNSUPPORTED.because(
                "A video is not analysed, and its cover is not the video. Call again without \
                 analyze for its URL.",
            ));
        }
        let playable_url =
            download::allowed(url, &OzonSettings::of(&context.settings).origin)?.into();
        (Details::Video { playable_url, note: "The video was not downloaded or watched." }, vec![])
    } else {
        let (file, fitted) = picture(&context, &id, observed.as_ref()).await?;
        let Fitted { bytes, content_type, width, height } = fitted;
        let mut opinion = None;
        if analyze {
            let image = model::Image { content_type, bytes: &bytes };
            let (analysis, agent) =
                context.model.analyze_image(image, input.question.as_deref()).await?;
            opinion = Some(Box::new(Opinion { analysis, agent }));
        }
        let details =
            Details::Picture { file, displayed_width: width, displayed_height: height, opinion };
        (details, vec![Image::new(content_type, &bytes)])
    };
    let result = Output {
        media_id: id,
        kind: observed.as_ref().map_or(Kind::Image, |it| it.kind),
        original_resolution_verified: observed.is_none(),
        observed_at: observed.as_ref().map(|it| it.observed_at),
        url: observed.map(|it| it.url),
        details,
    };
    Ok(WithImages { result, images })
}

/// From the library, or else from the address that was observed.
async fn picture(
    context: &Context,
    id: &MediaId,
    observed: Option<&Sighting>,
) -> Result<(File, Fitted)> {
    let (library, own_id, is_observed) =
        (Library::of(&context.home), id.clone(), observed.is_some());
    let from_library = move || {
        let kept =
            if is_observed { library.downloaded(&own_id) } else { library.imported(&own_id) };
        kept?.map(|kept| Ok((File::from(&kept), kept.picture.fit()?))).transpose()
    };
    if let Some(kept) = off_thread(from_library).await? {
        return Ok(kept);
    }
    let observed = observed.ok_or_else(|| {
        UNKNOWN_MEDIA.because(
            "No reply of the last 30 days gave this mediaId. Read the product or review again.",
        )
    })?;
    let _turn = DOWNLOADS.acquire().await.map_err(Failure::internal)?;
    let bytes = download::fetch(&observed.url, &OzonSettings::of(&context.settings)).await?;
    let (library, id) = (Library::of(&context.home), id.clone());
    off_thread(move || {
        let picture = Picture::judge(bytes)?;
        let fitted = picture.fit()?;
        Ok((File::from(&library.keep_download(id, picture)?), fitted))
    })
    .await
}
