// Orders, spending and the audit log.

import { ask } from "../api.js";
import { chart } from "../chart.js";
import { badge, empty, field, h, input, outlet, section, submit, table, task } from "../dom.js";
import { moment, money, named, t } from "../format.js";
import { isUnsettled, limitMeter, outcome } from "../plan.js";

/** @import { Attempt, Card, Limit } from "../types.js" */

/**
 * @typedef {Card & { attempt: Attempt }} Attempted
 * @typedef {{ sequence: number, at: string, event: string, token: string | null, detail: string }} Entry
 */

/** @type {import("../types.js").Page} */
export function activity(root) {
  const told = outlet();
  root.append(told);
  task(told, async () => {
    /** @type {{ attempts: Attempted[], limits: Limit[], audit: Entry[] }} */
    const { attempts, limits, audit } = await ask("activity");
    attempts.sort((a, b) => Date.parse(b.attempt.at) - Date.parse(a.attempt.at));
    const charts = limits.flatMap((limit) => spending(limit, attempts));
    root.append(...charts, orders(attempts), auditLog(audit));
  })();
}

/**
 * Counted as the gate counts it: what is unsettled too, with duplicates, and nothing that is cancelled.
 * @param {Limit} limit
 * @param {Attempted[]} attempts
 */
function spending(limit, attempts) {
  const { currency } = limit.perDay;
  const counted = attempts
    .filter((plan) => plan.attempt.spent?.currency === currency && plan.attempt.spent.value > 0)
    .map((plan) => ({
      at: plan.attempt.at,
      value: plan.attempt.spent?.value ?? 0,
      isSettled: !isUnsettled(plan),
    }));
  if (counted.length === 0 && limit.spent.value === 0) return [];
  const legend = ["settled", "unsettled"].map((kind) => h("span", kind, named("chart", kind)));
  const parts = [limitMeter(limit), chart(counted, limit.perDay), h("div", "row legend", legend)];
  return [section(`${t("spending")} · ${currency}`, parts)];
}

/** @param {Attempted[]} attempts */
function orders(attempts) {
  if (attempts.length === 0) return empty(t("orders.none"), t("orders.noneHint"));
  const rows = attempts.map((plan) => {
    const { at, settlement, spent } = plan.attempt;
    const kind = [named("action", plan.action), settlement?.orderNumber ?? plan.orderNumber];
    const total = spent?.value ? spent : plan.total;
    const items = plan.items.map((it) => h("div", {}, `${it.quantity ?? "?"} × `, h("bdi", {}, it.title)));
    return [
      h("span", "whole", moment(at)),
      [...items, h("small", {}, [...kind, ...(settlement?.duplicates ?? [])].filter(Boolean).join(" · "))],
      [h("div", {}, plan.store), badge("mode", plan.mode)],
      [
        h("div", { title: settlement?.evidence ?? false }, outcome(plan)),
        settlement?.payment === "not_read" && h("small", {}, h("bdi", {}, settlement.status)),
        plan.state === "succeeded" && plan.action === "checkout" && correction(plan.token),
      ],
      total ? money(total) : "—",
    ];
  });
  const headings = [t("when"), t("what"), t("store"), t("outcome"), `>${t("total")}`];
  return section(t("orders"), table(headings, rows));
}

/** @param {string} token */
function correction(token) {
  const [number, told] = [input("order"), outlet()];
  const save = task(told, async () => {
    if (!number.value.trim()) return number.focus();
    await ask("act", { act: "resolve", token, wasPlaced: true, notOurs: [], orderNumber: number.value });
    return t("done.saved");
  });
  const title = h("summary", "muted", t("correctNumber"));
  const form = h("form", { class: "stack", submit: save }, field(t("orderNumber"), number), submit(t("save"), ""), told);
  return h("details", { "data-token": token }, title, form);
}

/** @param {Entry[]} audit */
function auditLog(audit) {
  const rows = audit
    .toReversed()
    .map(({ sequence, at, event, token, detail }) => [
      String(sequence),
      h("span", "whole", moment(at)),
      h("span", "whole", named("event", event, named("state", event))),
      token && h("code", { title: token }, token.slice(0, 10)),
      h("small", { lang: "en" }, detail.replace(/^(digest \w{12})\w+$/, "$1…")),
    ]);
  const whole = t("audit.whole", { count: audit.at(-1)?.sequence ?? 0 });
  const headings = [">#", t("when"), t("event"), t("plan"), t("detail")];
  return section(t("audit"), h("p", "muted", whole), table(headings, rows));
}
