//! Favourites, selections and wishlists.

use browser::{Control, FileField, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists {
    /// Blocks whose links and text belong to no list.
    pub outside: Selector,
    pub shelf_title: Pattern,
    pub favorites: Favorites,
    pub index: ListIndex,
    pub form: ListForm,
    pub picker: ListPicker,
    pub wishlist_choice: WishlistChoice,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Favorites {
    pub route: String,
    pub counter_widget: String,
    pub count: Pattern,
    pub max_parts: usize,
    pub empty: Pattern,
    pub add: Control,
    pub remove: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListIndex {
    pub collections: ListTab,
    pub wishlists: ListTab,
    /// The line under a card's name.
    pub card: Pattern,
    pub count: Pattern,
    pub private: Pattern,
    pub public: Pattern,
    pub open: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListTab {
    pub route: String,
    /// Its first group, if any, is the number of lists.
    pub caption: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListForm {
    pub create: Control,
    /// The selection's id is added to its end.
    pub edit_route: String,
    pub id_in_path: Pattern,
    pub field: Control,
    pub name_label: Pattern,
    pub description_label: Pattern,
    pub switch: Control,
    pub cover: FileField,
    pub cover_preview: Selector,
    pub to_picker: Control,
    pub save: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListPicker {
    pub open: Control,
    pub path: Pattern,
    pub tick: Control,
    pub tick_icon: Selector,
    pub save: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WishlistChoice {
    /// The SKU is added to its end.
    pub route: String,
    pub save: Control,
}
