//! What no site pack can make clickable.
//!
//! These captions are in the code because an override is only a file: a mistake in it must not be
//! able to refund an order or uncover a buyer's details.

use std::sync::LazyLock;

use browser::codes::FORBIDDEN_ACTION;
use browser::{Reversible, Selector};
use domain::{Result, text};
use regex::Regex;

const OPEN_DETAILS: &str = "查看详情";

static BUTTON: LazyLock<Selector> =
    LazyLock::new(|| "a, button, [role=button]".parse().expect("the selector is valid"));
/// A filter's value can be the name of an action.
static FILTER: LazyLock<Selector> =
    LazyLock::new(|| "[data-testid=beast-core-select]".parse().expect("the selector is valid"));
static FORBIDDEN: LazyLock<Regex> = LazyLock::new(|| {
    let uncovers = "查看|复制|隐私号|解密";
    let writes = "同意|驳回|拒绝|添加|修改|新增|删除|提交|保存|开通|收货$|发货$|退款$|打款";
    let others = "通知|联系|发起|批量|导出|生成|退出";
    Regex::new(&format!("^(?:去|立即|一键|确认|在线|免费)?(?:{uncovers}|{writes}|{others})"))
        .expect("the pattern is valid")
});

/// The control, unless pressing it could change the shop or uncover what the page masks.
pub fn read_only(control: Reversible<'_>) -> Result<Reversible<'_>> {
    // A click on an icon reaches the button round it.
    let pressed = control.node().closest(&BUTTON).unwrap_or(control.node());
    let caption = pressed.caption();
    if caption == OPEN_DETAILS || pressed.matches(&FILTER) {
        return Ok(control);
    }
    let mut captions = std::iter::once(caption).chain(pressed.text_runs().map(|(_, run)| run));
    match captions.find(|caption| FORBIDDEN.is_match(caption)) {
        Some(caption) => Err(FORBIDDEN_ACTION.because(format!(
            "“{}” could change the shop or uncover a buyer's details, so it was not pressed. \
             Correct the controls in packs/pdd.toml.",
            text::cut(&caption, 60)
        ))),
        None => Ok(control),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_are_forbidden_and_filters_are_not() {
        let actions = "查看 查看手机号 查看姓名和地址 复制完整信息 隐私号 复制 同意退款 同意拒收后退款 \
            驳回退款 免费通知快递拦截 添加留言/上传凭证 添加备注 修改备注 去修改物流信息 修改包裹信息 \
            新增额外包裹 联系买家 在线联系消费者 发起聊天 批量导出 生成报表 退出当前账号 发货 确认收货";
        for caption in actions.split(' ') {
            assert!(FORBIDDEN.is_match(caption), "{caption}");
        }
        let filters = "查询 确认 归零 我知道了 关闭 全部 待发货 待收货 退款售后 退款/售后 待商家处理 \
            退货待处理 24小时内平台同意退款";
        for caption in filters.split(' ') {
            assert!(!FORBIDDEN.is_match(caption), "{caption}");
        }
    }
}
