//! Adding, listing and removing watches, for an agent and for the panel.

use std::sync::Arc;

use domain::{Cause, Code, Failure, Result, Timestamp, Words, words};
use jiff::civil::Time;
use serde_json::Value;
use tool::watching::{Trigger, WatchAction, WatchInput, WatchRequest};

use super::notice::Notice;
use super::view;
use super::watch::{Rule, Watch, Zone, time_of_day};
use crate::{Daemon, to_wire};

const MAX_WATCHES: usize = 50;
const USUAL_HOURS: u16 = 24;
const USUAL_TIME: Time = Time::constant(9, 0, 0, 0);

#[derive(Debug, thiserror::Error)]
enum WatchFailure {
    #[error("`at` must be a time of day, such as 09:00.")]
    NoTimeOfDay,
    #[error("A home keeps at most {MAX_WATCHES} watches. Remove one first.")]
    TooMany,
    #[error("There is no watch {0}. The action list gives each watchId.")]
    Unknown(u32),
}

impl Cause for WatchFailure {
    fn code(&self) -> Code {
        Code::INVALID_REQUEST
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::NoTimeOfDay => Words::new(
                "Enter a time such as 09:00.",
                "Введите время, например 09:00.",
                "请填写时间，例如 09:00。",
            ),
            Self::TooMany => words!(
                "{self}",
                "Наблюдений может быть не больше {MAX_WATCHES}. Сначала удалите одно.",
                "最多只能有 {MAX_WATCHES} 项监控，请先删除一项。"
            ),
            Self::Unknown(_) => Words::new(
                "That watch has been removed already.",
                "Это наблюдение уже удалено.",
                "这项监控已被删除。",
            ),
        }
    }
}

impl Daemon {
    pub(crate) fn answer_watch(self: &Arc<Self>, request: WatchRequest) -> Result<Value> {
        let input = match request {
            WatchRequest::Tool(input) => input,
            WatchRequest::Board { language } => {
                let language = language.and_then(|language| language.parse().ok());
                let mut store = self.watches.store.lock();
                store.book.language = language.or(store.book.language);
                return to_wire(self.board(&store));
            }
        };
        let added = match input.action {
            WatchAction::Add => Some(self.add_watch(input)?),
            WatchAction::List => refuse_others(&input, "list", &[]).map(|()| None)?,
            WatchAction::Remove => self.remove_watch(&input).map(|()| None)?,
        };
        self.watches.changed.notify_one();
        to_wire(self.watch_list(added))
    }

    fn add_watch(self: &Arc<Self>, input: WatchInput) -> Result<u32> {
        let kinds = || self.toolsets.watch_kinds();
        let Some((watching, kind)) = kinds().find(|(_, it)| Some(it.name) == input.kind.as_deref())
        else {
            let known: Vec<_> = kinds().map(|(_, kind)| kind.name).collect();
            return Err(invalid(format!("To add a watch, give its `kind`: {}.", known.join(", "))));
        };
        let (rule, argument) = match kind.trigger {
            Trigger::Due => {
                (Rule::Due { hours: input.within_hours.unwrap_or(USUAL_HOURS) }, "withinHours")
            }
            Trigger::Barred => (Rule::Barred, ""),
            Trigger::Daily => {
                let at = input.at.as_deref().map_or(Some(USUAL_TIME), time_of_day);
                (Rule::Daily { at: at.ok_or(WatchFailure::NoTimeOfDay)? }, "at")
            }
        };
        refuse_others(&input, kind.name, &["kind", "profileIds", argument])?;
        let named = input.profile_ids.map(|names| (watching.choose)(&self.context()?, names));
        let watch = Watch {
            kind: kind.name.to_owned(),
            site: watching.site,
            zone: Zone(watching.utc_offset_hours),
            rule,
            profiles: named.transpose()?,
        };
        self.watches.store.lock().change(|book| {
            let id = book.add(watch, Timestamp::now());
            if book.watches.len() > MAX_WATCHES {
                Err(WatchFailure::TooMany.into())
            } else {
                Ok(id)
            }
        })
    }

    /// The channels are told whoever asked, since others in a group may rely on the watch.
    fn remove_watch(&self, input: &WatchInput) -> Result<()> {
        refuse_others(input, "remove", &["watchId"])?;
        let id = input.watch_id.ok_or_else(|| invalid("To remove a watch, give its `watchId`."))?;
        self.watches.store.lock().change(|book| {
            let watch = book.remove(id).ok_or(WatchFailure::Unknown(id))?;
            let title = view::title(&watch, self.toolsets, &self.profiles);
            book.outbox.extend([Notice::watch_removed(&title)], Timestamp::now());
            Ok(())
        })
    }
}

/// An argument that did nothing would leave its caller sure of a watch that is not there.
fn refuse_others(input: &WatchInput, purpose: &str, allowed: &[&str]) -> Result<()> {
    let given = [
        ("kind", input.kind.is_some()),
        ("withinHours", input.within_hours.is_some()),
        ("at", input.at.is_some()),
        ("profileIds", input.profile_ids.is_some()),
        ("watchId", input.watch_id.is_some()),
    ];
    match given.into_iter().find(|(name, is_given)| *is_given && !allowed.contains(name)) {
        Some((name, _)) => Err(invalid(format!("`{name}` does not go with {purpose}."))),
        None => Ok(()),
    }
}

fn invalid(message: impl Into<String>) -> Failure {
    Code::INVALID_REQUEST.because(message)
}
