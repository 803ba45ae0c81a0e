// Exporting. The daemon keeps the outcome, and only a complete file is downloaded unasked.

import { ask } from "../api.js";
import { button, download, field, follows, h, input, outlet, section, select, submit, task } from "../dom.js";
import { spoken, t } from "../format.js";
import { nameOf, offerShops, siteDay, why } from "./board.js";

/** @import { Board, Desk, Part } from "./board.js" */
/** @typedef {Board["export"] & { names: string[] }} Shown With the name of each shop that fell short. */

/**
 * @param {Desk} desk
 * @returns {Part}
 */
export function exporting(desk) {
  const kind = select("kind", [["orders", t("export.orders")], ["after_sales", t("export.afterSales")]]);
  const format = select("format", [["xlsx", "Excel"], ["csv", "CSV"]]);
  const [from, to] = ["from", "to"].map((name) => input(name, { type: "date" }));
  const [shop, told, result] = [select("shop", []), outlet(), h("div", { role: "alert" })];
  let isAwaited = false;
  const send = task(told, async () => {
    const request = { kind: kind.value, format: format.value, from: from.value, to: to.value };
    await desk.change("shops/export", { ...request, profile: shop.value || null });
    isAwaited = true;
  });
  const save = task(told, async () => {
    /** @type {{ name: string, content: string }} */
    const { name, content } = await ask("shops/download");
    download(name, Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
  });
  const dismiss = task(told, async () => void (await desk.change("shops/dismiss")));
  const showResult = follows(result, (/** @type {Shown} */ it) => [outcome(it, save, dismiss)]);
  const fields = [
    field(t("export.what"), kind),
    field(t("shop"), shop),
    field(t("export.from"), from),
    field(t("export.to"), to),
    field(t("export.format"), format),
  ];
  // The browser's own complaints would be in its language, not the page's.
  const form = h("form", { class: "row fields", novalidate: true, submit: send }, fields, submit(t("export")));
  return {
    element: section(t("export.title"), h("p", "muted", t("export.hint")), form, told, result),
    show(board) {
      offerShops(shop, board.shops);
      from.defaultValue ||= siteDay(board.clock, 6);
      to.defaultValue ||= siteDay(board.clock, 0);
      const { isRunning, value } = board.export;
      showResult({ ...board.export, names: value?.shortfalls.map(([id]) => nameOf(id, board)) ?? [] });
      if (!isAwaited || isRunning) return;
      isAwaited = false;
      if (value?.shortfalls.length === 0) save();
    },
  };
}

/**
 * @param {Shown} shown
 * @param {EventListener} save
 * @param {EventListener} dismiss
 */
function outcome({ isRunning, value, failure, names }, save, dismiss) {
  if (isRunning) return h("div", "row", t("export.running"), button(t("cancel"), dismiss));
  if (!value && !failure) return null;
  const isWhole = value?.shortfalls.length === 0;
  const title = value?.name ? t(isWhole ? "export.done" : "export.short", { count: value.rowCount }) : t("export.failed");
  const causes = value?.shortfalls.map(([, cause], index) =>
    h("p", {}, h("strong", {}, h("bdi", {}, names[index])), " ", "Ok" in cause ? spoken(cause.Ok) : why(cause.Err)),
  );
  return h(
    "div",
    `alarm ${isWhole ? "good" : "bad"}`,
    h("h2", {}, title),
    failure ? why(failure) : causes,
    value?.name && h("code", {}, value.name),
    h("div", "row", value?.name && button(t(isWhole ? "export.download" : "export.anyway"), save), button(t("export.dismiss"), dismiss)),
  );
}
