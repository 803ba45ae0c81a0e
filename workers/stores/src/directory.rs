//! The stores that one call can see, which its client has a say in.

use config::stores::Country;
use domain::{Currency, Result};
use url::Url;
use web::Reach;

use crate::id::Key;
use crate::store::{Adapter, Capability, Market, Mode, Status, Store};
use crate::{Context, codes, list, ozon, shelf, tesco};

pub struct Directory {
    pub stores: Vec<Store>,
}

impl Directory {
    /// Contacts nothing.
    pub fn load(context: &Context) -> Result<Self> {
        let settings = &context.settings;
        let is_offered = |origin: &Url| {
            !settings.stores.loopback_only || Reach::of_owners(origin) != Reach::Public
        };
        let mut entries = list::entries(&context.home)?;
        entries.retain(|entry| !settings.stores.loopback_only || entry.is_loopback());
        let mut stores: Vec<Store> = entries.into_iter().map(list::Entry::into_store).collect();
        if settings.tesco.enabled_despite_terms
            && is_offered(settings.connections.site(vault::Store::Tesco))
        {
            stores.push(tesco::store(context));
        }
        stores.extend(ozon::store(context).filter(|_| {
            context.router.origin_of(domain::Site::Ozon).is_ok_and(|it| is_offered(&it))
        }));
        let mut directory =
            Self { stores }.in_market(settings.stores.country, settings.stores.currency);
        if context.choices.snapshots {
            directory.stores = directory.stores.into_iter().map(replayed).collect();
        }
        if context.choices.simulated {
            directory.stores.extend(shelf::simulated::stores());
        }
        Ok(directory)
    }

    /// Only a UCP store can be asked for another market than its own.
    pub fn in_market(mut self, country: Option<Country>, currency: Option<Currency>) -> Self {
        for store in self.stores.iter_mut().filter(|store| matches!(store.adapter, Adapter::Ucp(_)))
        {
            store.market = Market {
                country: country.unwrap_or(store.market.country),
                currency: currency.unwrap_or(store.market.currency),
            };
        }
        self
    }

    /// By its id, or a UCP store by its domain.
    pub fn find(&self, name: &str) -> Result<&Store> {
        let name = name.trim().to_lowercase();
        let is_named =
            |store: &&Store| store.id == name || store.id.strip_prefix("shp:") == Some(&name);
        self.stores.iter().find(is_named).ok_or_else(|| {
            let advice = if name == tesco::ID {
                "Tesco is off, since using it is outside its terms of service. The owner can accept \
                 that risk under [tesco] in the settings."
            } else if name.starts_with("sim:") {
                "Simulated stores need `serve --simulated` or BASKETED_SIMULATED=1."
            } else {
                "basket_list_stores gives the ids."
            };
            codes::UNKNOWN_STORE.because(format!("There is no store `{}`. {advice}", domain::text::cut(&name, 80)))
        })
    }

    /// The named stores, each once, or with no names all that can be searched.
    pub fn choose(&self, names: &[String]) -> Result<Vec<Store>> {
        let asked: Vec<&Store> = names.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        let is_chosen = |store: &&Store| {
            asked.iter().any(|one| one.id == store.id)
                || (asked.is_empty() && store.can(Capability::Discovery))
        };
        Ok(self.stores.iter().filter(is_chosen).cloned().collect())
    }

    pub fn product(&self, id: &str) -> Result<(&Store, Key)> {
        let (slug, key) = Key::parse(id)?;
        let store = self.stores.iter().find(|store| store.slug() == slug);
        Ok((store.ok_or_else(codes::unknown_product)?, key))
    }
}

fn replayed(mut store: Store) -> Store {
    store.capabilities.retain(|capability| *capability != Capability::Handoff);
    Store { mode: Mode::Snapshot, status: Status::Ready, adapter: Adapter::Recording, ..store }
}
