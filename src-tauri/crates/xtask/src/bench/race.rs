//! Times Fitout and a peer on the same job.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::paths;
use crate::process::Run;

pub const HEADER: &str = "\
| Job | Fitout | Peer | Faster by | Target |
|---|---|---|---|---|";

pub struct Race {
    pub title: String,
    /// The arguments of `fitout`.
    pub ours: Vec<&'static str>,
    /// A program and its arguments.
    pub peer: Vec<&'static str>,
    /// Arguments of `fitout` that put the input back before each run.
    pub reset: Option<Vec<&'static str>>,
    /// Fitout's caches are removed before each run.
    pub is_cold: bool,
    /// Both must print this, or they did not do the job.
    pub answer: &'static str,
    pub rounds: usize,
    pub target_ratio: f64,
    pub target_mb: Option<f64>,
}

impl Race {
    /// Returns a row of medians and peak memory. Both run in `folder`, on the kubeconfig there.
    pub fn run(&self, folder: &Path) -> Result<String> {
        let fitout = paths::binaries().with_file_name("release").join("fitout");
        let fitout = fitout.to_string_lossy();
        let ours = [&[&*fitout], &self.ours[..]].concat();
        let time = |words: &[&str]| {
            if let Some(reset) = &self.reset {
                command(folder, &[&[&*fitout], &reset[..]].concat()).read()?;
            }
            if self.is_cold {
                fs::remove_dir_all(folder.join("fitout")).ok();
            }
            let started = Instant::now();
            let printed = command(folder, words).read()?;
            let elapsed = started.elapsed();
            ensure!(printed.contains(self.answer), "`{}` did not print {}", words.join(" "), self.answer);
            Ok(elapsed)
        };
        // Warms the caches.
        time(&ours)?;
        let peak_mb = |words: &[&str]| {
            time(&[&["time", "--format=%M", "--output=peak"], words].concat())?;
            anyhow::Ok(fs::read_to_string(folder.join("peak"))?.trim().parse::<f64>()? / 1024.0)
        };
        let (our_mb, peer_mb) = (peak_mb(&ours)?, peak_mb(&self.peer)?);

        // Turn about, so that other load on the machine falls on both.
        let (mut our_times, mut peer_times) = (Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            our_times.push(time(&ours)?);
            peer_times.push(time(&self.peer)?);
        }
        let (our_ms, peer_ms) = (median_ms(our_times), median_ms(peer_times));
        let ratio = peer_ms / our_ms;

        let verdict = |is_met| if is_met { "met" } else { "MISSED" };
        let mut targets = format!("{}×: {}", self.target_ratio, verdict(ratio >= self.target_ratio));
        if let Some(limit) = self.target_mb {
            targets += &format!("; under {limit:.0} MB: {}", verdict(our_mb < limit));
        }
        let (title, peer) = (&self.title, self.peer[0].rsplit('/').next().unwrap_or_default());
        Ok(format!(
            "| {title} | {our_ms:.1} ms, {our_mb:.0} MB | {peer}: {peer_ms:.0} ms, {peer_mb:.0} MB | {ratio:.1}× | {targets} |"
        ))
    }
}

fn command(folder: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(folder);
    command.env("KUBECONFIG", folder.join("kubeconfig")).env("FITOUT_HOME", folder.join("fitout"));
    command.env("HELM_CONFIG_HOME", folder.join("helm")).env("HELM_CACHE_HOME", folder.join("helm"));
    command
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
