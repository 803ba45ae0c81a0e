// Runs in an isolated world: it shares the page's DOM, not its scripts, and changes nothing.

/**
 * Parent index, tag ("" for text), flags, and either the text or attribute names and values in turn.
 * @typedef {[number, string, number, string[]]} Row
 */

const HIDDEN = 1;
const BLOCK = 2;
const CHECKED = 4;
const DISABLED = 8;
const TRANSPARENT = 16;
const GUARD_MS = 10000;
// Describing half a document only slows its parser down, so a new one gets this long to arrive.
const ARRIVAL_MS = 2000;
const SKIPPED = new Set(["style", "noscript", "template", "script"]);

/** @type {{ last?: { id: number, nodes: Node[] }, guard?: AbortController }} */
const memory = {};

/** @param {Element} element */
const attributesOf = (element) => {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const pairs = isField && element.type !== "password" ? ["value", element.value.toWellFormed()] : [];
  for (const name of element.getAttributeNames()) {
    const value = element.getAttribute(name) ?? "";
    if (!(isField && name === "value")) pairs.push(name.toWellFormed(), value.toWellFormed());
  }
  return pairs;
};

/** @param {Element} element */
const isSkipped = (element) =>
  SKIPPED.has(element.localName) && element.getAttribute("type") !== "application/ld+json";

/**
 * @param {Element} root
 * @param {number} maxNodes
 */
const describe = (root, maxNodes) => {
  /** @type {Row[]} */
  const rows = [];
  /** @type {Node[]} */
  const nodes = [];
  /** @type {[Node, number, boolean][]} */
  const stack = [[root, 0, false]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, parent, isInUndrawn] = next;
    if (node instanceof Text) {
      rows.push([parent, "", (rows[parent]?.[2] ?? 0) & HIDDEN, [node.data.toWellFormed()]]);
    } else if (node instanceof Element && !isSkipped(node)) {
      const style = isInUndrawn ? null : getComputedStyle(node);
      const display = style?.display ?? "none";
      const isInline = /^(inline|contents|none)/.test(display) && node.localName !== "br";
      const flags =
        (display === "none" || style?.visibility !== "visible" ? HIDDEN : 0) |
        (isInline ? 0 : BLOCK) |
        (style?.opacity === "0" ? TRANSPARENT : 0) |
        (node instanceof HTMLInputElement && node.checked ? CHECKED : 0) |
        ("disabled" in node && node.disabled === true ? DISABLED : 0);
      const last = node.localName === "svg" ? null : node.lastChild;
      for (let child = last; child; child = child.previousSibling) {
        stack.push([child, rows.length, display === "none"]);
      }
      // No attribute's name has a space, so a page cannot supply this one.
      const colour = node.localName === "svg" && style ? ["computed color", style.color] : [];
      rows.push([parent, node.localName.toWellFormed(), flags, attributesOf(node).concat(colour)]);
    } else {
      continue;
    }
    if (nodes.push(node) > maxNodes) return null;
  }
  const [navigation] = performance.getEntriesByType("navigation");
  const page = {
    url: location.href,
    title: document.title.toWellFormed(),
    isParsed: document.readyState !== "loading",
    httpStatus: navigation instanceof PerformanceNavigationTiming ? navigation.responseStatus : 0,
    rows,
  };
  return { page, nodes };
};

/**
 * @param {number} id
 * @param {number} index
 */
const elementAt = (id, index) => {
  const node = memory.last?.id === id ? memory.last.nodes[index] : null;
  return node instanceof Element && node.isConnected ? node : null;
};

/** @param {Element} element */
const uncoveredPoint = (element) => {
  const box = element.getClientRects()[0];
  if (!box) return null;
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  return element.contains(document.elementFromPoint(x, y)) ? { x, y } : null;
};

/** @param {Element} element */
const reveal = (element) => element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

/**
 * Until our click ends, swallows any press that misses the element: if the page shifts between
 * aiming and pressing, no other control gets the click.
 * @param {Element} element
 */
const guardClick = (element) => {
  memory.guard?.abort();
  const guard = (memory.guard = new AbortController());
  const signal = AbortSignal.any([guard.signal, AbortSignal.timeout(GUARD_MS)]);
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted) return;
    if (!event.composedPath().includes(element)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    if (event.type === "click") guard.abort();
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, check, { capture: true, signal });
  }
};

/* exported world */
const world = {
  elementAt,

  /**
   * @param {number} id
   * @param {number} maxNodes
   */
  snapshot(id, maxNodes) {
    if (document.readyState === "loading" && performance.now() < ARRIVAL_MS) return "arriving";
    const described = describe(document.documentElement ?? document.createElement("html"), maxNodes);
    memory.last = { id, nodes: described?.nodes ?? [] };
    return described ? { page: described.page } : "tooLarge";
  },

  /**
   * @param {number} id
   * @param {number} index
   * @param {number} maxNodes
   * @param {boolean} willClick
   */
  aim(id, index, maxNodes, willClick) {
    const element = elementAt(id, index);
    const now = element && describe(element, maxNodes)?.page;
    if (!element || !now) return null;
    if (!uncoveredPoint(element)) reveal(element);
    const point = uncoveredPoint(element);
    if (point && willClick) guardClick(element);
    return { point, now };
  },

  /**
   * @param {number} id
   * @param {number} index
   */
  selectText(id, index) {
    const field = elementAt(id, index);
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    if (!isField || field.type === "password" || document.activeElement !== field) return false;
    field.select();
    return true;
  },

  /**
   * @param {number} id
   * @param {number} index
   */
  scrollTo(id, index) {
    const element = elementAt(id, index);
    if (element) reveal(element);
    return element !== null;
  },

  /** @param {[number, number][]} nodes */
  layOut(nodes) {
    // A block that sticks to the screen is in its own place only at the top.
    scrollTo({ top: 0, left: 0, behavior: "instant" });
    const boxes = nodes.map(([id, index]) => elementAt(id, index)?.getBoundingClientRect() ?? null);
    return { width: Math.max(innerWidth, document.documentElement.scrollWidth), screenHeight: innerHeight, boxes };
  },

  scrollDown() {
    const before = scrollY;
    scrollBy({ top: innerHeight * 0.9, behavior: "instant" });
    return scrollY > before;
  },

  requestStatuses() {
    const requests = performance.getEntriesByType("resource").filter((entry) => entry instanceof PerformanceResourceTiming);
    const scripted = requests.filter(({ initiatorType }) => /^(fetch|xmlhttprequest)$/.test(initiatorType));
    return scripted.map(({ responseStatus }) => responseStatus);
  },

  /** @param {string} key */
  storedItem(key) {
    try {
      return localStorage.getItem(key)?.toWellFormed() ?? null;
    } catch {
      return null;
    }
  },
};
