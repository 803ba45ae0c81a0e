// The checkout's controls. The final button is never disabled, so each click is an order.

import { configOf, fetchBlocks, onClick, send } from "./site.js";

/**
 * @type {{
 *   checkout: number, payments: string[], clickLagMs: number, parcelUrls: string[],
 *   tile: string, opener: string, asksFirst: boolean, takesEnter: boolean,
 *   books: { url: string, changes: object[] }[],
 * }}
 */
const { checkout, payments, clickLagMs, parcelUrls, tile, opener, asksFirst, takesEnter, books } =
  configOf("checkout.js");

/** @param {string | undefined} url */
async function openDialog(url) {
  const [block] = await fetchBlocks(url ?? "");
  if (!block) return undefined;
  const { slot, html } = block;
  slot.innerHTML = html;
  slot.querySelector("button")?.addEventListener("click", () => slot.replaceChildren());
  return slot;
}

onClick(`.${tile}`, (_, index) =>
  send("/sandbox/terms", { payment: payments[index] }),
);

onClick("[data-widget=paymentInfoV2] input", (box) =>
  send("/sandbox/terms", { payOnDelivery: box.matches(":checked") }),
);

onClick("[data-widget=premiumPointsToggle] [role=tab]", (_, index) =>
  send("/sandbox/terms", { spendPoints: index === 1 }),
);

onClick("[data-widget=rfbsAddressInfo] button", async (_, way) => {
  const dialog = await openDialog(books[way]?.url);
  dialog?.querySelectorAll("[role=radio]").forEach((entry, index) => {
    entry.addEventListener("click", ({ target }) => {
      const isOnBin = target instanceof Element && target.closest("button") !== null;
      if (!isOnBin && entry.ariaDisabled !== "true") send("/sandbox/terms", books[way]?.changes[index] ?? {});
    });
  });
});

onClick(`.${opener}`, async (_, index) => {
  const field = (await openDialog(parcelUrls[index]))?.querySelector("input");
  field?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !takesEnter) return;
    send("/sandbox/quantity", { checkout, quantity: Number(field.value) });
  });
});

// The passcode is asked for over the checkout, once the final click has put the order's number here.
addEventListener("hashchange", () => {
  const dialog = document.createElement("dialog");
  dialog.innerHTML = '<h2>Введите код-пароль</h2><input type="password"> <button>Готово</button>';
  const order = location.hash.slice(1);
  dialog.querySelector("button")?.addEventListener("click", () => send("/sandbox/pay", { order }));
  document.body.append(dialog);
  dialog.showModal();
});

onClick("[data-widget=total] > :first-child button", async () => {
  const until = performance.now() + clickLagMs;
  while (performance.now() < until) {
    // A busy renderer: the click has landed, but nothing has been sent yet.
  }
  if (asksFirst) await (await fetch("/sandbox/click", { method: "POST" })).text();
  send("/sandbox/order", { checkout });
});
