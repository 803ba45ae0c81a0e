// The parts of a plan's card that approving and settling share.

import { ask } from "./api.js";
import { badge, h, notice } from "./dom.js";
import { countdown, explain, moment, money, named, spelledOut, t } from "./format.js";
import { pictures } from "./pictures.js";

/** @import { Card, Limit } from "./types.js" */

/** @param {Card} plan */
export const isOpen = (plan) => ["prepared", "approved"].includes(plan.state);
/** @param {Card} plan */
export const isUnsettled = (plan) => ["attempting", "unknown", "handed_off"].includes(plan.state);
/** @param {Card} plan */
export const title = (plan) => `${named("action", plan.action)} · ${plan.store}`;

/**
 * An order is called placed only while it is paid for and alone.
 * @param {Card} plan
 */
export function outcome({ state, attempt }) {
  const { payment = null, duplicates = [] } = attempt?.settlement ?? {};
  if (duplicates.length > 0) return badge("payment", "duplicated");
  return payment && payment !== "paid" ? badge("payment", payment) : badge("state", state);
}

/**
 * Follows plans to their end, since a card that has gone does not say whether money was spent.
 * @param {HTMLElement} place
 * @param {(plan: Card) => boolean} isFollowed
 * @returns {(plans: Card[]) => void}
 */
export function followEnds(place, isFollowed) {
  /** @type {Map<string, string>} */
  const lastStates = new Map();
  return (plans) => {
    for (const { token, state } of plans.filter(isFollowed)) lastStates.set(token, state);
    for (const [token, last] of lastStates) {
      const state = plans.find((plan) => plan.token === token)?.state;
      if (state !== last) tellEnd(token, place);
      if (state) lastStates.set(token, state);
      else lastStates.delete(token);
    }
  };
}

/**
 * @param {string} token
 * @param {HTMLElement} place
 */
export async function tellEnd(token, place, lead = "") {
  try {
    /** @type {Card} */
    const plan = await ask("plan", { token });
    if (isOpen(plan)) return;
    const { orderNumber = null, mayBeUnpaid = false, duplicates = [] } = plan.attempt?.settlement ?? {};
    const facts = [title(plan), plan.total && money(plan.total), orderNumber].filter(Boolean);
    const needsOwner = isUnsettled(plan) || mayBeUnpaid || duplicates.length > 0;
    const advice = needsOwner && h("span", "muted", t("seeNeedsYou"));
    const line = h("div", "row", lead && h("span", "muted", lead), facts.join(" · "), outcome(plan), advice);
    place.querySelector(`[data-ended="${plan.token}"]`)?.remove();
    place.prepend(h("div", { class: "card padded", "data-ended": plan.token }, line));
  } catch (error) {
    place.append(notice("warn", explain(error)));
  }
}

/**
 * The total has a column of its own, where no seller's text can push it away or pass for it.
 * @param {Card} plan
 * @param {import("./dom.js").Child[]} controls
 */
export function card(plan, controls) {
  const heading = h(
    "header",
    {},
    h("h2", {}, title(plan)),
    badge("mode", plan.mode),
    plan.state !== "prepared" && outcome(plan),
    isOpen(plan) && timeLeft(plan.expiresAt),
  );
  const total = h(
    "div",
    {},
    h("div", "muted", t(plan.isTotalACeiling ? "atMost" : "total")),
    h("div", "total", plan.total ? money(plan.total) : "0"),
    plan.isTotalACeiling && h("div", "muted", t("totalUnread")),
    plan.mayCostMore && h("div", "muted", t("mayCostMore")),
    !plan.total && h("div", "muted", t("nothingCharged")),
  );
  const body = h("div", "columns", facts(plan), h("div", "verdict", total, controls));
  const shown = isOpen(plan) && plan.profile && pictures(plan.token);
  return h("article", { class: "card plan", "data-token": plan.token }, heading, body, shown);
}

/** @param {Card} plan */
function facts(plan) {
  const items = plan.items.map(({ sku, title, variant, quantity, price }) =>
    h(
      "li",
      {},
      h("span", "quantity", `${quantity ?? "?"} ×`),
      h("div", {}, h("bdi", {}, title), variant && h("bdi", "variant", variant), h("small", {}, `SKU ${sku}`)),
      price && h("span", "price", money(price)),
    ),
  );
  const order = plan.orderNumber ?? plan.attempt?.settlement?.orderNumber;
  const terms = [
    ...(order ? [{ name: "order", value: order }] : []),
    ...plan.terms,
    ...(plan.profile ? [{ name: "profile", value: plan.profile }] : []),
  ].flatMap(({ name, value }, place, all) => [
    name !== all[place - 1]?.name && h("dt", {}, named("term", name)),
    h("dd", {}, h("bdi", {}, name === "then" ? named("then", plan.action, value) : value)),
  ]);
  const fields = plan.fields.map(({ name, value }) =>
    h(
      "figure",
      {},
      h("figcaption", {}, name, !value && `: ${t("leftEmpty")}`),
      value && h("pre", {}, spelledOut(value)),
    ),
  );
  const isCredit = plan.terms.some((it) => it.name === "payment" && it.value.endsWith("(CREDIT)"));
  const repeats = plan.repeats.map(({ at, state, orderNumber, payment, duplicates }) => {
    const stands = payment ? named("payment", payment) : named("state", state);
    return h("small", {}, [moment(at), stands, orderNumber, ...duplicates].filter(Boolean).join(" · "));
  });
  const steps = plan.ownerSteps.map((step) => h("li", {}, named("step", step)));
  return h(
    "div",
    "facts",
    steps.length > 0 && notice("warn", h("strong", {}, t("youFinish")), h("ol", {}, steps)),
    isOpen(plan) && repeats.length > 0 && notice("warn", h("strong", {}, t("repeat")), repeats),
    isCredit && notice("warn", h("strong", {}, t("credit"))),
    h("ul", "items", items),
    fields.length > 0 && h("div", "sent", h("h3", {}, t("exactText")), fields),
    h("dl", {}, terms),
  );
}

/**
 * @param {Limit} limit
 * @param {number} asked What this plan would add.
 */
export function limitMeter({ perDay, spent, remaining }, asked = 0) {
  const bars = Object.entries({ spent: spent.value, asked }).map(([kind, value]) => {
    const bar = h("span", kind);
    bar.style.width = `${Math.min(100, (100 * value) / perDay.value || 0)}%`;
    return bar;
  });
  const words = t("limitLeft", { left: money(remaining), limit: money(perDay) });
  return h("div", "limit", h("div", "meter", bars), h("small", {}, words));
}

/** @param {string} expiresAt */
function timeLeft(expiresAt) {
  const clock = h("time", { class: "clock", datetime: expiresAt });
  tick(clock);
  return clock;
}

export function tickCountdowns() {
  for (const clock of document.getElementsByTagName("time")) if (clock.matches(".clock")) tick(clock);
}

/** @param {HTMLTimeElement} clock */
function tick(clock) {
  const seconds = (Date.parse(clock.dateTime) - Date.now()) / 1000;
  clock.textContent = t("timeLeft", { time: countdown(seconds) });
  clock.classList.toggle("soon", seconds < 60);
}
