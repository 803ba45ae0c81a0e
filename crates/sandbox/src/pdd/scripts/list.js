// What both lists share: the form, the query, the pager and rows that come late.

import { RangePicker } from "./picker.js";
import { showMessages, showToast, tick } from "./shell.js";
import { all, make, one, select, settings, sleep, testId } from "./widgets.js";

/**
 * @typedef {object} ListKind
 * @property {string} source Where rows come from.
 * @property {string} body Selects the element that holds the rows.
 * @property {number} pageSize
 * @property {(picker: RangePicker) => void} resetRange
 * @property {() => Record<string, string>} scope The tab or quick filter in force.
 * @property {() => void} [submitted]
 * @property {(total: number) => void} [counted]
 */

/** @param {string} address @param {string} [where] */
function openRow(address, where) {
  if (where === "same-tab") return location.assign(address);
  if (where !== "overlay") return void open(address);
  const id = new URL(address, location.href).searchParams.get("id");
  const details = make("div", { id: "modal-container", names: "MDL_container" }, `售后编码：${id} 退款金额`);
  document.body.append(make("div", { id: "modal", names: "MDL_outerWrapper" }, details));
}

export class List {
  #kind;
  #picker = new RangePicker();
  #spinner = one(testId("spin"));
  #frame = /** @type {HTMLElement} */ (this.#spinner.parentElement);
  /** Selects that are off their first option. @type {Record<string, string>} */
  #chosen = {};
  /** The last query, which a page turn repeats. @type {Record<string, string>} */
  #query = {};
  #page = 1;
  #size;
  #total = 0;
  #loads = 0;

  /** @param {ListKind} kind @param {Record<string, string>} leftover Selects as earlier use left them. */
  constructor(kind, leftover) {
    this.#kind = kind;
    this.#size = kind.pageSize;
    this.#resetForm(settings.leftoverFilter ? leftover : {});
    for (const button of all("form button:not([data-tracking])")) {
      button.addEventListener("click", () => {
        if (button.textContent === "重置") return this.#resetForm({});
        kind.submitted?.();
        this.search();
      });
    }
    sleep(settings.renderDelayMs).then(showMessages);
    this.search();
  }

  search() {
    this.#query = { ...this.#chosen, ...this.#kind.scope() };
    for (const box of document.querySelectorAll("input")) {
      if (box.dataset.field) this.#query[box.dataset.field] = box.value.trim();
    }
    for (const [end, time] of Object.entries(this.#picker.range ?? {})) this.#query[end] = String(time);
    this.#page = 1;
    this.#frame.append(this.#spinner);
    this.#load(settings.renderDelayMs);
  }

  /** @param {Record<string, string>} chosen */
  #resetForm(chosen) {
    this.#chosen = chosen;
    one("form").closest("form")?.reset();
    this.#kind.resetRange(this.#picker);
    for (const holder of all("[data-options]")) {
      const { field = "", options = "" } = holder.dataset;
      const [any = "", ...others] = options.split("|");
      /** @param {string} value */
      const changed = (value) => (this.#chosen[field] = value === any ? "" : value);
      holder.replaceChildren(select([any, ...others], chosen[field] ?? any, changed));
    }
  }

  /** The pager moves at once and no spinner shows, while the old rows stay. @param {number} page */
  #turnTo(page) {
    this.#page = page;
    this.#renderPager();
    this.#load(settings.lingerMs);
  }

  /** @param {number} delayMs */
  async #load(delayMs) {
    const load = ++this.#loads;
    const query = new URLSearchParams({ ...this.#query, page: `${this.#page}`, size: `${this.#size}` });
    const [response] = await Promise.all([fetch(`${this.#kind.source}?${query}`), sleep(delayMs)]);
    // The document then shows the login page or the refusal.
    if (!response.ok) return location.reload();
    /** @type {{total: number, html: string, links: string[], error_code?: number, error_msg?: string}} */
    const reply = await response.json();
    if (reply.error_code) {
      if (reply.error_msg) showToast(reply.error_msg);
      one("#slide-captcha-dialog").style.display = "";
      return;
    }
    while (document.visibilityState === "hidden") await sleep(100);
    if (load !== this.#loads) return;
    const body = one(this.#kind.body);
    body.innerHTML = reply.html;
    const links = all("a:not([data-tracking]), .Beast__1op4n", body);
    const openers = links.filter((link) => link.textContent === "查看详情");
    openers.forEach((link, row) => {
      link.addEventListener("click", () => openRow(reply.links[row] ?? "", body.dataset.opens));
    });
    tick();
    this.#total = reply.total;
    this.#kind.counted?.(reply.total);
    this.#renderPager();
    this.#spinner.remove();
  }

  #renderPager() {
    const total = make("li", { names: "PGT_totalText" }, `共有 ${this.#total} 条`);
    const pager = make("ul", { id: "pagination", names: "PGT_outerWrapper" }, total);
    one("[class*=list-footer_pager]").replaceChildren(pager);
    if (this.#total === 0) return;

    const last = Math.ceil(this.#total / this.#size);
    /** @param {string} name @param {number} page @param {string} text */
    const step = (name, page, text) => {
      const possible = page >= 1 && page <= last;
      const names = `PGT_${name} ${possible ? "" : "PGT_disabled"}`;
      return make("li", { id: `pagination-${name}`, names, click: () => possible && this.#turnTo(page) }, text);
    };
    const sizes = select(["10", "20", "50"], `${this.#size}`, (size) => {
      this.#size = Number(size);
      this.#turnTo(1);
    });
    pager.append(make("li", { names: "PGT_sizeChanger" }, sizes), step("prev", this.#page - 1, "‹"));
    for (let page = 1; page <= last; page++) {
      const distance = Math.abs(page - this.#page);
      if (distance <= 2 || page === 1 || page === last) {
        const names = `PGT_pagerItem ${distance === 0 ? "PGT_pagerItemActive" : ""}`;
        pager.append(make("li", { names, click: () => this.#turnTo(page) }, `${page}`));
      } else if (distance === 3) {
        pager.append(make("li", { names: "PGT_jump" }, "…"));
      }
    }
    pager.append(step("next", this.#page + 1, "›"));
  }
}
