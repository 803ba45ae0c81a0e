// What is asked before a shop is renamed, rebound or removed.

import { ask } from "../api.js";
import { button, field, h, input, outlet, question, task } from "../dom.js";
import { t } from "../format.js";

/** @import { Desk, Shop } from "./board.js" */

/**
 * @param {Shop} shop
 * @param {Desk} desk
 */
export function askToRename({ id, name }, desk) {
  const typed = input("name", { value: name });
  const body = [field(t("roster.name"), typed)];
  question({ title: t("rename.ask", { name }), body, caption: t("save") }, async () => {
    await desk.change("shops/rename", { profile: id, name: typed.value });
    await desk.done(t("done.saved"));
  });
  typed.select();
}

/**
 * @param {Shop} shop
 * @param {Desk} desk
 */
export function askToRebind({ id, name, boundTo }, desk) {
  const told = outlet();
  const open = task(told, async () => {
    await ask("window", { profile: id, raise: true });
    return t("trouble.opened");
  });
  const body = [
    boundTo && h("p", "muted", t("roster.bound", { name: boundTo })),
    h("p", {}, t("rebind.effect"), " ", button(t("trouble.open"), open, "quiet")),
    told,
  ];
  question({ title: t("rebind.ask", { name }), body, caption: t("rebind") }, async () => {
    await desk.change("shops/rebind", { profile: id });
    await desk.done(t("done.rebound"));
  });
}

/**
 * @param {{ id: string, name: string }} shop
 * @param {Desk} desk
 */
export function askToRemove({ id, name }, desk) {
  const body = [h("p", {}, t("remove.effect"))];
  question({ title: t("remove.ask", { name }), body, caption: t("remove"), kind: "danger" }, async () => {
    await desk.change("shops/remove", { profile: id });
    await desk.done(t("done.removed"));
  });
}
