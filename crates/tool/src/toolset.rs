//! What a worker registers.

use config::{Section, Settings, SitePolicy};
use domain::{Code, Failure, Result, Site};
use futures::future::BoxFuture;
use gate::{Observation, Placed, Plan};
use platform::Home;

use crate::{Context, Tool};

/// What only a site's worker can tell of its attempts. Nothing here clicks.
pub trait Outcomes: Send + Sync {
    fn site(&self) -> Site;

    /// Reads the site for signs of the attempt, which may settle it.
    fn observe(&self, context: Context, plan: Plan) -> BoxFuture<'static, Result<Observation>>;

    /// The site's own spelling of a number that the owner typed.
    fn spell(&self, context: &Context, plan: &Plan, typed: &str) -> Result<String>;

    /// Fails unless the site shows this number, and it could be the attempt's.
    fn find(
        &self,
        context: Context,
        plan: Plan,
        number: String,
    ) -> BoxFuture<'static, Result<Placed>>;

    /// Puts the page of one of the attempt's orders before the owner, or else the attempt's own.
    fn show(
        &self,
        context: Context,
        plan: Plan,
        order: Option<String>,
    ) -> BoxFuture<'static, Result<()>>;
}

/// Work that no call asks for.
pub type Upkeep = fn(Context) -> BoxFuture<'static, Result<()>>;

/// Everything that one worker registers.
pub struct Toolset {
    /// Its name in `--toolsets`.
    pub name: &'static str,
    pub tools: Vec<Tool>,
    /// Run like tools, but only for the command line: no MCP client can list or call them.
    pub commands: Vec<Tool>,
    /// Puts a failure into the codes that this toolset's callers know.
    pub translate: fn(Failure) -> Failure,
    /// For a site with irreversible acts.
    pub outcomes: Option<Box<dyn Outcomes>>,
    /// Run once when the daemon starts, beside the first calls.
    pub at_start: Vec<Upkeep>,
    /// Its tables in the settings file.
    pub sections: Vec<Section>,
    pub marketplace: Option<Marketplace>,
}

impl Toolset {
    pub fn new(name: &'static str, tools: Vec<Tool>) -> Self {
        let (commands, outcomes, at_start, sections, marketplace) = Default::default();
        Self {
            name,
            tools,
            commands,
            translate: |failure| failure,
            outcomes,
            at_start,
            sections,
            marketplace,
        }
    }
}

/// A site that is reached through browser profiles.
pub struct Marketplace {
    pub site: Site,
    pub policy: fn(&Settings) -> SitePolicy,
    /// Fails on a mistake in the owner's override of the site pack.
    pub check_pack: fn(&Settings) -> Result<()>,
}

/// Every registered toolset, in the order of the listing.
#[derive(Clone, Copy)]
pub struct Toolsets(&'static [Toolset]);

impl Toolsets {
    /// They last as long as the program.
    pub fn new(toolsets: Vec<Toolset>) -> Self {
        Self(toolsets.leak())
    }

    pub fn all(self) -> impl Iterator<Item = &'static Toolset> {
        self.0.iter()
    }

    pub fn marketplaces(self) -> impl Iterator<Item = &'static Marketplace> {
        self.all().filter_map(|toolset| toolset.marketplace.as_ref())
    }

    pub fn marketplace(self, site: Site) -> Result<&'static Marketplace> {
        self.marketplaces().find(|it| it.site == site).ok_or_else(|| {
            Code::INVALID_REQUEST
                .because(format!("This program has no browser worker for `{site}`."))
        })
    }

    /// The whole settings file, checked.
    pub fn settings(self, home: &Home) -> Result<Settings> {
        let sections: Vec<_> = self.all().flat_map(|toolset| toolset.sections.clone()).collect();
        Settings::load_whole(home, &sections)
    }

    pub fn check_packs(self, settings: &Settings) -> Result<()> {
        self.marketplaces().try_for_each(|marketplace| (marketplace.check_pack)(settings))
    }

    /// Whether the sandbox made this home and every site that can buy still points at this machine,
    /// so that no money is at stake.
    pub fn is_sandbox_home(self, home: &Home) -> bool {
        let is_harmless = |settings: Settings| {
            let mut buyers = self.marketplaces().filter(|it| it.site.can_buy());
            buyers.all(|it| config::origin::is_loopback(&(it.policy)(&settings).origin))
        };
        config::sandbox_marker(home).exists() && self.settings(home).is_ok_and(is_harmless)
    }
}
