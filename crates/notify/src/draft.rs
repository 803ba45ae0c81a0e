//! A channel as the owner typed and pasted it.

use std::fmt;

use domain::text::clean;
use domain::{Cause, Code, Words, words};
use serde::{Deserialize, Serialize};
use url::Url;
use vault::Endpoint;

use crate::service::Details;
use crate::{Language, Service};

const MAX_NAME_CHARS: usize = 40;
const MAX_PASTED_BYTES: usize = 2000;
const QUOTES: [char; 15] =
    ['"', '\'', '`', '<', '>', '“', '”', '‘', '’', '«', '»', '「', '」', '（', '）'];
const PUNCTUATION: [char; 7] = [' ', ',', ';', '.', '，', '；', '。'];
const TELEGRAM_HOST: &str = "api.telegram.org";
/// Any other address on these hosts is a mistake, and not a plain webhook.
const SERVICE_HOSTS: [&str; 8] = [
    "qyapi.weixin.qq.com",
    "work.weixin.qq.com",
    "oapi.dingtalk.com",
    "open.feishu.cn",
    "open.larksuite.com",
    TELEGRAM_HOST,
    "t.me",
    "web.telegram.org",
];

/// Only the address is needed. It has no `Debug`, so that it cannot be logged.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    /// For Telegram, the bot's token will do.
    pub address: String,
    pub secret: String,
    /// Telegram's chat, unless the address names it.
    pub chat: String,
    pub keyword: String,
    pub label: String,
    pub language: Option<Language>,
}

/// None repeats what was pasted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BadDraft {
    NotAnAddress,
    NotHttps,
    NotARobot,
    NeedsChat,
    NeedlessChat,
    NeedlessSecret,
    BadSecret,
    BadName,
    TooMany(usize),
}

impl Draft {
    /// Known by the address's path, since a company may run a service on a host of its own.
    pub fn service(&self) -> Result<Service, BadDraft> {
        Ok(robot(&address(&self.address)?)?.0)
    }

    /// Whether the address leaves Telegram's chat unsaid.
    pub fn lacks_chat(&self) -> bool {
        self.read().is_err_and(|why| why == BadDraft::NeedsChat)
    }

    pub(crate) fn read(&self) -> Result<Endpoint<Details>, BadDraft> {
        let pasted = address(&self.address)?;
        let (service, address) = robot(&pasted)?;
        let secret = unquoted(&self.secret);
        if secret.is_some() && matches!(service, Service::WeCom | Service::Telegram) {
            return Err(BadDraft::NeedlessSecret);
        }
        if secret.as_ref().is_some_and(|it| it.len() > MAX_PASTED_BYTES || it.contains("://")) {
            return Err(BadDraft::BadSecret);
        }
        let chat = match (service, unquoted(&self.chat)) {
            (Service::Telegram, typed) => {
                let chat = typed.or_else(|| parameter(&pasted, "chat_id"));
                Some(chat.filter(|chat| is_chat(chat)).ok_or(BadDraft::NeedsChat)?)
            }
            (_, Some(_)) => return Err(BadDraft::NeedlessChat),
            (_, None) => None,
        };
        // Agents read the label and the group reads the keyword.
        let name = |typed: &str| {
            let name = clean(typed);
            let is_secret = name.contains("://")
                || (name.len() >= 16 && address.as_str().contains(&name))
                || secret.as_ref() == Some(&name);
            let is_sound = !is_secret && name.chars().count() <= MAX_NAME_CHARS;
            is_sound.then_some(name).ok_or(BadDraft::BadName)
        };
        let (mut label, keyword) = (name(&self.label)?, name(&self.keyword)?);
        let language = self.language.unwrap_or(match service {
            Service::WeCom | Service::DingTalk | Service::Feishu => Language::Zh,
            Service::Telegram | Service::Webhook => Language::En,
        });
        if label.is_empty() {
            label.push_str(language.of(&service.title()));
        }
        Ok(Endpoint::new(address, secret, Details { service, label, language, keyword, chat }))
    }
}

fn unquoted(pasted: &str) -> Option<String> {
    let text = clean(pasted).trim_matches(|c| c == ' ' || QUOTES.contains(&c)).to_owned();
    Some(text).filter(|text| !text.is_empty())
}

/// Forgives quotes, spaces, a caption before the address and a missing `https://`.
fn address(pasted: &str) -> Result<Url, BadDraft> {
    let text = unquoted(pasted).filter(|text| text.len() <= MAX_PASTED_BYTES);
    let text = text.ok_or(BadDraft::NotAnAddress)?;
    let lower = text.to_ascii_lowercase();
    let start = ["https://", "http://"].iter().filter_map(|scheme| lower.find(scheme)).min();
    let text = text[start.unwrap_or(0)..].split(QUOTES).next().unwrap_or_default();
    let text = text.trim_end_matches(PUNCTUATION);
    let joined = text.replace(' ', "");
    let whole = match joined.strip_prefix("bot").unwrap_or(&joined) {
        token if is_token(token) => format!("https://{TELEGRAM_HOST}/bot{token}"),
        _ if start.is_some() => joined.clone(),
        _ if joined.contains('/') && !joined.contains("://") => format!("https://{joined}"),
        _ => return Err(BadDraft::NotAnAddress),
    };
    let mut url = Url::parse(&whole).map_err(|_| BadDraft::NotAnAddress)?;
    url.set_fragment(None);
    // A robot's key is checked below. In another address, nothing tells where a space belongs.
    let is_unclear = text.contains(' ') && matches!(robot(&url), Ok((Service::Webhook, _)));
    if is_unclear || !url.username().is_empty() || url.password().is_some() {
        return Err(BadDraft::NotAnAddress);
    }
    if url.scheme() == "https" || platform::is_loopback(&url) {
        Ok(url)
    } else {
        Err(BadDraft::NotHttps)
    }
}

/// The service, and the address without what an example added to it, such as an old signature.
fn robot(pasted: &Url) -> Result<(Service, Url), BadDraft> {
    let (mut address, path) = (pasted.clone(), pasted.path().trim_end_matches('/'));
    let token = path.strip_prefix("/bot").and_then(|rest| rest.split('/').next());
    address.set_query(None);
    address.set_path(path);
    let mut keyed = |name| {
        let key = parameter(pasted, name).unwrap_or_default();
        address.query_pairs_mut().append_pair(name, &key);
        key
    };
    let (service, key) = if path.ends_with("/cgi-bin/webhook/send") {
        (Service::WeCom, keyed("key"))
    } else if path.ends_with("/robot/send") {
        (Service::DingTalk, keyed("access_token"))
    } else if let Some((_, key)) = path.split_once("/open-apis/bot/v2/hook/") {
        (Service::Feishu, key.to_owned())
    } else if let Some(token) = token.filter(|token| is_token(token)) {
        address.set_path(&format!("/bot{token}/sendMessage"));
        return Ok((Service::Telegram, address));
    } else if pasted.host_str().is_some_and(|host| SERVICE_HOSTS.contains(&host)) {
        return Err(BadDraft::NotARobot);
    } else {
        return Ok((Service::Webhook, pasted.clone()));
    };
    is_key(&key).then_some((service, address)).ok_or(BadDraft::NotARobot)
}

fn parameter(address: &Url, name: &str) -> Option<String> {
    address.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn is_key(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

fn is_token(text: &str) -> bool {
    text.split_once(':').is_some_and(|(bot, key)| bot.parse::<u64>().is_ok() && is_key(key))
}

fn is_chat(text: &str) -> bool {
    text.parse::<i64>().is_ok() || (text.len() <= 64 && text.strip_prefix('@').is_some_and(is_key))
}

impl fmt::Display for BadDraft {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.owner_words().en)
    }
}

impl Cause for BadDraft {
    fn code(&self) -> Code {
        Code::INVALID_REQUEST
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::NotAnAddress => Words::new(
                "Paste the whole webhook address, which starts with https:// and has no space or login in it, or a Telegram bot's token.",
                "Вставьте весь адрес вебхука (он начинается с https://, без пробелов и логина) или токен бота Telegram.",
                "请粘贴完整的 Webhook 地址（以 https:// 开头，不含空格和账号密码），或 Telegram 机器人的 Token。",
            ),
            Self::NotHttps => Words::new(
                "The address must start with https://. Plain http:// is only for this computer itself.",
                "Адрес должен начинаться с https://. Обычный http:// годится только для этого компьютера.",
                "地址必须以 https:// 开头。http:// 只能用于本机。",
            ),
            Self::NotARobot => Words::new(
                "That is not a group robot's whole address. Copy the webhook address from the robot's settings, or a Telegram bot's token from BotFather.",
                "Это не полный адрес бота. Скопируйте адрес вебхука из настроек бота или токен Telegram у BotFather.",
                "这不是完整的群机器人地址。请在机器人的设置里复制 Webhook 地址；Telegram 请从 BotFather 复制 Token。",
            ),
            Self::NeedsChat => Words::new(
                "Telegram also needs the chat's id, such as -1001234567890, or a public channel's @name.",
                "Для Telegram нужен ещё ID чата, например -1001234567890, или @имя публичного канала.",
                "Telegram 还需要聊天 ID，例如 -1001234567890，或公开频道的 @名称。",
            ),
            Self::NeedlessChat => Words::new(
                "Only Telegram takes a chat's id. Leave it empty.",
                "ID чата нужен только для Telegram. Оставьте поле пустым.",
                "只有 Telegram 需要聊天 ID，请留空。",
            ),
            Self::NeedlessSecret => Words::new(
                "WeCom and Telegram have no signing secret. Leave it empty.",
                "У WeCom и Telegram нет секрета подписи. Оставьте поле пустым.",
                "企业微信和 Telegram 没有加签密钥，请留空。",
            ),
            Self::BadSecret => Words::new(
                "That is not a signing secret. Copy it from the robot's security settings, or leave it empty.",
                "Это не секрет подписи. Скопируйте его из настроек безопасности бота или оставьте поле пустым.",
                "这不是加签密钥。请从机器人的安全设置里复制，没有就留空。",
            ),
            Self::BadName => words!(
                "A name or a keyword has at most {MAX_NAME_CHARS} characters. Others see both, so neither may hold an address or the secret.",
                "В названии и ключевом слове не больше {MAX_NAME_CHARS} знаков. Их видят другие, поэтому в них не должно быть адреса или секрета.",
                "名称和关键词最多 {MAX_NAME_CHARS} 个字。别人能看到它们，所以不能填地址或密钥。"
            ),
            Self::TooMany(most) => words!(
                "There can be {most} channels. Remove one first.",
                "Каналов может быть не больше {most}. Сначала удалите один.",
                "最多只能添加 {most} 个通知渠道，请先删除一个。"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn draft(address: &str) -> Draft {
        Draft { address: address.into(), ..Draft::default() }
    }

    #[test]
    fn a_pasted_address_names_its_service() {
        let wecom = "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=a-1";
        let dingtalk = "https://oapi.dingtalk.com/robot/send?access_token=a1";
        let feishu = "https://open.feishu.cn/open-apis/bot/v2/hook/a-1";
        let telegram = "https://api.telegram.org/bot12:a_B/sendMessage";
        let own = "https://192.168.1.5:8443/hook/?a=1";
        for (pasted, service, kept) in [
            (format!(" “{wecom}”\r\n"), Service::WeCom, wecom),
            (format!("Webhook地址：{wecom}。"), Service::WeCom, wecom),
            (format!("curl '{wecom}' -H x"), Service::WeCom, wecom),
            (wecom.replace("https://", "\u{feff}").replace("key", "\n key"), Service::WeCom, wecom),
            (format!("{dingtalk}&timestamp=1&sign=old"), Service::DingTalk, dingtalk),
            (format!("<{feishu}/>"), Service::Feishu, feishu),
            ("'12:a_B'".into(), Service::Telegram, telegram),
            (telegram.replace("sendMessage", "getUpdates?chat_id=5"), Service::Telegram, telegram),
            (format!("{own}#top"), Service::Webhook, own),
        ] {
            let found = robot(&address(&pasted).unwrap());
            assert_eq!(found, Ok((service, kept.parse().unwrap())), "{pasted}");
        }
    }

    #[test]
    fn each_mistake_is_named() {
        let own = || draft("https://hooks.example/0123456789abcdef");
        for (draft, why) in [
            (draft(" "), BadDraft::NotAnAddress),
            (draft("SEC0123"), BadDraft::NotAnAddress),
            (draft("file:///hook"), BadDraft::NotAnAddress),
            (draft("https://hooks.example/a and more"), BadDraft::NotAnAddress),
            (draft("https://open.feishu.cn@hooks.example/"), BadDraft::NotAnAddress),
            (draft("http://192.168.1.5/hook"), BadDraft::NotHttps),
            (draft("https://oapi.dingtalk.com/robot/send?access_token="), BadDraft::NotARobot),
            (draft("https://t.me/some_bot"), BadDraft::NotARobot),
            (draft("12:a"), BadDraft::NeedsChat),
            (Draft { chat: "my group".into(), ..draft("12:a") }, BadDraft::NeedsChat),
            (Draft { secret: "s".into(), ..draft("12:a") }, BadDraft::NeedlessSecret),
            (Draft { chat: "5".into(), ..own() }, BadDraft::NeedlessChat),
            (Draft { secret: own().address, ..own() }, BadDraft::BadSecret),
            (Draft { label: "0123456789abcdef".into(), ..own() }, BadDraft::BadName),
            (Draft { keyword: "词".repeat(41), ..own() }, BadDraft::BadName),
        ] {
            assert_eq!(draft.read().err(), Some(why), "{}", draft.address);
        }
    }

    proptest! {
        #[test]
        fn what_is_accepted_is_https(pasted in "İ?(https?://|bot|“)?[a1:/@.?=地 '#]{0,20}") {
            if let Ok(url) = address(&pasted) {
                prop_assert!(url.scheme() == "https" || platform::is_loopback(&url));
                prop_assert!(robot(&url).is_ok_and(|(_, kept)| kept.origin() == url.origin()));
            }
        }
    }
}
