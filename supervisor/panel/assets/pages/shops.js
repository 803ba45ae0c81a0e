// The merchant's shops: deadlines, export and calibration.

import { Refusal, ask } from "../api.js";
import { badge, button, download, empty, field, h, input, notice } from "../dom.js";
import { outlet, section, select, submit, table, task } from "../dom.js";
import { explain, moment, money, named, t } from "../format.js";

/** @import { Failure, Profile } from "../types.js" */

/**
 * @typedef {object} Deadline
 * @property {string} profileId
 * @property {string} kind
 * @property {string | null} [orderNo]
 * @property {string | null} [title]
 * @property {number | null} [amount]
 * @property {string | null} [dueAt] In China time.
 *
 * @typedef {{ rowCount: number, shops: { profileId: string, complete: boolean }[] }} Summary
 *
 * @typedef {object} Overview
 * @property {Deadline[]} deadlines Soonest first.
 * @property {{ profileId: string, counters: Record<string, number | null> }[]} shops
 * @property {(Failure & { name: string })[]} failures
 * @property {{ hasMore?: boolean, missing?: string[] }} coverage
 */

const COUNTERS = [
  "pendingShipment",
  "shipmentsNearDeadline",
  "afterSales",
  "afterSalesNearDeadline",
];
const HOUR_MS = 3_600_000;

/**
 * Reading opens each shop's Chrome, so it is kept between visits.
 * @type {Promise<{ overview: Overview, at: Date }> | undefined}
 */
let reading;

export function forgetShops() {
  reading = undefined;
}

/** @type {import("../types.js").Page} */
export function shops(root) {
  const told = outlet();
  root.append(told);
  task(told, async () => {
    /** @type {Profile[]} */
    const all = await ask("shops");
    if (all.length === 0) root.append(empty(t("shops.none"), t("shops.noneHint")));
    else root.append(overview(all), exporting(all), calibration(all));
  })();
}

/** @param {Profile[]} all */
function overview(all) {
  const [told, body] = [outlet(), h("div")];
  const show = task(told, async () => {
    reading ??= ask("shops/overview").then((overview) => ({ overview, at: new Date() }));
    const { overview, at } = await reading;
    const age = h("small", {}, t("readAt", { at: moment(at) }));
    body.replaceChildren(h("div", "stack", tables(overview, all), age));
  });
  const again = button(t("readAgain"), () => {
    if (told.dataset.tone !== "busy") forgetShops();
    show();
  });
  show();
  const heading = h("div", "row apart", h("h2", {}, t("deadlines")), again);
  return h("section", "card padded deadlines", heading, told, body);
}

/**
 * @param {Overview} overview
 * @param {Profile[]} all
 */
function tables({ deadlines, shops, failures, coverage }, all) {
  const name = (/** @type {string} */ id) => h("bdi", "whole", nameOf(id, all));
  const counters = shops.map(({ profileId, counters }) => [
    name(profileId),
    ...COUNTERS.map((counter) => String(counters[counter] ?? "—")),
  ]);
  const rows = deadlines.map((it) => [
    it.dueAt ? [timeLeft(it.dueAt), h("small", "whole", it.dueAt.slice(5, 16))] : "—",
    name(it.profileId),
    h("span", "whole", named("duty", it.kind)),
    [h("bdi", {}, it.title ?? "—"), h("small", {}, it.orderNo)],
    typeof it.amount === "number" ? money({ value: it.amount, currency: "CNY" }) : "—",
  ]);
  const headings = [t("due"), t("shop"), t("duty"), t("term.order"), `>${t("amount")}`];
  const missing = coverage.missing?.join(", ");
  return [
    ...failures.map((it) => notice("warn", h("strong", {}, it.name), explain(new Refusal(it)))),
    shops.length > 0 &&
      table([t("shop"), ...COUNTERS.map((it) => `>${named("counter", it)}`)], counters),
    rows.length > 0 && table(headings, rows),
    rows.length === 0 && !missing && h("p", "muted", t("noDeadlines")),
    coverage.hasMore && h("small", {}, t("soonestOnly", { count: rows.length })),
    missing && h("small", {}, t("notRead", { missing })),
  ];
}

/** @param {string} dueAt */
function timeLeft(dueAt) {
  const hours = (Date.parse(`${dueAt.replace(" ", "T")}+08:00`) - Date.now()) / HOUR_MS;
  const parts = { hours: Math.floor(hours), minutes: Math.floor((hours % 1) * 60) };
  const tone = hours < 2 ? "bad" : hours < 12 ? "warn" : "";
  return h("span", `badge ${tone}`, hours < 0 ? t("overdue") : t("hoursLeft", parts));
}

/** @param {Profile[]} all */
function exporting(all) {
  const inChina = (/** @type {number} */ daysAgo) =>
    new Date(Date.now() + (8 - 24 * daysAgo) * HOUR_MS).toISOString().slice(0, 10);
  const date = (/** @type {string} */ name, /** @type {number} */ daysAgo) =>
    input(name, { type: "date", required: true, value: inChina(daysAgo) });
  const kind = select("kind", [
    ["orders", t("export.orders")],
    ["after_sales", t("export.afterSales")],
  ]);
  const shop = select("shop", [["", t("allShops")], ...shopOptions(all)]);
  const format = select("format", [
    ["xlsx", "Excel"],
    ["csv", "CSV"],
  ]);
  const [from, to, told] = [date("from", 6), date("to", 0), outlet()];
  const send = task(told, async () => {
    const wish = { kind: kind.value, format: format.value, from: from.value, to: to.value };
    /** @type {{ name: string, content: string, summary: Summary }} */
    const { name, content, summary } = await ask("shops/export", {
      ...wish,
      profile: shop.value || null,
    });
    download(
      name,
      Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)),
    );
    const words = t("export.done", { name, count: summary.rowCount });
    const short = summary.shops.filter((it) => !it.complete).map((it) => nameOf(it.profileId, all));
    if (short.length === 0) return words;
    const message = `${words} ${t("export.incomplete", { shops: short.join(", ") })}`;
    throw new Refusal({ code: "export_incomplete", message });
  });
  const fields = [
    field(t("export.what"), kind),
    field(t("shop"), shop),
    field(t("export.from"), from),
    field(t("export.to"), to),
    field(t("export.format"), format),
  ];
  const form = h("form", { class: "row fields", submit: send }, fields, submit(t("export")));
  return section(t("export.title"), h("p", "muted", t("export.hint")), form, told);
}

/** @param {Profile[]} all */
function calibration(all) {
  const [shop, told, report] = [
    select("calibrated", shopOptions(all)),
    outlet(),
    h("div", "stack"),
  ];
  const send = task(told, async () => {
    report.replaceChildren();
    /** @type {{ outcome: string, landmarks: { page: string, name: string, status: string }[] }} */
    const found = await ask("shops/calibrate", { profile: shop.value });
    const having = (/** @type {string} */ status) =>
      found.landmarks.filter((it) => it.status === status);
    const counts = {
      found: having("found").length,
      missing: having("missing").length,
      unchecked: having("not_checked").length,
    };
    const save = () => download("calibration.json", JSON.stringify(found, null, 2));
    const verdict = [badge("calibration", found.outcome), t("calibration.counts", counts)];
    const missing = having("missing").map((it) => h("code", {}, `${it.page}: ${it.name}`));
    report.append(
      h("div", "row", verdict, button(t("calibration.save"), save)),
      h("div", "row", missing),
    );
  });
  const form = h(
    "form",
    { class: "row fields", submit: send },
    field(t("shop"), shop),
    submit(t("calibrate"), ""),
  );
  return section(t("calibration"), h("p", "muted", t("calibration.hint")), form, told, report);
}

/**
 * @param {Profile[]} all
 * @returns {[string, string][]}
 */
const shopOptions = (all) => all.map(({ id, name }) => [id, name]);

/**
 * @param {string} id
 * @param {Profile[]} all
 */
const nameOf = (id, all) => all.find((shop) => shop.id === id)?.name ?? id;
