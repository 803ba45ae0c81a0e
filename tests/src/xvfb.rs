//! A virtual screen, and the owner's hand on it.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{Signal, signal};

pub struct Xvfb {
    process: Child,
    pub display: String,
}

impl Xvfb {
    pub async fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1600x1200x24".split(' '));
        let started = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = started.expect("Xvfb is not installed: run scripts/test");
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let number = lines.next_line().await.unwrap().expect("Xvfb did not start");
        Self { process, display: format!(":{number}") }
    }

    pub async fn shows_window(&self, title: &str) -> bool {
        let mut xwininfo = Command::new("xwininfo");
        let report = xwininfo.args(["-display", &self.display, "-name", title]).output().await;
        let report = report.expect("xwininfo is not installed: run scripts/test");
        String::from_utf8_lossy(&report.stdout).contains("Map State: IsViewable")
    }

    /// Presses Allow if Chrome asks in the window whose title has this word. The question's
    /// height depends on the fonts, so the whole column of that button is clicked.
    pub async fn press_allow(&self, window: &str) {
        let click = |y| format!("mousemove --window %1 882 {y} click 1 ");
        self.act_in(window, &(240..420).step_by(20).map(click).collect::<String>()).await;
    }

    pub async fn press_escape(&self, window: &str) {
        self.act_in(window, "mousemove --window %1 720 140 click 1 key --window 0 Escape").await;
    }

    async fn act_in(&self, window: &str, actions: &str) {
        let script =
            format!("search --onlyvisible --name {window} windowraise %1 windowfocus %1 {actions}");
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(script.split_whitespace());
        xdotool.output().await.expect("xdotool is not installed: run scripts/test");
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // Asked, not killed, so that it removes its socket.
        self.process.id().map(|pid| signal(pid.into(), Signal::Term));
    }
}
