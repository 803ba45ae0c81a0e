//! Why a message did not reach a channel, and what to do.

use std::fmt;
use std::time::Duration;

use domain::{Cause, Code, Words, words};
use serde::{Deserialize, Serialize};
use web::NoReceipt;

const DELIVERY_FAILED: Code = Code::new("delivery_failed");
const UNKNOWN_CHANNEL: Code = Code::new("unknown_channel");

/// None quotes a service, whose words can hold the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Undelivered {
    NoSuchChannel,
    /// The vault or the channel's record cannot be opened.
    Unreadable,
    Unreachable,
    /// It was sent, and may have arrived.
    Unanswered,
    ServiceDown,
    StrangeAnswer,
    TooFast {
        seconds: u64,
    },
    RobotGone,
    Signature,
    Keyword,
    AddressNotListed,
    Chat,
    Redirected,
    /// With the service's own code, or else the HTTP status.
    Refused {
        code: i64,
    },
}

impl Undelivered {
    /// The least time to wait before another try. `None` when only the owner can mend it.
    pub fn retry_after(self) -> Option<Duration> {
        match self {
            Self::TooFast { seconds } => Some(Duration::from_secs(seconds)),
            Self::Unreachable | Self::Unanswered | Self::ServiceDown | Self::StrangeAnswer => {
                Some(Duration::from_secs(5))
            }
            _ => None,
        }
    }
}

impl From<NoReceipt> for Undelivered {
    fn from(why: NoReceipt) -> Self {
        match why {
            NoReceipt::NeverSent => Self::Unreachable,
            NoReceipt::Unanswered => Self::Unanswered,
        }
    }
}

impl fmt::Display for Undelivered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.owner_words().en)
    }
}

impl Cause for Undelivered {
    fn code(&self) -> Code {
        if *self == Self::NoSuchChannel { UNKNOWN_CHANNEL } else { DELIVERY_FAILED }
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::NoSuchChannel => Words::new(
                "There is no such channel. The panel and `shopsteward owner channels` list them.",
                "Такого канала нет. Возможно, он уже удалён.",
                "没有这个通知渠道，可能已被删除。",
            ),
            Self::Unreadable => Words::new(
                "The channel's sealed address cannot be opened. Run `shopsteward doctor`, or remove the channel and add it again.",
                "Не удаётся открыть зашифрованный адрес канала. Удалите канал и добавьте его заново.",
                "无法读取加密保存的地址。请删除这个渠道后重新添加。",
            ),
            Self::Unreachable => Words::new(
                "No connection could be made, or the certificate is not valid. Check the network, the proxy and the address.",
                "Нет соединения или сертификат недействителен. Проверьте сеть, прокси и адрес.",
                "连接不上，或对方的证书无效。请检查网络、代理和地址。",
            ),
            Self::Unanswered => Words::new(
                "The service did not answer. The message may have arrived: look in the group.",
                "Сервис не ответил. Сообщение могло дойти: посмотрите в группе.",
                "对方没有回应。消息可能已经送达，请到群里看一下。",
            ),
            Self::ServiceDown => Words::new(
                "The service is busy or down. Try again later.",
                "Сервис перегружен или не работает. Попробуйте позже.",
                "对方服务繁忙或出了故障，请稍后再试。",
            ),
            Self::StrangeAnswer => Words::new(
                "The answer was not the service's. Check the address, and whether the network wants a sign-in.",
                "Ответил не тот сервис. Проверьте адрес и не требует ли сеть входа.",
                "收到的不是机器人的回应。请检查地址，并确认当前网络不需要登录。",
            ),
            Self::TooFast { seconds } => words!(
                "The group got too many messages. Nothing is sent to it for {seconds} s.",
                "В группу пришло слишком много сообщений. Отправка приостановлена на {seconds} с.",
                "群里的消息发得太频繁，暂停发送 {seconds} 秒。"
            ),
            Self::RobotGone => Words::new(
                "The address is wrong, or its robot was removed or switched off. Copy the address again and add it.",
                "Адрес неверен, либо бот удалён или выключен. Скопируйте адрес заново и добавьте его.",
                "地址不对，或机器人已被删除、停用。请重新复制地址再添加。",
            ),
            Self::Signature => Words::new(
                "The signature was refused. Add the address again with the right signing secret, and check this computer's clock.",
                "Подпись не принята. Добавьте адрес заново с верным секретом подписи и проверьте часы компьютера.",
                "签名校验没有通过。请填上正确的加签密钥重新添加，并确认电脑时间准确。",
            ),
            Self::Keyword => Words::new(
                "The robot wants a keyword. Add the address again with one from the robot's security settings.",
                "Бот требует ключевое слово. Добавьте адрес заново со словом из настроек безопасности бота.",
                "机器人要求消息带关键词。请填上机器人安全设置里的关键词重新添加。",
            ),
            Self::AddressNotListed => Words::new(
                "The robot does not allow this computer's IP address. Allow it in the robot's security settings, or use signing instead.",
                "Бот не принимает IP-адрес этого компьютера. Разрешите его в настройках безопасности бота или включите подпись.",
                "这台电脑的 IP 不在机器人的白名单里。请在安全设置中加入，或改用加签。",
            ),
            Self::Chat => Words::new(
                "The bot cannot write to that chat. Add it to the group or press Start in its chat, and check the chat's id.",
                "Бот не может писать в этот чат. Добавьте его в группу или нажмите «Старт» в чате с ним и проверьте ID чата.",
                "机器人不能在这个聊天里发言。请把它加进群或在对话里点“开始”，并核对聊天 ID。",
            ),
            Self::Redirected => Words::new(
                "The address redirects, and redirects are not followed. Add the final address instead.",
                "Адрес перенаправляет на другой, а мы по перенаправлениям не идём. Добавьте конечный адрес.",
                "这个地址会跳转，为了安全没有跟随。请改填最终的地址。",
            ),
            Self::Refused { code } => words!(
                "The service refused the message with code {code}. Look that code up in its help.",
                "Сервис отклонил сообщение с кодом {code}. Найдите этот код в его справке.",
                "对方拒收了消息，错误码 {code}。请在该服务的帮助中查询这个错误码。"
            ),
        }
    }
}
