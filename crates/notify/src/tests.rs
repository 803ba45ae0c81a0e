//! Against the sandbox's groups.

use std::path::Path;

use domain::{Code, Words, words};
use platform::Home;
use sandbox::Sandbox;
use serde_json::{Value, json};
use tempfile::TempDir;
use vault::Vault;

use crate::*;

const SECRET: &str = "SEC8c41f07be2d95a36c1e0b7f4a92d6e35";
const SERVICES: [&str; 5] = ["wecom", "dingtalk", "feishu", "telegram", "webhook"];

struct Rig {
    sandbox: Sandbox,
    folder: TempDir,
}

impl Rig {
    async fn start() -> Self {
        Self { sandbox: Sandbox::start(0).await.unwrap(), folder: tempfile::tempdir().unwrap() }
    }

    fn vault(&self) -> Vault {
        Vault::new(&Home::at(self.folder.path()).unwrap())
    }

    /// A new one each time, as after a restart.
    fn notifier(&self) -> Notifier {
        Notifier::new(&Home::at(self.folder.path()).unwrap(), self.vault())
    }

    async fn group(&self, service: &str) -> Value {
        let client = web::loopback_client().build().unwrap();
        let reply = client.get(format!("{}/groups", self.sandbox.control)).send().await.unwrap();
        reply.json::<Value>().await.unwrap()[service].take()
    }

    async fn messages(&self, service: &str) -> Vec<String> {
        serde_json::from_value(self.group(service).await["messages"].take()).unwrap()
    }

    async fn set(&self, service: &str, rules: Value) {
        let address = format!("{}/groups/{service}", self.sandbox.control);
        let request = web::loopback_client().build().unwrap().post(address).json(&rules);
        request.send().await.unwrap().error_for_status().unwrap();
    }

    async fn draft(&self, service: &str) -> Draft {
        let address = self.group(service).await["address"].as_str().unwrap().to_owned();
        Draft { address, ..Draft::default() }
    }

    async fn add(&self, service: &str) -> ChannelId {
        self.notifier().add(&self.draft(service).await).unwrap().id
    }

    async fn send(&self, id: &ChannelId) -> Result<(), Undelivered> {
        self.notifier().send(id, &message(&["a".into()])).await
    }
}

fn message(lines: &[String]) -> Message {
    let lines = lines.iter().map(|line| words!("{line}", "{line}", "{line}")).collect();
    Message { title: Words::new("Due", "Срок", "截止"), lines }
}

fn orders(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("\"旗舰店\" 的订单 261231-{number:015} 还剩 3 小时")).collect()
}

fn all_text(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| all_text(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[tokio::test]
async fn each_service_gets_plain_text_signed_and_within_its_size() {
    let rig = Rig::start().await;
    for service in SERVICES {
        rig.set(service, json!({ "secret": SECRET, "keyword": "[提醒]" })).await;
        let secret = if matches!(service, "wecom" | "telegram") { "" } else { SECRET };
        let draft = Draft {
            secret: format!(" '{secret}' "),
            keyword: "[提醒]".into(),
            language: Some(Language::Ru),
            ..rig.draft(service).await
        };
        let channel = rig.notifier().add(&draft).unwrap();
        assert_eq!(json!(channel.service), service);

        let mut lines = orders(if service == "wecom" { 40 } else { 160 });
        lines.push("<at user_id=\"all\"> @all\nhttps://a.example".into());
        rig.notifier().send(&channel.id, &message(&lines)).await.unwrap();

        let got = rig.messages(service).await;
        assert!(got.len() > 1 && got.iter().all(|it| it.starts_with("[提醒] Срок (")), "{got:?}");
        *lines.last_mut().unwrap() = "＜at user_id=\"all\"＞ ＠all https:／／a․example".into();
        assert_eq!(got.iter().flat_map(|it| it.lines().skip(1)).collect::<Vec<_>>(), lines);
    }
    let channels = rig.notifier().channels().unwrap();
    assert!(channels.len() == 5 && channels.iter().all(|it| it.delivered_at.is_some()));

    let address = rig.draft("feishu").await.address;
    let key = address.rsplit('/').next().unwrap();
    let seen = format!("{}{}", all_text(rig.folder.path()), json!(channels));
    for secret in [key, SECRET, "127.0.0.1", "1001234567890"] {
        assert!(!seen.contains(secret), "{secret}");
    }
    let mut reply = format!("{key} {SECRET} 1001234567890");
    rig.vault().net().screen_text(&mut reply);
    assert_eq!(reply, "[redacted] [redacted] 1001234567890");
}

#[tokio::test]
async fn a_refusal_is_named_and_kept_until_the_owner_mends_it() {
    let rig = Rig::start().await;
    for service in ["dingtalk", "feishu"] {
        rig.set(service, json!({ "secret": SECRET, "keyword": "提醒" })).await;
        let mut draft = Draft { secret: "SECwrong".into(), ..rig.draft(service).await };
        let id = rig.notifier().add(&draft).unwrap().id;
        let failure = || {
            let channel = rig.notifier().channels().unwrap().into_iter().find(|it| it.id == id);
            channel.unwrap().failure.map(|it| it.cause)
        };
        assert_eq!(rig.send(&id).await, Err(Undelivered::Signature));
        assert_eq!(failure(), Some(Undelivered::Signature));

        draft.secret = SECRET.into();
        assert_eq!((rig.notifier().add(&draft).unwrap().id, failure()), (id.clone(), None));
        assert_eq!(rig.send(&id).await, Err(Undelivered::Keyword));
        draft.keyword = "提醒".into();
        rig.notifier().add(&draft).unwrap();
        assert_eq!(rig.send(&id).await, Ok(()));
        assert_eq!(rig.messages(service).await, ["提醒 截止\na"]);
    }

    let stranger = Draft { chat: "5".into(), ..rig.draft("telegram").await };
    assert_eq!(rig.send(&rig.notifier().add(&stranger).unwrap().id).await, Err(Undelivered::Chat));

    for service in SERVICES {
        let id = rig.add(service).await;
        for (fault, cause, passes) in [
            ("badKey", Undelivered::RobotGone, false),
            ("busy", Undelivered::ServiceDown, true),
            ("redirect", Undelivered::Redirected, false),
        ] {
            rig.set(service, json!({ "failWith": fault, "secret": null, "keyword": null })).await;
            assert_eq!(rig.send(&id).await, Err(cause), "{service}");
            assert_eq!(cause.retry_after().is_some(), passes);
        }
    }
    // Every redirect led there.
    assert_eq!(rig.messages("webhook").await, [""; 0]);
}

#[tokio::test]
async fn a_pause_and_a_half_sent_message_outlast_a_restart() {
    let rig = Rig::start().await;
    let id = rig.add("dingtalk").await;
    rig.set("dingtalk", json!({ "failWith": "tooFast" })).await;
    assert_eq!(rig.send(&id).await, Err(Undelivered::TooFast { seconds: 600 }));
    assert_eq!(rig.add("dingtalk").await, id);
    assert!(matches!(rig.send(&id).await, Err(Undelivered::TooFast { .. })));
    assert_eq!(rig.group("dingtalk").await["refusals"], json!(["tooFast"]));

    let (id, lines) = (rig.add("wecom").await, orders(70));
    rig.set("wecom", json!({ "failWith": "busy", "failAfter": 2 })).await;
    assert_eq!(rig.notifier().send(&id, &message(&lines)).await, Err(Undelivered::ServiceDown));
    rig.set("wecom", json!({ "failWith": null })).await;
    rig.notifier().send_test(&id).await.unwrap();
    rig.notifier().send(&id, &message(&lines)).await.unwrap();
    let mut got = rig.messages("wecom").await;
    assert!(got.remove(2).contains("测试"));
    assert_eq!(got.iter().flat_map(|it| it.lines().skip(1)).collect::<Vec<_>>(), lines);
}

#[tokio::test]
async fn one_notifier_keeps_a_rate_that_the_group_enforces() {
    let rig = Rig::start().await;
    let (notifier, id) = (rig.notifier(), rig.add("feishu").await);
    for _ in 0..6 {
        notifier.send_test(&id).await.unwrap();
    }

    let id = rig.add("wecom").await;
    for _ in 0..20 {
        rig.send(&id).await.unwrap();
    }
    assert_eq!(rig.send(&id).await, Err(Undelivered::TooFast { seconds: 60 }));
}

#[tokio::test]
async fn a_server_that_hangs_up_may_have_got_the_message() {
    let rig = Rig::start().await;
    let server = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let place = server.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((caller, _)) = server.accept().await {
            drop(caller.readable().await);
        }
    });
    for (scheme, cause) in [("http", Undelivered::Unanswered), ("https", Undelivered::Unreachable)]
    {
        let draft = Draft { address: format!("{scheme}://{place}/hook"), ..Draft::default() };
        assert_eq!(rig.send(&rig.notifier().add(&draft).unwrap().id).await, Err(cause));
    }
}

#[tokio::test]
async fn a_damaged_channel_is_listed_and_removable_and_a_newer_one_is_untouched() {
    let rig = Rig::start().await;
    let (first, second) = (rig.add("feishu").await, rig.add("wecom").await);
    let vault = rig.folder.path().join("vault");
    let file = |id: &ChannelId| vault.join(format!("channels/{id}.json"));
    std::fs::copy(file(&first), file(&second)).unwrap();
    let failures = rig.notifier().channels().unwrap().into_iter().map(|it| Some(it.failure?.cause));
    assert_eq!(failures.collect::<Vec<_>>(), [None, Some(Undelivered::Unreadable)]);
    assert_eq!(rig.send(&second).await, Err(Undelivered::Unreadable));

    std::fs::remove_file(vault.join("master.key")).unwrap();
    let refused = rig.notifier().add(&rig.draft("webhook").await).unwrap_err();
    assert_eq!(refused.code, vault::VAULT_UNAVAILABLE);
    rig.notifier().remove(&second).unwrap();
    assert_eq!(rig.send(&second).await, Err(Undelivered::NoSuchChannel));

    std::fs::write(file(&first), r#"{"version":2}"#).unwrap();
    assert_eq!(rig.notifier().remove(&first).unwrap_err().code, Code::NEWER_FORMAT);
    assert!(file(&first).exists());
}
