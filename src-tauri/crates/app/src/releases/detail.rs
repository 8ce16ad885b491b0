//! What a release's records hold: its documents, its history and the differences between revisions.

use fitout_helm::{DiffSection, HookRun, MASK, Release, Secrets, values};
use fitout_yaml::Document;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::{ReleaseId, managers};
use crate::{App, Problem, ProblemCode, Result};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseDetail {
    pub release: Release,
    pub notes: String,
    /// The user's overrides, as YAML; empty if there are none.
    pub values: String,
    /// The chart's defaults with the overrides applied.
    pub all_values: String,
    /// The lines of `allValues` that are overrides, from 1.
    pub overridden: Vec<u32>,
    pub manifest: String,
    pub hooks: Vec<HookRun>,
    /// Whether it holds secrets. They read `••••••••` unless `reveal` was asked.
    pub has_secrets: bool,
    /// What to say before it is changed, if another tool manages it.
    pub warning: Option<String>,
}

impl App {
    pub async fn release(
        &self,
        context: &str,
        namespace: &str,
        name: &str,
        revision: Option<u32>,
        reveal: bool,
    ) -> Result<ReleaseDetail> {
        let cluster = self.cluster(context).await?;
        let record = cluster.record(namespace, name, revision).await?;
        let (secrets, all_values) = (Secrets::of(&[&record]), record.all_values());
        let mut release = record.release();
        self.name_managers(context, &[self.watched()], std::slice::from_mut(&mut release));
        let mut texts = [
            secrets.mask_text(&record.notes()),
            values::to_text(&secrets.mask_values(&record.config)),
            values::to_text(&secrets.mask_values(&all_values)),
            record.masked_manifest(&secrets),
        ];
        let has_secrets = texts.iter().any(|text| text.contains(MASK));
        if reveal {
            let (values, all_values) = (values::to_text(&record.config), values::to_text(&all_values));
            texts = [record.notes(), values, all_values, record.manifest.clone()];
        } else {
            release.description = secrets.mask_text(&release.description);
        }
        let [notes, values, all_values, manifest] = texts;
        Ok(ReleaseDetail {
            overridden: overridden_lines(&all_values, &record.config),
            hooks: record.hook_runs(),
            warning: managers::warning(&release),
            release,
            notes,
            values,
            all_values,
            manifest,
            has_secrets,
        })
    }

    pub async fn release_history(&self, ReleaseId { context, namespace, name }: &ReleaseId) -> Result<Vec<Release>> {
        Ok(self.cluster(context).await?.history(namespace, name).await?)
    }

    /// By default, to the latest revision, and from the one before that.
    pub async fn release_diff(
        &self,
        id: &ReleaseId,
        (from, to): (Option<u32>, Option<u32>),
        reveal: bool,
    ) -> Result<Vec<DiffSection>> {
        let (cluster, ReleaseId { namespace, name, .. }) = (self.cluster(&id.context).await?, id);
        let after = cluster.record(namespace, name, to).await?;
        let from = match from {
            Some(from) => from,
            None => {
                let (history, to) = (cluster.history(namespace, name).await?, after.release().revision);
                let none = || Problem::new(ProblemCode::NotFound, format!("“{name}” has no revision before {to}."));
                history.iter().map(|it| it.revision).find(|revision| *revision < to).ok_or_else(none)?
            }
        };
        let before = cluster.record(namespace, name, Some(from)).await?;
        let secrets = (!reveal).then(|| Secrets::of(&[&before, &after]));
        Ok(fitout_helm::diff(&before, &after, secrets.as_ref()))
    }
}

/// Those of each overridden key, with the deeper lines that its value takes.
fn overridden_lines(all_values: &str, overrides: &Value) -> Vec<u32> {
    let Ok(document) = Document::parse(all_values.into()) else { return Vec::new() };
    let lines: Vec<_> = all_values.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let (mut marked, mut pending) = (Vec::new(), vec![(String::new(), overrides)]);
    while let Some((pointer, value)) = pending.pop() {
        if let Some(map) = value.as_object() {
            let step = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
            pending.extend(map.iter().map(|(key, value)| (step(key), value)));
        } else if !pointer.is_empty() && document.value().pointer(&pointer).is_some() {
            let first = document.line_of(&pointer);
            let depth = lines.get(first - 1).map_or(0, |line| indent(line));
            let rest = lines.iter().skip(first).take_while(|line| line.is_empty() || indent(line) > depth).count();
            marked.extend((first..=first + rest).filter_map(|line| u32::try_from(line).ok()));
        }
    }
    marked.sort_unstable();
    marked
}

#[test]
fn an_override_is_marked_with_all_its_lines_and_no_default_beside_it() {
    let all = serde_json::json!({"args": ["a", "b"], "image": {"name": "web", "tag": "2"}, "port": 80});
    let overrides = serde_json::json!({"args": ["a", "b"], "image": {"tag": "2"}, "removed": null});
    assert_eq!(overridden_lines(&values::to_text(&all), &overrides), [1, 2, 3, 6]);
}
