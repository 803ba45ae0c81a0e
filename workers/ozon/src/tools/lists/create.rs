//! `ozon_shopping_list` and `ozon_collection_create`.

use domain::{Coverage, Failure, ProfileId, Result, text};
use media::Library;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Tool};

use super::{Contents, Target, addresses, links, new_name};
use crate::codes::lists::UNFINISHED;
use crate::flows::lists::create::{self, Ensured, Wish};
use crate::flows::screen::Screen;
use crate::flows::{MAIN_TAB, Visit};
use crate::settings::OzonSettings;
use crate::tools::change::{self, Report, Status};

pub fn shopping_list_tool() -> Tool {
    let description = "Creates a private collection, or adds to the one with this name. Its \
                       products become favourites. Previews unless apply.";
    Tool::new("ozon_shopping_list", Effect::ChangesSite, description, shopping_list)
}

pub fn tool() -> Tool {
    let description =
        "As ozon_shopping_list, with a choice of privacy and a cover from ozon_media_import.";
    Tool::new("ozon_collection_create", Effect::ChangesSite, description, collection_create)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ListInput {
    #[schemars(length(min = 1, max = 100))]
    name: String,
    #[schemars(length(max = 2000))]
    description: Option<String>,
    #[schemars(length(min = 1, max = 100), inner(length(max = 3000)))]
    product_urls: Vec<String>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(min = 1, max = 100))]
    name: String,
    #[schemars(length(max = 2000))]
    description: Option<String>,
    is_public: bool,
    #[schemars(length(max = 100))]
    cover_media_id: Option<String>,
    #[schemars(length(max = 100), inner(length(max = 3000)))]
    product_urls: Option<Vec<String>>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    #[serde(flatten)]
    report: Report,
    name: String,
    is_public: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cover_media_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    product_urls: Option<Vec<String>>,
    #[serde(flatten)]
    contents: Option<Contents>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

async fn shopping_list(context: Context, input: ListInput) -> Result<Output> {
    let ListInput { name, description, product_urls, apply, profile_id } = input;
    let product_urls = Some(product_urls);
    let input = Input {
        name,
        description,
        is_public: false,
        cover_media_id: None,
        product_urls,
        apply,
        profile_id,
    };
    ensure(context, "shopping_list", input).await
}

async fn collection_create(context: Context, input: Input) -> Result<Output> {
    ensure(context, "collection_create", input).await
}

async fn ensure(context: Context, action: &'static str, input: Input) -> Result<Output> {
    let wish = wish(&context, &input).await?;
    let mut output = Output {
        report: Report::preview(action),
        name: wish.name.clone(),
        is_public: wish.is_public,
        cover_media_id: input.cover_media_id,
        product_urls: None,
        contents: None,
        page_url: None,
        coverage: None,
        note: None,
    };
    if input.apply != Some(true) {
        return Ok(Output { product_urls: Some(addresses(&wish.links)), ..output });
    }
    let is_plain = !wish.is_public && wish.cover.is_none();
    let has_extras = wish.cover.is_some() || !wish.description.is_empty();
    let reconcile = Target::Collection.reconcile(Some(wish.name.clone()), input.profile_id);
    let work = move |visit: Visit, trail| async move {
        create::ensure(&Screen::new(&visit, MAIN_TAB, trail).await?, &wish).await
    };
    let (report, ensured) = change::apply(&context, action, reconcile, work).await?;
    output.report = report;
    if !is_plain && output.report.reason.as_ref().is_some_and(|code| UNFINISHED.contains(code)) {
        output.report.status = Status::PrepareIncomplete;
    }
    if let Some(Ensured { list, is_new }) = ensured {
        output.page_url = (!is_plain).then(|| list.url.to_string());
        output.coverage = Some(Coverage::new(list.members.len(), false, Vec::new()));
        output.contents = Some(Contents::new(&list, &OzonSettings::of(&context.settings).origin));
        output.note = if !is_new && has_extras {
            Some("The list already existed, so its description and cover were left as they were.")
        } else {
            (is_new && output.is_public)
                .then_some("Ozon moderates a public list before others see it.")
        };
    }
    Ok(output)
}

async fn wish(context: &Context, input: &Input) -> Result<Wish> {
    let name = new_name(context, "name", &input.name)?;
    let (library, media_id) = (Library::of(&context.home), input.cover_media_id.clone());
    let cover = tokio::task::spawn_blocking(move || media_id.map(|id| library.for_upload(&id)));
    let cover = cover.await.map_err(Failure::internal)?.transpose()?.map(|upload| upload.file);
    let urls = input.product_urls.as_deref().unwrap_or_default();
    Ok(Wish {
        name,
        description: text::clean_lines(input.description.as_deref().unwrap_or_default()).join("\n"),
        is_public: input.is_public,
        cover,
        links: links(context, input.profile_id.as_ref(), "productUrls", urls).await?,
    })
}
