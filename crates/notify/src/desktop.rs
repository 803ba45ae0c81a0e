//! A notice on the owner's screen, through a program that the system already has.
//!
//! The text is only ever an argument after the options, or a variable. It is never part of a script.

use std::ffi::OsStr;
use std::fmt;
use std::process::Command;
use std::time::Duration;

use domain::{Cause, Code, Words};
use platform::System;
use platform::desktop::Display;
use serde::{Deserialize, Serialize};

use crate::message::Part;
use crate::{Language, Message};

/// Names a program that takes `notify-send`'s arguments, to be used instead. `off` shows nothing.
pub const PROGRAM_VARIABLE: &str = "SHOPSTEWARD_NOTIFIER";

const NOTICE_NOT_SHOWN: Code = Code::new("notice_not_shown");
const MAX_BYTES: usize = 700;
const POLL_GAP: Duration = Duration::from_millis(50);
const MAX_POLLS: usize = 300;

const APPLE_SCRIPT: &str = "on run argv
display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)
end run";

/// Windows shows a toast only for an installed program, so it goes under PowerShell's own name.
const POWERSHELL_SCRIPT: &str = r"$ErrorActionPreference = 'Stop';
$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];
$toast = $toasts::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02);
$texts = $toast.GetElementsByTagName('text');
$texts.Item(0).InnerText = [string]$env:NOTICE_TITLE;
$texts.Item(1).InnerText = [string]$env:NOTICE_BODY;
$sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe';
$toasts::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($toast))";

/// To be told in the status, and never raised as an alarm: a server has no screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NotShown {
    Off,
    NoScreen,
    NoProgram,
    Refused,
}

/// `Ok` means that the system took it, which may still be set not to disturb.
pub async fn show(
    display: Option<&Display>,
    language: Language,
    message: &Message,
) -> Result<(), NotShown> {
    let named = std::env::var_os(PROGRAM_VARIABLE).filter(|name| !name.is_empty());
    let notice = message.first_parts(language, "", MAX_BYTES, 1).remove(0);
    let mut command = match (named, display) {
        (Some(name), _) if name == "off" => return Err(NotShown::Off),
        (Some(name), _) => notify_send(&name, &notice),
        (None, Some(_)) => command_for(System::CURRENT, &notice),
        (None, None) => return Err(NotShown::NoScreen),
    };
    if let Some(display) = display {
        display.pass_to(&mut command);
    }
    run(command).await
}

fn command_for(system: System, notice: &Part) -> Command {
    let body = notice.lines.join("\n");
    match system {
        System::Linux => notify_send(OsStr::new("notify-send"), notice),
        System::Mac => {
            let mut command = Command::new("/usr/bin/osascript");
            command.args(["-e", APPLE_SCRIPT, "--", "shopsteward", &notice.title, &body]);
            command
        }
        System::Windows => {
            let (mut command, script) =
                (Command::new("powershell"), POWERSHELL_SCRIPT.replace('\n', " "));
            command.args(["-NoProfile", "-NonInteractive", "-Command", &script]);
            command.env("NOTICE_TITLE", &notice.title).env("NOTICE_BODY", body);
            command
        }
    }
}

fn notify_send(program: &OsStr, notice: &Part) -> Command {
    let mut command = Command::new(program);
    command.args(["--app-name=shopsteward", "--", &notice.title, &notice.lines.join("\n")]);
    // An MCP client may have stripped the locale, without which GLib can refuse all but ASCII.
    command.env("LC_ALL", "C.UTF-8");
    command
}

async fn run(mut command: Command) -> Result<(), NotShown> {
    let started = platform::process::spawn_detached(&mut command, None);
    let mut child = started.map_err(|_| NotShown::NoProgram)?;
    for _ in 0..MAX_POLLS {
        if let Ok(Some(status)) = child.try_wait() {
            return status.success().then_some(()).ok_or(NotShown::Refused);
        }
        tokio::time::sleep(POLL_GAP).await;
    }
    drop(child.kill());
    platform::process::reap_later(child);
    Err(NotShown::Refused)
}

impl fmt::Display for NotShown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.owner_words().en)
    }
}

impl Cause for NotShown {
    fn code(&self) -> Code {
        NOTICE_NOT_SHOWN
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::Off => Words::new(
                "Desktop notices are switched off.",
                "Уведомления на рабочем столе выключены.",
                "桌面通知已关闭。",
            ),
            Self::NoScreen => Words::new(
                "There is no desktop to show notices on. Add a chat group instead.",
                "Нет рабочего стола для уведомлений. Добавьте группу в мессенджере.",
                "这台电脑没有桌面，无法弹出通知。请改为添加群机器人。",
            ),
            Self::NoProgram => Words::new(
                "The program that shows desktop notices was not found. On Linux, install notify-send.",
                "Не найдена программа для уведомлений на рабочем столе. В Linux установите notify-send.",
                "找不到显示桌面通知的程序。Linux 请安装 notify-send。",
            ),
            Self::Refused => Words::new(
                "The desktop did not take the notice. Check the system's notification settings.",
                "Рабочий стол не принял уведомление. Проверьте настройки уведомлений системы.",
                "桌面通知没有显示出来，请检查系统的通知设置。",
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TITLE: &str = "--icon=x \" & (do shell script \"x\") $(x)";

    fn notice() -> Part {
        Part { title: TITLE.into(), lines: vec!["-e".into(), "店".into()] }
    }

    #[test]
    fn text_is_never_an_option_or_a_script() {
        for system in [System::Linux, System::Mac] {
            let command = command_for(system, &notice());
            let arguments: Vec<_> = command.get_args().map(|it| it.to_str().unwrap()).collect();
            let (ours, text) = arguments.split_at(arguments.len() - 2);
            assert_eq!(text, [TITLE, "-e\n店"]);
            assert!(ours.contains(&"--") && !ours.concat().contains("icon"), "{ours:?}");
        }
        let command = command_for(System::Windows, &notice());
        assert!(command.get_args().all(|it| !it.to_str().unwrap().contains(['"', '店'])));
        assert!(command.get_envs().any(|(_, value)| value == Some(OsStr::new(TITLE))));
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn the_programs_end_says_whether_it_was_shown() {
        for (program, outcome) in [
            ("true", Ok(())),
            ("false", Err(NotShown::Refused)),
            ("/no/such/program", Err(NotShown::NoProgram)),
        ] {
            assert_eq!(run(notify_send(OsStr::new(program), &notice())).await, outcome);
        }
    }
}
