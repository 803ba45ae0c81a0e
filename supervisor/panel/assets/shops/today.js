// Today's figures, added up over all shops.

import { follows, h } from "../dom.js";
import { money, t } from "../format.js";
import { siteDay } from "./board.js";

/** @import { Board, Part, Shop } from "./board.js" */

/**
 * What was read yesterday says nothing of today.
 * @param {Shop} shop
 * @param {Board["clock"]} clock
 */
export const takingsToday = ({ toDo }, clock) =>
  toDo.at && siteDay(clock, 0, Date.parse(toDo.at)) === siteDay(clock, 0) ? toDo.value?.today : undefined;

/** @returns {Part} */
export function today() {
  const element = h("div", "tiles");
  const showTiles = follows(element, (/** @type {string[][]} */ tiles) =>
    tiles.map(([label, figure, caveat]) =>
      h("div", "card", h("small", {}, label), h("strong", {}, figure), caveat && h("small", "caveat", caveat)),
    ),
  );
  return {
    element,
    show({ shops, damaged, clock, currency, deadlineCount }) {
      const all = shops.length + damaged.length;
      const caveat = (/** @type {number} */ read) => (read < all ? t("today.partial", { read, all }) : "");
      const total = (/** @type {"amount" | "orders"} */ name, /** @type {(sum: number) => string} */ write) => {
        const read = shops.flatMap((shop) => takingsToday(shop, clock)?.[name] ?? []);
        return read.length ? [write(read.reduce((sum, it) => sum + it)), caveat(read.length)] : ["—"];
      };
      const whole = shops.filter(({ toDo }) => !toDo.failure && toDo.value?.gaps.length === 0).length;
      showTiles([
        [t("today.amount"), ...total("amount", (value) => money({ value, currency }))],
        [t("today.orders"), ...total("orders", String)],
        [t("today.due"), ...(whole + deadlineCount ? [String(deadlineCount), caveat(whole)] : ["—"])],
      ]);
    },
  };
}
