//! Searches a repository's index, laid out as Helm writes one and as wordy as Bitnami's.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Race;

const VERSIONS_EACH: usize = 150;

pub fn race(folder: &Path, size_mb: usize, is_cold: bool) -> Result<Race> {
    let mut index = String::from("apiVersion: v1\nentries:\n");
    for name in (0..).map(|number| format!("chart-{number}")) {
        if index.len() >= size_mb << 20 {
            break;
        }
        writeln!(index, "  {name}:")?;
        (0..VERSIONS_EACH).rev().for_each(|minor| index += &entry(&name, &format!("1.{minor}.0")));
    }
    fs::create_dir_all(folder.join("helm/repository"))?;
    fs::write(folder.join("helm/repository/big-index.yaml"), index)?;
    fs::write(folder.join("helm/repositories.yaml"), "repositories:\n- {name: big, url: https://charts.invalid}\n")?;
    Ok(Race {
        title: format!("Search a {size_mb} MB index, {}", if is_cold { "cold" } else { "again" }),
        ours: vec!["search", "chart-77"],
        peer: vec!["helm", "search", "repo", "chart-77"],
        reset: None,
        is_cold,
        answer: "1.149.0",
        rounds: (140 / size_mb).max(1),
        target_ratio: if is_cold { 3.0 } else { 100.0 },
        target_mb: None,
    })
}

fn entry(name: &str, version: &str) -> String {
    let digest: String = std::iter::repeat_with(|| fastrand::digit(16)).take(64).collect();
    format!(
        "  - annotations:
      category: Infrastructure
      images: |
        - name: {name}
          image: registry.invalid/library/{name}:{version}-debian-12-r0
        - name: {name}-exporter
          image: registry.invalid/library/{name}-exporter:{version}-debian-12-r0
        - name: os-shell
          image: registry.invalid/library/os-shell:12-debian-12-r30
      licenses: Apache-2.0
    apiVersion: v2
    appVersion: {version}
    created: \"2026-01-01T00:00:00.000000000Z\"
    dependencies:
    - name: common
      repository: oci://registry.invalid/charts
      tags:
      - common
      version: 2.x.x
    description: This is an open source server that is known for its reliability and
      the integrity of its data. It supports replication, backups, metrics and access
      control, and suits production.
    digest: {digest}
    home: https://charts.invalid
    icon: https://charts.invalid/assets/stacks/{name}/img/{name}-stack-220x234.png
    keywords:
    - server
    - database
    - replication
    - cluster
    maintainers:
    - name: The maintainers of these charts
      url: https://charts.invalid/maintainers
    name: {name}
    sources:
    - https://charts.invalid/tree/main/charts/{name}
    urls:
    - https://charts.invalid/{name}-{version}.tgz
    version: {version}
"
    )
}
