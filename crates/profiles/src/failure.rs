//! Why a profile cannot be found or made.

use domain::{Cause, Code, ProfileId, Words, words};

use crate::MAX_PROFILES;

#[derive(Debug, thiserror::Error)]
pub enum ProfileFailure {
    #[error("There is no profile {0}.")]
    Unknown(ProfileId),
    #[error("Profile {0} already exists.")]
    Exists(ProfileId),
    #[error("A home holds at most {MAX_PROFILES} profiles. Remove one first.")]
    TooMany,
}

impl Cause for ProfileFailure {
    fn code(&self) -> Code {
        match self {
            Self::Unknown(_) => Code::UNKNOWN_PROFILE,
            Self::Exists(_) => Code::new("profile_exists"),
            Self::TooMany => Code::new("too_many_profiles"),
        }
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::Unknown(id) => words!("{self}", "Профиля {id} нет.", "没有配置 {id}。"),
            Self::Exists(id) => words!("{self}", "Профиль {id} уже есть.", "配置 {id} 已存在。"),
            Self::TooMany => words!(
                "{self}",
                "Профилей может быть не больше {MAX_PROFILES}. Сначала удалите один.",
                "最多只能有 {MAX_PROFILES} 个配置，请先删除一个。"
            ),
        }
    }
}
