// Limits, stores, workers, installation and the passphrase.

import { ask, startSession, unwrap } from "../api.js";
import { badge, button, field, h, input, notice, outlet, section } from "../dom.js";
import { select, submit, table, task } from "../dom.js";
import { explain, named, spoken, t, typedAmount } from "../format.js";
import { connection } from "./connections.js";
import { newPassphrase, secret } from "./door.js";

/** @import { Connectable, Frame, Limit, Outcome } from "../types.js" */

/**
 * @typedef {{ stores: string[], addresses: string[] }} AllowLists
 * @typedef {{ id: string, name: string, mode: string, status: string }} Store
 * @typedef {{ profileId: string, site: string | null, state: string, authState: string, restarts: number, reason?: string }} Worker
 * @typedef {{ id: string, name: string, file: string | null, text: string, note: string | null }} Snippet
 *
 * @typedef {object} Settings
 * @property {Limit[]} limits
 * @property {AllowLists} allowed
 * @property {Outcome<{ stores: Store[] }>} stores
 * @property {Outcome<Connectable[]>} connections
 * @property {Outcome<Worker[]>} workers
 * @property {Record<string, import("../types.js").Words>} sites
 * @property {number} redactions
 * @property {Outcome<Snippet[]>} clients
 * @property {string} version
 */

/** @type {import("../types.js").Page} */
export function settings(root, frame) {
  const told = outlet();
  root.append(told);
  task(told, async () => {
    /** @type {Settings} */
    const all = await ask("settings");
    const connections = () => unwrap(all.connections).map((it) => connection(it, frame));
    root.append(
      part("limits", () => [...all.limits, null].map((limit) => limitForm(limit, frame))),
      part("allowed", () => [allowLists(all.allowed, frame)]),
      part("stores", () => [storeTable(unwrap(all.stores).stores)]),
      part("connections", () => [h("div", {}, connections())]),
      part("health", () => [workerTable(unwrap(all.workers), all.sites, frame), redactions(all.redactions)]),
      part("install", () => snippets(unwrap(all.clients))),
      part("passphrase", () => [passphraseForm(frame)]),
      h("small", {}, `shopsteward ${all.version}`),
    );
    document
      .getElementById(location.hash.slice(1) || location.pathname.split("/")[1])
      ?.scrollIntoView();
  })();
}

/**
 * @param {string} name
 * @param {() => HTMLElement[]} draw
 */
function part(name, draw) {
  const made = section(named("settings", name), h("p", "muted", named("hint", name)));
  made.id = name;
  try {
    made.append(h("div", "stack", draw()));
  } catch (error) {
    made.append(notice("bad", explain(error)));
  }
  return made;
}

/**
 * @param {Limit | null} limit Null adds a currency.
 * @param {Frame} frame
 */
function limitForm(limit, frame) {
  const amount = (/** @type {"perOrder" | "perDay"} */ name) =>
    input(name, { inputmode: "decimal", required: true, value: limit?.[name].value ?? "" });
  const known = limit?.perDay.currency ?? "";
  const currency = input("currency", {
    required: true,
    pattern: "[A-Za-z]{3}",
    placeholder: "KZT",
  });
  [currency.value, currency.readOnly] = [known, known !== ""];
  const [perOrder, perDay, told] = [amount("perOrder"), amount("perDay"), outlet()];
  const save = task(told, async () => {
    const amounts = { perOrder: typedAmount(perOrder), perDay: typedAmount(perDay) };
    await ask("act", { act: "set_limit", currency: currency.value.toUpperCase(), ...amounts });
    if (!limit) frame.redraw("limits");
    await frame.done(t("done.saved"));
  });
  const fields = [
    field(t("currency"), currency),
    field(t("perOrder"), perOrder),
    field(t("perDay"), perDay),
  ];
  const row = h("div", "row fields", fields, submit(t(limit ? "save" : "add"), ""));
  return h("form", { class: "limit-row", "data-currency": known, submit: save }, row, told);
}

/**
 * @param {AllowLists} allowed
 * @param {Frame} frame
 */
function allowLists(allowed, frame) {
  const stores = input("stores", { value: allowed.stores.join(", ") });
  const addresses = h("textarea", { name: "addresses", rows: "3" }, allowed.addresses.join("\n"));
  const ids = (/** @type {HTMLInputElement} */ list) =>
    list.value.split(/[\s,，]+/).filter(Boolean);
  const told = outlet();
  const save = task(told, async () => {
    const lines = addresses.value.split("\n").filter((line) => line.trim());
    await ask("act", { act: "set_allow_lists", stores: ids(stores), addresses: lines });
    await frame.done(t("done.saved"));
  });
  return h(
    "form",
    { class: "stack", submit: save },
    field(t("settings.stores"), stores, t("allowed.stores")),
    field(t("addresses"), addresses, t("allowed.addresses")),
    h("div", "row", submit(t("save"), "")),
    told,
  );
}

/** @param {Store[]} stores */
function storeTable(stores) {
  const rows = stores.map(({ id, name, mode, status }) => [
    h("bdi", {}, name),
    h("code", {}, id),
    badge("mode", mode),
    badge("status", status),
  ]);
  return table([t("store"), "ID", t("mode"), t("status")], rows);
}

/**
 * @param {Worker[]} workers
 * @param {Record<string, import("../types.js").Words>} sites
 * @param {Frame} frame
 */
function workerTable(workers, sites, frame) {
  const told = outlet();
  const restart = (/** @type {string} */ profile) =>
    task(told, async () => {
      await ask("restart", { profile });
      frame.redraw("health");
    });
  const rows = workers.map(({ profileId, site, state, authState, restarts, reason }) => [
    [profileId, h("small", {}, site && (spoken(sites[site]) ?? site))],
    [
      h(
        "div",
        "row",
        badge("worker", state),
        state === "parked" && button(t("restart"), restart(profileId)),
      ),
      h("small", { lang: "en" }, reason),
    ],
    badge("auth", authState, authState === "unknown" ? "plain" : ""),
    String(restarts),
  ]);
  const headings = [t("term.profile"), t("status"), t("session"), `>${t("restarts")}`];
  return h("div", {}, rows.length > 0 && table(headings, rows), told);
}

/** @param {number} count */
const redactions = (count) =>
  notice(
    count ? "bad" : "plain",
    h("strong", {}, t("redactions", { count })),
    t("redactions.hint"),
  );

/** @param {Snippet[]} clients */
function snippets(clients) {
  const menu = select(
    "client",
    clients.map(({ id, name }) => [id, name]),
  );
  const [shown, told] = [h("div", "stack"), outlet()];
  const show = () => {
    const { id, file, text, note } = clients[menu.selectedIndex];
    const copy = task(told, () => navigator.clipboard.writeText(text).then(() => t("copied")));
    shown.replaceChildren(
      h("pre", {}, `shopsteward install --client ${id}`),
      h("p", "muted", t("install.byHand"), " ", file && h("code", {}, file)),
      h("pre", { tabindex: 0 }, text),
      h("div", "row", button(t("copy"), copy), note && h("small", { lang: "en" }, note)),
    );
  };
  menu.addEventListener("change", show);
  show();
  return [h("div", "narrow", field(t("client"), menu)), shown, told];
}

/** @param {Frame} frame */
function passphraseForm(frame) {
  const [present, chosen, told] = [secret("present"), newPassphrase(), outlet()];
  const change = task(told, async () => {
    await startSession("passphrase", { present: present.value, passphrase: chosen.read() });
    frame.redraw("passphrase");
    await frame.done(t("done.passphrase"));
  });
  const fields = [field(t("presentPassphrase"), present), ...chosen.fields];
  return h(
    "form",
    { class: "stack narrow", submit: change },
    fields,
    h("div", "row", submit(t("change"), "")),
    told,
  );
}
