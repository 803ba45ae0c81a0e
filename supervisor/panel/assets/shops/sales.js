// A bar for each day's paid orders, of one shop or of all.

import { button, follows, h, notice, outlet, select, task } from "../dom.js";
import { day, moment, money, named, t } from "../format.js";
import { preferences } from "../preferences.js";
import { namesOf, needsOwner, offerShops, siteDay, why } from "./board.js";

/** @import { Board, Desk, Part, Shop } from "./board.js" */

/** @type {Record<string, number>} */
const SPANS = { week: 7, month: 30 };

/**
 * @param {Desk} desk
 * @returns {Part}
 */
export function sales(desk) {
  const shop = select("charted", []);
  const span = select("span", Object.keys(SPANS).map((name) => [name, named("sales", name)]));
  [shop.ariaLabel, span.ariaLabel] = [t("shop"), t("sales.span")];
  const [body, told] = [h("div", "stack"), outlet()];
  const read = task(told, async () => void (await desk.change("shops/sales", { profile: shop.value || null, span: span.value })));
  const showBody = follows(body, draw);
  const chosen = (/** @type {Board} */ board) => board.shops.filter((it) => !shop.value || it.id === shop.value);
  let choose = () => {};
  for (const menu of [shop, span]) menu.addEventListener("change", () => choose());

  /** @param {Board} board */
  function show(board) {
    offerShops(shop, board.shops);
    const count = SPANS[span.value];
    const dates = Array.from({ length: count }, (_, index) => siteDay(board.clock, count - 1 - index));
    showBody({ shops: chosen(board).map(({ name, sales }) => ({ name, sales })), dates, currency: board.currency });
    choose = () => show(board);
    const isShort = (/** @type {Shop} */ { sales }) => (sales.value?.days.length ?? count) < count;
    const short = chosen(board).filter((it) => isShort(it) && !it.sales.isRunning && !it.sales.failure && !needsOwner(it));
    // Unasked, the daemon reads only a week. No shop is read again for another's sake.
    const widen = task(told, async () => {
      for (const { id } of short) await desk.change("shops/sales", { profile: id, span: span.value });
    });
    if (short.length) widen();
  }

  const controls = h("div", "row menus", shop, span, button(t("readAgain"), read));
  return { element: h("section", "card padded", h("div", "row apart", h("h2", {}, t("sales")), controls), told, body), show };
}

/** @param {{ shops: Pick<Shop, "name" | "sales">[], dates: string[], currency: string }} wanted */
function draw({ shops, dates, currency }) {
  const covers = (/** @type {(typeof shops)[0]} */ { sales }) =>
    dates.every((date) => sales.value?.days.some(([read]) => read === date));
  const [drawn, reading] = [shops.filter(covers), shops.filter((it) => it.sales.isRunning)];
  const absent = shops.filter((it) => !covers(it) && !it.sales.isRunning);
  const partial = drawn.filter((it) => !it.sales.value?.isComplete);
  const failed = shops.flatMap(({ name, sales }) => (sales.failure && !sales.isRunning ? [{ name, failure: sales.failure }] : []));
  const takings = drawn.flatMap((it) => it.sales.value?.days ?? []);
  const sum = (/** @type {string[]} */ wanted) => {
    const own = takings.filter(([date]) => wanted.includes(date)).map(([, it]) => it);
    const [value, count] = /** @type {const} */ (["amount", "orders"]).map((name) => own.reduce((all, it) => all + (it[name] ?? 0), 0));
    const total = t("sales.total", { amount: money({ value, currency }), count });
    return { value, words: drawn.length < shops.length || partial.length ? t("sales.atLeast", { total }) : total };
  };
  const oldest = drawn.map((it) => it.sales.at ?? "").sort()[0];
  return [
    reading.length > 0 && h("p", "muted", t("readingShops", { shops: namesOf(reading) })),
    absent.length > 0 && notice("warn", t("sales.absent", { shops: namesOf(absent) })),
    partial.map(({ name }) => notice("warn", t("sales.partial", { name }))),
    failed.map(({ name, failure }) => notice("warn", h("strong", {}, name), why(failure))),
    oldest && [
      h("strong", "sum", sum(dates).words),
      bars(dates.map((date) => ({ date, ...sum([date]) }))),
      h("small", {}, t("sales.hint", { at: moment(oldest) })),
    ],
  ];
}

/**
 * Plain boxes rather than a drawing, whose labels would shrink with a narrow screen.
 * @param {{ date: string, value: number, words: string }[]} days
 */
function bars(days) {
  const highest = Math.max(...days.map((it) => it.value)) || 1;
  const short = new Intl.NumberFormat(preferences.language, { notation: "compact", maximumSignificantDigits: 3 });
  const isFew = days.length <= SPANS.week;
  const columns = days.map(({ date, value, words }, index) => {
    const [when, bar] = [new Date(`${date}T12:00`), h("div", "bar")];
    bar.style.height = `${(value / highest) * 100}%`;
    if (isFew || value === highest) bar.append(h("span", {}, short.format(value)));
    const label = (isFew || index % 6 === 2) && when.toLocaleDateString(preferences.language, { month: "numeric", day: "numeric" });
    const told = `${day(when)}: ${words}`;
    return h("li", { title: told, "aria-label": told }, bar, h("small", {}, label));
  });
  return h("ol", "bars", columns);
}
