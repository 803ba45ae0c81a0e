// Plans that wait for the owner.

import { ask } from "../api.js";
import { button, empty, field, h, input, live, notice } from "../dom.js";
import { outlet, submit, task } from "../dom.js";
import { t, typedAmount } from "../format.js";
import { card, followEnds, isOpen, limitMeter, tellEnd } from "../plan.js";

/** @import { Card, Frame } from "../types.js" */

/** @type {import("../types.js").Page} */
export function approvals(root, frame) {
  const [ends, list] = [h("div", { class: "stack", role: "status" }), h("div", "stack")];
  const nothing = empty(t("approvals.none"), t("approvals.noneHint"));
  nothing.hidden = true;
  root.append(ends, list, nothing);
  const show = live(list, (/** @type {Card} */ plan) =>
    card(plan, plan.state === "prepared" ? decision(plan, frame) : withdrawal(plan, frame)),
  );
  let linked = location.pathname.split("/")[2];
  const follow = followEnds(ends, (plan) => ["approved", "attempting"].includes(plan.state));
  return ({ plans }) => {
    const open = plans.filter(isOpen);
    show(open);
    nothing.hidden = open.length > 0;
    follow(plans);
    if (!linked) return;
    const place = open.findIndex((plan) => plan.token === linked);
    if (place < 0) tellEnd(linked, ends, t("linkedEnded"));
    else if (open.length > 1) list.children[place].classList.add("linked");
    if (place > 0) list.children[place].scrollIntoView();
    linked = "";
  };
}

/**
 * @param {Card} plan
 * @param {Frame} frame
 */
function decision({ token, total, limit }, frame) {
  const typed = input("total", { inputmode: "decimal", required: true, class: "large" });
  const [told, codeBox] = [outlet(), h("div", { role: "status" })];
  const approve = task(told, async () => {
    await ask("act", { act: "approve", token, total: typedAmount(typed) });
    await frame.done(t("done.approved"));
  });
  const issueCode = task(told, async () => {
    if (!typed.reportValidity()) return;
    /** @type {{ code: string }} */
    const { code } = await ask("act", { act: "issue_code", token, total: typedAmount(typed) });
    codeBox.replaceChildren(notice("good", t("readCode"), h("div", "code", code)));
  });
  const form = h(
    "form",
    { class: "stack", submit: approve },
    field(t(total ? "retype" : "retypeZero"), typed),
    h("div", "row even", submit(t("approve")), button(t("reject"), reject(token, told, frame))),
    told,
    codeBox,
    button(t("giveCode"), issueCode, "quiet"),
  );
  return [limit && limitMeter(limit, total?.value), form];
}

/**
 * @param {Card} plan
 * @param {Frame} frame
 */
function withdrawal({ token }, frame) {
  const told = outlet();
  const withdraw = button(t("withdraw"), reject(token, told, frame));
  return [notice("good", t("waitsForAgent")), withdraw, told];
}

/**
 * @param {string} token
 * @param {HTMLElement} told
 * @param {Frame} frame
 */
function reject(token, told, frame) {
  return task(told, async () => {
    await ask("act", { act: "reject", token });
    await frame.done(t("done.rejected"));
  });
}
