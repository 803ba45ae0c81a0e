//! What the owner reads, in each of the panel's languages.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// One text in English, Russian and Chinese.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub en: Cow<'static, str>,
    pub ru: Cow<'static, str>,
    pub zh: Cow<'static, str>,
}

impl Words {
    pub const fn new(en: &'static str, ru: &'static str, zh: &'static str) -> Self {
        Self { en: Cow::Borrowed(en), ru: Cow::Borrowed(ru), zh: Cow::Borrowed(zh) }
    }
}

/// Makes [`Words`] from three format strings, which name their values as in `"{total}"`.
#[macro_export]
macro_rules! words {
    ($en:literal, $ru:literal, $zh:literal $(,)?) => {
        $crate::Words { en: format!($en).into(), ru: format!($ru).into(), zh: format!($zh).into() }
    };
}
