// DOM helpers, the select, and the recorder of clicks that no reader may make.

/** @param {string} name */
export const testId = (name) => `[data-testid="beast-core-${name}"]`;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {string} selector @param {ParentNode} [root] */
export const all = (selector, root = document) =>
  /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {string} selector @param {ParentNode} [root] */
export function one(selector, root = document) {
  const [found] = all(selector, root);
  if (!found) throw new Error(`nothing matches ${selector}`);
  return found;
}

/**
 * @typedef {object} Settings
 * @property {string} shopName
 * @property {object | null} userInfo
 * @property {string} suffix
 * @property {boolean} popups
 * @property {boolean} leftoverFilter
 * @property {number} lingerMs
 * @property {number} startupResetMs
 * @property {number} renderDelayMs
 */

/** The login page has none, and uses none. @type {Settings} */
export const settings = JSON.parse(all("#sandbox-settings")[0]?.textContent ?? "{}");

/**
 * @param {string} tag
 * @param {{id?: string, names?: string, click?: () => void}} traits `names` get the page's suffix.
 * @param {(Node | string)[]} children
 */
export function make(tag, { id, names, click }, ...children) {
  const node = document.createElement(tag);
  if (id) node.dataset.testid = `beast-core-${id}`;
  for (const name of names?.split(" ").filter(Boolean) ?? []) {
    node.classList.add(`${name}_${settings.suffix}`);
  }
  if (click) node.addEventListener("click", click);
  node.append(...children);
  return node;
}

/** @param {string} id @param {string} value @param {() => void} [click] */
export function readOnlyInput(id, value, click) {
  const input = /** @type {HTMLInputElement} */ (make("input", { id, names: "IPT_input", click }));
  input.readOnly = true;
  showValue(input, value);
  return input;
}

/** @param {HTMLInputElement} input @param {string} value */
export function showValue(input, value) {
  input.value = value;
  input.defaultValue = value;
}

/** Panels hang off the body, away from their control. @param {HTMLElement} panel @param {Element} anchor */
export function dropBelow(panel, anchor) {
  const box = anchor.getBoundingClientRect();
  panel.style.left = `${box.left + scrollX}px`;
  panel.style.top = `${box.bottom + scrollY}px`;
  document.body.append(panel);
}

/**
 * Opens only to a real mouse.
 * @param {string[]} options @param {string} value @param {(value: string) => void} changed
 */
export function select(options, value, changed) {
  const input = readOnlyInput("select-htmlInput", value);
  const mirror = make("div", { names: "IPT_mirror" }, value);
  const root = make("div", { id: "select", names: "ST_outerWrapper" }, input, mirror);
  const panel = make("ul", { names: "ST_dropdownPanel" });
  for (const option of options) {
    const click = () => {
      showValue(input, option);
      mirror.textContent = option;
      panel.remove();
      changed(option);
    };
    const item = make("li", { names: "cIL_item", click }, option);
    item.role = "option";
    panel.append(item);
  }
  root.addEventListener("mousedown", (event) => {
    if (!event.isTrusted) return;
    event.stopPropagation();
    const wasOpen = panel.isConnected;
    closeSelects();
    if (!wasOpen) dropBelow(panel, root);
  });
  panel.addEventListener("mousedown", (event) => event.stopPropagation());
  return root;
}

function closeSelects() {
  for (const panel of all("[class*=ST_dropdownPanel]")) panel.remove();
}

/** @param {Event} event @param {string} selector */
function record({ target }, selector) {
  const control = target instanceof Element && target.closest(selector);
  if (!control) return;
  navigator.sendBeacon("/sandbox/clicks", control.ariaLabel ?? control.textContent);
}

const HANDLE = ".captcha-wrapper button";
document.addEventListener("mousedown", closeSelects);
document.addEventListener("click", (event) => record(event, "[data-tracking]"), true);
// Dragging the slider makes no click.
document.addEventListener("mousedown", (event) => record(event, HANDLE), true);
