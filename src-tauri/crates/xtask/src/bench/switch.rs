//! Switches context in a kubeconfig as kubectl writes it, where each context has its own certificates.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Race, random_base64};

pub fn race(folder: &Path, count: usize) -> Result<Race> {
    let [mut clusters, mut contexts, mut users] = [const { String::new() }; 3];
    for name in (0..count).map(|number| format!("cluster-{number}")) {
        // The sizes of 2048-bit RSA in PEM.
        let [authority, certificate, key] = [1107, 1147, 1679].map(random_base64);
        clusters += &format!(
            "- cluster:\n    certificate-authority-data: {authority}\n    server: https://{name}.invalid\n  name: {name}\n"
        );
        contexts +=
            &format!("- context:\n    cluster: {name}\n    namespace: shop\n    user: {name}\n  name: {name}\n");
        users += &format!(
            "- name: {name}\n  user:\n    client-certificate-data: {certificate}\n    client-key-data: {key}\n"
        );
    }
    let text = format!(
        "apiVersion: v1\nclusters:\n{clusters}contexts:\n{contexts}current-context: cluster-0\nkind: Config\nusers:\n{users}"
    );
    fs::write(folder.join("kubeconfig"), text)?;
    Ok(Race {
        title: format!("Switch among {count} contexts"),
        ours: vec!["use", "cluster-7"],
        peer: vec!["kubectl", "config", "use-context", "cluster-7"],
        reset: Some(vec!["use", "cluster-0"]),
        is_cold: false,
        answer: "cluster-7",
        rounds: if count > 500 { 5 } else { 31 },
        target_ratio: 8.0,
        target_mb: None,
    })
}
