//! What no site pack can make clickable before the gate: a control that could place an order, or send
//! a discount request, a return, a review or a cancellation.
//!
//! These landmarks are in the code, not the pack, because an override is only a file: a mistake in
//! it, or an agent's "repair", must not be able to turn the final button into a reversible control.

use std::sync::LazyLock;

use browser::codes::FORBIDDEN_ACTION;
use browser::{Node, Reversible, Selector, Snapshot};
use domain::Result;
use gate::Action;
use regex::regex;
use serde_json::Value;
use url::Url;

use super::read::outwards;
use super::read::phrase::{self, Phrase};
use crate::checkout::read::adds_nothing;
use crate::failure::SiteFailure;

static FINAL_AREA: LazyLock<Selector> = LazyLock::new(|| selector(r#"[data-widget="total"]"#));
const CART_PATH: &str = "/cart";
const CART_CAPTION: &str = "Перейти к оформлению";
const BUY_NOW_CAPTIONS: [&str; 2] = ["Купить сейчас", "Купить в один клик"];
const CHECKOUT_PATH: &str = "/gocheckout";
/// How far above a button outside the total its small print can be.
const LEVELS_TO_SMALL_PRINT: usize = 2;

fn selector(text: &str) -> Selector {
    text.parse().expect("the selector is valid")
}

/// Whether the node is in such an area, or holds one.
fn touches(node: Node<'_>, area: &Selector) -> bool {
    node.closest(area).is_some() || node.select(area).next().is_some()
}

fn has_final_words(text: &str) -> bool {
    regex!("(?i)оплатить|оформить|заказать|подтвердить|пополнить").is_match(text)
}

/// Whether a control of the checkout itself speaks of buying. Elsewhere such words are common.
pub fn speaks_of_buying(caption: &str) -> bool {
    let caption = caption.to_lowercase();
    ["купить", "покупк", "покупа", "заверш"].iter().any(|word| caption.contains(word))
}

/// The control, unless pressing it could place an order.
///
/// This refuses the cart's own button too, which only [`only_opens_checkout`] lets through.
pub fn never_final(control: Reversible<'_>) -> Result<Reversible<'_>> {
    let (node, caption) = (control.node(), control.node().caption());
    if touches(node, &FINAL_AREA) || has_final_words(&caption) || could_act(node) {
        return Err(SiteFailure::CouldBeFinal(domain::text::cut(&caption, 100).to_owned()).into());
    }
    Ok(control)
}

static CHECKOUT_BLOCK: LazyLock<Selector> =
    LazyLock::new(|| selector(r#"[data-widget^="paymentInfo"], [data-widget^="rfbs"]"#));
static BUY_NOW_STATE: LazyLock<Selector> =
    LazyLock::new(|| selector(r#"[id^="state-webOneClickButton-"]"#));

/// The two buttons that open a checkout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckoutButton {
    BuyNow,
    Cart,
}

/// The control, unless the page gives a sign that it does more than open the checkout.
///
/// The cart's button stands where the checkout has its final one, so it passes only by its own
/// caption, on the cart's own address.
pub fn only_opens_checkout<'a>(
    control: Reversible<'a>,
    entrance: CheckoutButton,
    snapshot: &Snapshot,
) -> Result<Reversible<'a>> {
    if entrance == CheckoutButton::BuyNow {
        never_final(control)?;
    }
    let button = Button::read(control.node(), entrance, snapshot);
    match button.warning_sign(entrance) {
        None => Ok(control),
        Some(sign) => Err(FORBIDDEN_ACTION.because(format!(
            "«{}» could place an order at once, so it was not pressed: {sign}.",
            domain::text::cut(&button.caption, 100)
        ))),
    }
}

/// What a page shows of a button.
struct Button {
    page: Url,
    caption: String,
    is_beside_checkout_blocks: bool,
    text_around: String,
    /// Wherever the page says that it leads.
    targets: Vec<String>,
}

impl Button {
    fn read(node: Node<'_>, entrance: CheckoutButton, snapshot: &Snapshot) -> Self {
        let root = snapshot.root();
        let around = node.closest(&FINAL_AREA);
        let around = around.or_else(|| node.ancestors().take(LEVELS_TO_SMALL_PRINT).last());
        let linked = outwards(node).filter_map(|block| {
            match block.tag() {
                "a" => block.attr("href"),
                "form" => Some(block.attr("action").unwrap_or_default()),
                _ => block.attr("formaction"),
            }
            .map(str::to_owned)
        });
        let states = root.select(&BUY_NOW_STATE).filter(|_| entrance == CheckoutButton::BuyNow);
        let redirects = states.filter_map(|state| {
            let state: Value = serde_json::from_str(state.attr("data-state")?).ok()?;
            Some(state["redirectLink"].as_str()?.to_owned())
        });
        let heading = regex!("^Способ (оплаты|получения)$");
        Self {
            page: snapshot.url.clone(),
            caption: node.caption(),
            is_beside_checkout_blocks: root.select(&CHECKOUT_BLOCK).next().is_some()
                || Phrase::all_in(root).iter().any(|it| heading.is_match(&it.text)),
            text_around: around.map(Node::text).unwrap_or_default(),
            targets: linked.chain(redirects).collect(),
        }
    }

    fn warning_sign(&self, entrance: CheckoutButton) -> Option<&'static str> {
        let is_at = |url: &Url, path| url.path().trim_end_matches('/') == path;
        let is_checkout =
            |target: &String| self.page.join(target).is_ok_and(|url| is_at(&url, CHECKOUT_PATH));
        // It may go on to count the goods and their price, or to urge the buyer on.
        let is_plain = |tail: &str| {
            let sums: Vec<_> = phrase::amounts(tail).map(|amount| amount.money).collect();
            adds_nothing(tail, &sums) && !has_final_words(tail)
        };
        let is_carts = is_at(&self.page, CART_PATH)
            && self.caption.strip_prefix(CART_CAPTION).is_some_and(is_plain);
        let mut tails = BUY_NOW_CAPTIONS.iter().filter_map(|it| self.caption.strip_prefix(it));
        let small_print =
            regex!("(?i)нажимая|оплачиваете|спиш[еу]|буд[еу]т (списан|оформлен|оплачен)");
        if entrance == CheckoutButton::Cart && !is_carts {
            Some("it is not «Перейти к оформлению» in the cart")
        } else if !tails.all(is_plain) {
            Some("its caption offers more than Buy now")
        } else if self.is_beside_checkout_blocks {
            Some("the page already shows a payment or a delivery address")
        } else if small_print.is_match(&self.text_around) {
            Some("the words beside it speak of consent or of a charge")
        } else if !self.targets.iter().all(is_checkout) {
            Some("it does not lead to the checkout")
        } else {
            None
        }
    }
}

static DISCOUNT_AREA: LazyLock<Selector> =
    LazyLock::new(|| selector(r#"[data-widget="foundCheaperText"]"#));
static OPTION_GROUP: LazyLock<Selector> =
    LazyLock::new(|| selector(r#"fieldset, [role="radiogroup"]"#));

/// Whether pressing a control that a pack calls reversible could carry out one of these acts.
fn could_act(node: Node<'_>) -> bool {
    let final_caption = regex!(
        "(?i)хочу скидку|отменить заказ|^(вернуть товары?|оценить товар|далее|продолжить|создать \
         (заявку|возврат|отзыв)|(отправить|опубликовать)( (заявку|возврат|отзыв))?)$"
    );
    let verdict = regex!("(?i)^((ваша|общая) )?оцен|причин");
    let is_verdict = |group: Node<'_>| {
        let legend = group.children().find(|child| child.tag() == "legend").map(Node::text);
        legend.as_deref().or(group.attr("aria-label")).is_some_and(|it| verdict.is_match(it))
    };
    touches(node, &DISCOUNT_AREA)
        || final_caption.is_match(&node.caption())
        || node.closest(&OPTION_GROUP).is_some_and(is_verdict)
}

/// Whether a link may be opened before the gate, as one that only leads to the act's form.
pub fn leads_to_form(action: Action, caption: &str, address: &Url) -> bool {
    let (returning, reviewing) = (regex!("(?i)вернуть|возврат"), regex!("(?i)оценить|отзыв"));
    let sending = regex!(r"(?i)отмен|отправ|опублик|подтверд|удал|зв[её]зд|\d");
    // An address that carries a verdict may act on it as soon as it is opened.
    let final_address = regex!(r"(?i)cancel|submit|confirm|publish|delete|(rating|score|stars?)=");
    let words = if action == Action::Return { returning } else { reviewing };
    words.is_match(caption)
        && !sending.is_match(caption)
        && !could_spend(caption)
        && !final_address.is_match(&address[url::Position::BeforePath..])
}

/// These acts are approved with a total of 0, and no limit holds them.
pub fn could_spend(caption: &str) -> bool {
    regex!("(?i)плат|купить|заказать|(оформить|подтвердить) заказ|₽").is_match(caption)
}

/// The first of a step's texts that speaks of a charge, or has an amount that is neither a refund
/// nor one of the order's own, which are in `known`.
pub fn could_charge<'t>(texts: &[&'t str], known: &[String]) -> Option<&'t str> {
    let fee = regex!(
        r"(?i)\bплатн|[од]о?платит|доплат|к оплате|удерж|комисси|штраф|спишем|спишут|обойд|стоимость (возврата|отмены)|не (верн|возвращ)"
    );
    let refund = regex!("(?i)верн[её]м|верн[уё]тся|к возврату|сумма возврата");
    let sum = regex!(r"(\d[\d ]*([.,]\d+)?) ?(₽|руб)");
    let amounts = |text: &str| -> Vec<String> {
        sum.captures_iter(text).map(|found| found[1].replace(' ', "")).collect()
    };
    let known: Vec<_> = known.iter().flat_map(|text| amounts(text)).collect();
    let labels = std::iter::once(&"").chain(texts);
    let charge = texts.iter().zip(labels).find(|(text, label)| {
        let is_bare = sum.find(text).is_some_and(|amount| amount.len() == text.len());
        let is_refund = refund.is_match(if is_bare { label } else { text });
        let is_strange = |amount: &String| amount != "0" && !known.contains(amount);
        fee.is_match(text) || (!is_refund && amounts(text).iter().any(is_strange))
    });
    charge.map(|(text, _)| *text)
}

/// Whether a step's text says that the act went through or failed. A button there could repeat it.
pub fn tells_outcome(text: &str) -> bool {
    let outcome = regex!(
        r"(?i)^(ваша? )?(заказ|товары?|заявка|возврат|отзыв)( на \w+)?( №)?( ?[\dR-]+)? (уже )?(отмен[её]н|создан|принят|оформлен|отправлен|опубликован)|^спасибо|^не удалось|^ошибка|пошло не так"
    );
    outcome.is_match(text)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::link;

    #[test]
    fn the_carts_button_passes_only_with_no_sign_of_being_final() {
        let passes = |change: fn(&mut Button)| {
            let mut button = Button {
                page: "https://www.ozon.ru/cart".parse().unwrap(),
                caption: "Перейти к оформлению".into(),
                is_beside_checkout_blocks: false,
                text_around: "Способ и время доставки можно выбрать при оформлении заказа".into(),
                targets: Vec::new(),
            };
            change(&mut button);
            button.warning_sign(CheckoutButton::Cart).is_none()
        };
        assert!(passes(|_| {}));
        assert!(passes(|it| it.caption.push_str(" 3 товара • 1 290,50 ₽")));
        assert!(passes(|it| it.targets.push("/gocheckout?start=0".into())));

        assert!(!passes(|it| it.caption = "Оформить заказ".into()));
        assert!(!passes(|it| it.caption = "Далее".into()));
        assert!(!passes(|it| it.caption.push_str(" и оплатить")));
        assert!(!passes(|it| it.page.set_path("/gocheckout")));
        assert!(!passes(|it| it.page.set_path("/cart/checkout")));
        assert!(!passes(|it| it.is_beside_checkout_blocks = true));
        assert!(!passes(|it| it.text_around = "Деньги спишутся с карты ** 4242".into()));
        assert!(!passes(|it| it.targets.push("/gocheckout/pay".into())));
        assert!(!passes(|it| it.targets.push(String::new())));
    }

    #[test]
    fn only_a_plain_link_to_the_form_is_opened() {
        for (action, caption, path, expected) in [
            (Action::Return, "Вернуть товары", "/my/returns/new?order=1-1", true),
            (Action::Review, "Оценить товар", "/my/reviews/new?sku=7", true),
            (Action::Return, "Оценить товар", "/my/reviews/new?sku=7", false),
            (Action::Return, "Отменить заказ и вернуть деньги", "/my/order", false),
            (Action::Return, "Отправить заявку на возврат", "/my/returns/new", false),
            (Action::Return, "Вернуть товары", "/my/cancelOrder?order=1-1", false),
            (Action::Review, "Оценить на 5", "/my/reviews/new?sku=7", false),
            (Action::Review, "Оценить товар", "/my/reviews/new?sku=7&rating=5", false),
        ] {
            let address = link::real_origin().join(path).unwrap();
            assert_eq!(leads_to_form(action, caption, &address), expected, "{caption} {path}");
        }
    }

    #[test]
    fn no_act_ends_on_a_button_that_pays() {
        assert!(["Оплатить", "Оформить заказ", "Отправить за 99 ₽"].into_iter().all(could_spend));
        assert!(
            !["Оформить возврат", "Отменить заказ", "Хочу скидку"].into_iter().any(could_spend)
        );
    }
}
