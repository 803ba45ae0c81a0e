// What every signed-in page does: storage, the late shop name, pop-ups and countdowns.

import { all, one, settings, sleep, testId } from "./widgets.js";

export function showNotice() {
  if (!settings.popups || all(testId("modal")).length > 0) return;
  const template = /** @type {HTMLTemplateElement} */ (one("#notice-template"));
  const notice = one(testId("modal"), document.importNode(template.content, true));
  for (const closer of all("i, button", notice)) {
    closer.addEventListener("click", () => notice.remove());
  }
  document.body.append(notice);
}

export function showMessages() {
  if (!settings.popups) return;
  const panel = one("[class*=ImportantList_panel]");
  panel.style.display = "";
  one("[class*=ImportantList_close]").onclick = () => (panel.style.display = "none");
}

/** @param {string} text */
export function showToast(text) {
  const toast = one(testId("toast"));
  toast.textContent = text;
  toast.style.display = "";
}

export function tick() {
  for (const clock of all("[data-until]")) {
    const left = Math.max(0, Number(clock.dataset.until) - Math.floor(Date.now() / 1000));
    const days = Math.floor(left / 86400);
    const time = `${Math.floor(left / 3600) % 24}时${Math.floor(left / 60) % 60}分${left % 60}秒`;
    clock.textContent = days > 0 ? `${days}天${time}` : time;
  }
}

function setUpDialogs() {
  for (const closer of all("[data-closes]")) {
    closer.addEventListener("click", () => closer.closest("[data-advert]")?.remove());
  }
  for (const frame of all("[data-foreign]")) {
    // The same server, under a name that Chrome takes for another site.
    frame.setAttribute("src", `http://localhost:${location.port}${frame.dataset.foreign}`);
  }
  const expired = document.querySelector("#expired-template");
  const wasExpired = sessionStorage.getItem("expired") === location.href;
  sessionStorage.removeItem("expired");
  if (expired instanceof HTMLTemplateElement && !wasExpired) {
    sessionStorage.setItem("expired", location.href);
    document.body.append(expired.content);
  }
}

function renderLateParts() {
  one(".user-name-name .user-name-text").textContent = settings.shopName;
  one(".user-name-name").title = settings.shopName;
  for (const late of document.querySelectorAll("template")) {
    if ("late" in late.dataset) late.replaceWith(late.content);
  }
  const seen = `notice ${location.pathname}`;
  if (!sessionStorage.getItem(seen)) showNotice();
  sessionStorage.setItem(seen, "seen");
}

if (settings.userInfo) localStorage.setItem("new_userinfo", JSON.stringify(settings.userInfo));
else localStorage.removeItem("new_userinfo");
setUpDialogs();
setInterval(tick, 1000);
sleep(settings.renderDelayMs).then(renderLateParts);
