// Where notices go. An address goes in, and never comes back out.

import { ask } from "../api.js";
import { button, field, h, input, notice, outlet, section, select, submit, task } from "../dom.js";
import { moment, spoken } from "../format.js";
import { LANGUAGES, preferences } from "../preferences.js";

/**
 * @typedef {object} Channel
 * @property {string} id
 * @property {string} label
 * @property {"wecom" | "dingtalk" | "feishu" | "telegram" | "webhook" | null} service
 * @property {string | null} deliveredAt
 * @property {{ at: string, words: import("../types.js").Words } | null} failure
 */

/** @satisfies {Record<string, [string, string, string]>} */
const WORDS = {
  title: ["Where notices go", "Куда приходят уведомления", "提醒发到哪里"],
  lead: ["To a group in WeCom, DingTalk, Feishu or Telegram, or to your own webhook. The address is sealed on this computer, and no agent sees it.", "В группу WeCom, DingTalk, Feishu или Telegram либо на ваш вебхук. Адрес шифруется на этом компьютере, агент его не видит.", "可以发到企业微信、钉钉、飞书、Telegram 的群，或您自己的 Webhook。地址在本机加密保存，智能体看不到。"],
  none: ["No group yet, so notices stay on this computer.", "Групп пока нет, поэтому уведомления остаются на этом компьютере.", "还没有添加群，提醒只会显示在这台电脑上。"],
  wecom: ["WeCom", "WeCom", "企业微信"],
  dingtalk: ["DingTalk", "DingTalk", "钉钉"],
  feishu: ["Feishu", "Feishu", "飞书"],
  telegram: ["Telegram", "Telegram", "Telegram"],
  webhook: ["Webhook", "Вебхук", "Webhook"],
  unused: ["Nothing sent yet", "Ещё ничего не отправлено", "还没有发过消息"],
  delivered: ["Last delivered:", "Последняя доставка:", "上次送达："],
  failed: ["Not delivered:", "Не доставлено:", "发送失败："],
  test: ["Send a test", "Отправить пробное", "发送测试消息"],
  tested: ["Sent. Look for it in the group.", "Отправлено. Проверьте группу.", "已发出，请到群里查看。"],
  remove: ["Remove", "Удалить", "删除"],
  confirm: ["Yes, stop sending here", "Да, больше сюда не отправлять", "确定删除，不再发到这里"],
  new: ["Add a group", "Добавить группу", "添加群"],
  how: ["In the group's settings, add a custom robot and copy its webhook address. To change a secret or a keyword, add the same address again.", "В настройках группы добавьте своего бота и скопируйте адрес вебхука. Чтобы сменить секрет или ключевое слово, добавьте тот же адрес ещё раз.", "在群设置里添加一个自定义机器人（企业微信叫“消息推送”或“群机器人”），复制它的 Webhook 地址。要改密钥或关键词，用同一个地址再添加一次即可。"],
  address: ["Webhook address", "Адрес вебхука", "Webhook 地址"],
  addressHint: ["For Telegram, the token that BotFather gave you.", "Для Telegram: токен, который выдал BotFather.", "Telegram 请填 BotFather 给的 Token。"],
  secret: ["Signing secret (optional)", "Секрет подписи (необязательно)", "加签密钥（选填）"],
  secretHint: ["If signing is on in DingTalk or Feishu, or your webhook checks it.", "Если в DingTalk или Feishu включена подпись или её проверяет ваш вебхук.", "钉钉选了“加签”、飞书选了“签名校验”，或您的 Webhook 要验签时才填。"],
  keyword: ["Keyword (optional)", "Ключевое слово (необязательно)", "关键词（选填）"],
  keywordHint: ["If the robot demands one. Every message starts with it.", "Если его требует бот. С него начинается каждое сообщение.", "机器人设置了“自定义关键词”时才填，每条消息都会以它开头。"],
  chat: ["Chat id (Telegram only)", "ID чата (только Telegram)", "聊天 ID（仅 Telegram）"],
  chatHint: ["Such as -1001234567890. Add the bot to that chat first.", "Например, -1001234567890. Сначала добавьте бота в этот чат.", "例如 -1001234567890。请先把机器人加进这个聊天。"],
  label: ["Name (optional)", "Название (необязательно)", "名称（选填）"],
  language: ["Language of the messages", "Язык сообщений", "消息语言"],
  add: ["Add and send a test", "Добавить и отправить пробное", "添加并发送测试消息"],
};

/** @param {keyof typeof WORDS} key */
const say = (key) => WORDS[key][Object.keys(LANGUAGES).indexOf(preferences.language)];

/** The whole section. It loads its own data. */
export function channels() {
  const [list, told] = [h("div", "stack"), outlet()];

  async function load() {
    /** @type {Channel[]} */
    const all = await ask("channels", { act: "list" });
    list.replaceChildren(...(all.length ? all.map(row) : [h("p", "muted", say("none"))]));
  }

  /** @param {string} id */
  async function test(id) {
    await ask("channels", { act: "test", with: id }).finally(load);
    return say("tested");
  }

  /** @param {Channel} channel */
  function row({ id, label, service, deliveredAt, failure }) {
    const remove = task(told, () => ask("channels", { act: "remove", with: id }).then(load));
    const confirm = button(say("confirm"), remove, "bad");
    const ponder = button(say("remove"), () => {
      ponder.replaceWith(confirm);
      confirm.focus();
    });
    const kind = service && say(service) !== label && h("span", "badge", say(service));
    const state = deliveredAt ? `${say("delivered")} ${moment(deliveredAt)}` : say("unused");
    const name = h("div", {}, h("strong", {}, label), " ", kind, (deliveredAt || !failure) && h("small", {}, state));
    const controls = h("div", "row", button(say("test"), task(told, () => test(id))), ponder);
    const trouble = failure && notice("bad", h("strong", {}, `${say("failed")} ${moment(failure.at)}`), spoken(failure.words));
    return h("div", { class: "stack", "data-channel": id }, h("div", "row apart", name, controls), trouble);
  }

  const add = task(told, async () => {
    /** @type {Channel} */
    const added = await ask("channels", { act: "add", with: Object.fromEntries(new FormData(form)) });
    // What was pasted stays after a failed test, so that one field can be mended.
    const words = await test(added.id);
    form.reset();
    adding.open = false;
    return words;
  });
  // Not password fields, which a browser would fill with the owner's passphrase.
  const form = h(
    "form",
    { class: "stack", submit: add },
    h("p", "muted", say("how")),
    field(say("address"), input("address", { class: "masked" }), say("addressHint")),
    field(say("secret"), input("secret", { class: "masked" }), say("secretHint")),
    field(say("keyword"), input("keyword"), say("keywordHint")),
    field(say("chat"), input("chat"), say("chatHint")),
    field(say("label"), input("label")),
    field(say("language"), select("language", Object.entries(LANGUAGES), preferences.language)),
    h("div", "row", submit(say("add"))),
  );
  const adding = h("details", {}, h("summary", {}, say("new")), form);
  task(told, load)();
  const whole = section(say("title"), h("p", "muted", say("lead")), list, adding, told);
  whole.id = "channels";
  return whole;
}
