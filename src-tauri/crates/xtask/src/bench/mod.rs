//! `cargo xtask bench`: a release build beside its peers, as whole processes, in the lab.
//!
//! A job is one file: it makes its input and gives a [`Race`] to run.

mod race;
mod releases;
mod search;
mod stack;
mod state;
mod switch;
mod token;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use self::race::Race;
use crate::build::{self, PRODUCT, cargo};
use crate::lab::Lab;
use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, system};

/// The part that runs in the lab, so that entering it is no part of any time.
pub const IN_LAB: &str = "bench-in-lab";

/// Makes its input in an empty folder.
type Job = fn(&Path) -> Result<Race>;

/// Helm's listing comes last: it slows whatever asks the API server next.
const JOBS: &[(&str, Job)] = &[
    ("switch-10", |folder| switch::race(folder, 10)),
    ("switch-500", |folder| switch::race(folder, 500)),
    ("switch-5000", |folder| switch::race(folder, 5000)),
    ("token-eks", |folder| token::race(folder, "EKS token", "token eks --cluster demo --region us-west-2")),
    ("token-aks", |folder| token::race(folder, "Cached AKS token", "token aks --login az")),
    ("token-gke", |folder| token::race(folder, "Cached GKE token", "token gke --account dev@lab.invalid")),
    ("state-50", |folder| state::race(folder, 50)),
    ("state-500", |folder| state::race(folder, 500)),
    ("search-cold-28", |folder| search::race(folder, 28, true)),
    ("search-again-28", |folder| search::race(folder, 28, false)),
    ("search-cold-280", |folder| search::race(folder, 280, true)),
    ("search-again-280", |folder| search::race(folder, 280, false)),
    ("stack-install", stack::install),
    ("stack-unchanged-12", |folder| stack::unchanged(folder, 12)),
    ("stack-unchanged-120", |folder| stack::unchanged(folder, 120)),
    ("releases-again", releases::again),
    ("releases-cold", releases::cold),
];

/// The jobs that need a screen. They are in `tests/bench`, to drive the window as the journeys do.
const ON_SCREEN: &[&str] = &["watching", "desktop", "form", "scrolling"];

pub fn run(wanted: &[OsString]) -> Result<()> {
    let names: Vec<_> = JOBS.iter().map(|job| job.0).chain(ON_SCREEN.iter().copied()).collect();
    let on_screen: Vec<_> = ON_SCREEN.iter().filter(|job| wanted.is_empty() || wanted.contains(&job.into())).collect();
    let times_cli = jobs(wanted).next().is_some();
    ensure!(times_cli || !on_screen.is_empty(), "no such job; there are {}", names.join(", "));
    setup::for_building()?;
    setup::tools::peers()?;
    system::install(&[system::BENCH, system::DESKTOP])?;
    build::ui()?;
    announce("Building Fitout for release");
    // Built at once, the app could embed a UI file that the empty page's build has only half compressed.
    for targets in ["--bins", "--examples"] {
        cargo("build").args(PRODUCT).args(["--release", targets]).run()?;
    }
    let lab = Lab::start()?;
    for job in on_screen {
        announce(job);
        lab.command_in(&paths::root(), "node").arg(format!("tests/bench/{job}.js")).run()?;
    }
    if times_cli {
        lab.command(paths::xtask()).arg(IN_LAB).args(wanted).run()?;
    }
    Ok(())
}

pub fn run_in_lab(wanted: &[OsString]) -> Result<()> {
    println!("{}", race::HEADER);
    for (_, job) in jobs(wanted) {
        let folder = tempfile::tempdir()?;
        println!("{}", job(folder.path())?.run(folder.path())?);
    }
    Ok(())
}

/// A job is named in full or up to its dash. With none named, all of them.
fn jobs(wanted: &[OsString]) -> impl Iterator<Item = &(&str, Job)> {
    let is_named = |name: &str| wanted.iter().any(|word| word == name || name.split('-').next() == word.to_str());
    JOBS.iter().filter(move |job| wanted.is_empty() || is_named(job.0))
}

/// Stands in for a certificate or a key of this many bytes.
fn random_base64(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    fastrand::fill(&mut random);
    BASE64_STANDARD.encode(random)
}
