// The after-sales list's quick filters: a second click turns one off, and so does a search.

import { List } from "./list.js";
import { all, one, settings, testId } from "./widgets.js";

const CHECKED = "MmsUiQuickFilter___checked___Ne8y42-31-0";
const cards = all(testId("card"));

/** @param {HTMLElement | null} chosen */
function check(chosen) {
  for (const card of cards) {
    card.classList.toggle(CHECKED, card === chosen);
    card.classList.toggle(`CAD_beastCardChecked_${settings.suffix}`, card === chosen);
  }
}

/** @returns {Record<string, string>} */
function scope() {
  const position = cards.findIndex((card) => card.classList.contains(CHECKED));
  return position < 0 ? {} : { quick: `${position}` };
}

const list = new List(
  {
    source: "/sandbox/rows/after-sales",
    body: "[class*=after-sales-table_body]",
    pageSize: 10,
    resetRange: (picker) => picker.clear("近3个月内"),
    scope,
    submitted: () => check(null),
  },
  { status: "退款成功" },
);

one("#unfold").addEventListener("click", () => {
  const { style } = one("#advanced");
  style.display = style.display ? "" : "none";
  one("#unfold a span").textContent = style.display ? "展开高级查询" : "收起高级查询";
});

for (const card of cards) {
  card.addEventListener("click", () => {
    check(card.classList.contains(CHECKED) ? null : card);
    list.search();
  });
}
