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
use regex::Regex;
use serde_json::Value;
use url::Url;

use super::read::phrase::{self, Phrase};
use crate::checkout::read::adds_nothing;

static FINAL_AREA: LazyLock<Selector> =
    LazyLock::new(|| r#"[data-widget="total"]"#.parse().expect("the selector is valid"));
static FINAL_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)оплатить|оформить|заказать|подтвердить|пополнить")
        .expect("the pattern is valid")
});
const CART_PATH: &str = "/cart";
const CART_CAPTION: &str = "Перейти к оформлению";
const BUY_NOW_CAPTIONS: [&str; 2] = ["Купить сейчас", "Купить в один клик"];
const CHECKOUT_PATH: &str = "/gocheckout";
/// How far above a button outside the total its small print can be.
const LEVELS_TO_SMALL_PRINT: usize = 2;

/// Whether a control of the checkout itself speaks of buying. Elsewhere such words are common.
pub fn speaks_of_buying(caption: &str) -> bool {
    let caption = caption.to_lowercase();
    ["купить", "покупк", "покупа", "заверш"].iter().any(|word| caption.contains(word))
}

/// The control, unless pressing it could place an order.
///
/// This refuses the cart's own button too, which only [`only_opens_checkout`] lets through.
pub fn never_final(control: Reversible<'_>) -> Result<Reversible<'_>> {
    let (node, area) = (control.node(), &*FINAL_AREA);
    let caption = node.caption();
    if node.closest(area).is_some()
        || node.select(area).next().is_some()
        || FINAL_WORDS.is_match(&caption)
        || could_act(node)
    {
        return Err(FORBIDDEN_ACTION.because(format!(
            "«{}» could place an order or send a request, so it was not pressed. Correct the controls in packs/ozon.toml.",
            domain::text::cut(&caption, 100)
        )));
    }
    Ok(control)
}

static CHECKOUT_BLOCK: LazyLock<Selector> = LazyLock::new(|| {
    let blocks = r#"[data-widget^="paymentInfo"], [data-widget^="rfbs"]"#;
    blocks.parse().expect("the selector is valid")
});
static BUY_NOW_STATE: LazyLock<Selector> =
    LazyLock::new(|| r#"[id^="state-webOneClickButton-"]"#.parse().expect("the selector is valid"));
static CHECKOUT_HEADING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^Способ (оплаты|получения)$").expect("the pattern is valid"));
static SMALL_PRINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)нажимая|оплачиваете|спиш[еу]|буд[еу]т (списан|оформлен|оплачен)")
        .expect("the pattern is valid")
});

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
        let linked = std::iter::once(node).chain(node.ancestors()).filter_map(|block| {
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
        Self {
            page: snapshot.url.clone(),
            caption: node.caption(),
            is_beside_checkout_blocks: root.select(&CHECKOUT_BLOCK).next().is_some()
                || Phrase::all_in(root).iter().any(|it| CHECKOUT_HEADING.is_match(&it.text)),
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
            adds_nothing(tail, &sums) && !FINAL_WORDS.is_match(tail)
        };
        let is_carts = is_at(&self.page, CART_PATH)
            && self.caption.strip_prefix(CART_CAPTION).is_some_and(is_plain);
        let mut tails = BUY_NOW_CAPTIONS.iter().filter_map(|it| self.caption.strip_prefix(it));
        if entrance == CheckoutButton::Cart && !is_carts {
            Some("it is not «Перейти к оформлению» in the cart")
        } else if !tails.all(is_plain) {
            Some("its caption offers more than Buy now")
        } else if self.is_beside_checkout_blocks {
            Some("the page already shows a payment or a delivery address")
        } else if SMALL_PRINT.is_match(&self.text_around) {
            Some("the words beside it speak of consent or of a charge")
        } else if !self.targets.iter().all(is_checkout) {
            Some("it does not lead to the checkout")
        } else {
            None
        }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static RETURN_WORDS: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)вернуть|возврат"));
static REVIEW_WORDS: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)оценить|отзыв"));
static SENDING_WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)отмен|отправ|опублик|подтверд|удал|зв[её]зд|\d"));
/// An address that carries a verdict may act on it as soon as it is opened.
static FINAL_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)cancel|submit|confirm|publish|delete|(rating|score|stars?)="));
static SPENDING_WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)плат|купить|заказать|(оформить|подтвердить) заказ|₽"));
static FEE_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\bплатн|[од]о?платит|доплат|к оплате|удерж|комисси|штраф|спишем|спишут|обойд|стоимость (возврата|отмены)|не (верн|возвращ)",
    )
});
static REFUND_WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)верн[её]м|верн[уё]тся|к возврату|сумма возврата"));
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d[\d ]*([.,]\d+)?) ?(₽|руб)"));
static OUTCOME_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(ваша? )?(заказ|товары?|заявка|возврат|отзыв)( на \w+)?( №)?( ?[\dR-]+)? (уже )?(отмен[её]н|создан|принят|оформлен|отправлен|опубликован)|^спасибо|^не удалось|^ошибка|пошло не так",
    )
});
static FINAL_CAPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i)хочу скидку|отменить заказ|^(вернуть товары?|оценить товар|далее|продолжить|создать \
         (заявку|возврат|отзыв)|(отправить|опубликовать)( (заявку|возврат|отзыв))?)$",
    )
});
static VERDICT_WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)^((ваша|общая) )?оцен|причин"));
static DISCOUNT_AREA: LazyLock<Selector> =
    LazyLock::new(|| r#"[data-widget="foundCheaperText"]"#.parse().expect("the selector is valid"));
static OPTION_GROUP: LazyLock<Selector> =
    LazyLock::new(|| r#"fieldset, [role="radiogroup"]"#.parse().expect("the selector is valid"));

/// Whether pressing a control that a pack calls reversible could carry out one of these acts.
fn could_act(node: Node<'_>) -> bool {
    let is_verdict = |group: Node<'_>| {
        let legend = group.children().find(|child| child.tag() == "legend").map(Node::text);
        legend.as_deref().or(group.attr("aria-label")).is_some_and(|it| VERDICT_WORDS.is_match(it))
    };
    node.closest(&DISCOUNT_AREA).is_some()
        || node.select(&DISCOUNT_AREA).next().is_some()
        || FINAL_CAPTION.is_match(&node.caption())
        || node.closest(&OPTION_GROUP).is_some_and(is_verdict)
}

/// Whether a link may be opened before the gate, as one that only leads to the act's form.
pub fn leads_to_form(action: Action, caption: &str, address: &Url) -> bool {
    let words = if action == Action::Return { &RETURN_WORDS } else { &REVIEW_WORDS };
    words.is_match(caption)
        && !SENDING_WORDS.is_match(caption)
        && !could_spend(caption)
        && !FINAL_ADDRESS.is_match(&address[url::Position::BeforePath..])
}

/// These acts are approved with a total of 0, and no limit holds them.
pub fn could_spend(caption: &str) -> bool {
    SPENDING_WORDS.is_match(caption)
}

/// The first of a step's texts that speaks of a charge, or has an amount that is neither a refund
/// nor one of the order's own, which are in `known`.
pub fn could_charge<'t>(texts: &[&'t str], known: &[String]) -> Option<&'t str> {
    let amounts = |text: &str| -> Vec<String> {
        AMOUNT.captures_iter(text).map(|found| found[1].replace(' ', "")).collect()
    };
    let known: Vec<_> = known.iter().flat_map(|text| amounts(text)).collect();
    let labels = std::iter::once(&"").chain(texts);
    let charge = texts.iter().zip(labels).find(|(text, label)| {
        let is_bare = AMOUNT.find(text).is_some_and(|amount| amount.len() == text.len());
        let is_refund = REFUND_WORDS.is_match(if is_bare { label } else { text });
        let is_strange = |amount: &String| amount != "0" && !known.contains(amount);
        FEE_WORDS.is_match(text) || (!is_refund && amounts(text).iter().any(is_strange))
    });
    charge.map(|(text, _)| *text)
}

/// Whether a step's text says that the act went through or failed. A button there could repeat it.
pub fn tells_outcome(text: &str) -> bool {
    OUTCOME_WORDS.is_match(text)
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
