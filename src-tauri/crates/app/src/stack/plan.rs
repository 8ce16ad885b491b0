//! Works out what each step would do, and changes nothing.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use fitout_helm::{Archive, ChartRef, Mark, Marks, ObjectChange, Record, ReleaseStatus, Secrets};
use fitout_stack::{Chart, Inputs, Stack, Step};
use futures::{FutureExt, StreamExt, stream};
use serde_json::Value;

use super::helm_folder::HelmFolder;
use super::ready::{self, Reached};
use super::run::Progress;
use super::{Action, Intent, offer};
use crate::{App, Problem, ProblemCode, Result};

/// A shorter line of a secret, such as a lone brace, occurs everywhere.
const SHORTEST_LINE: usize = 8;

pub(super) struct Plan {
    pub reached: Reached,
    pub inputs: Vec<Inputs>,
    pub work: Vec<Work>,
    /// The releases as they were.
    pub marks: Marks,
    /// The digest of the files, if somebody may take time over the plan.
    pub reviewed_content: Option<String>,
}

pub(super) enum Work {
    Release(ReleaseWork),
    Manifest {
        is_changed: bool,
    },
    /// Its chart could not be had.
    Impossible(Problem),
}

pub(super) struct ReleaseWork {
    /// Stands for the chart's content, and holds no secret.
    pub chart_digest: String,
    pub digest: String,
    /// Absent if the release is current.
    pub chart: Option<Arc<Archive>>,
    /// Something else installed exactly this, so it needs only the stack's mark.
    pub adopts: bool,
}

/// What a plan shows of a step.
#[derive(Default)]
pub(super) struct Outlook {
    pub objects: Vec<ObjectChange>,
    pub notes: Vec<String>,
    pub problem: Option<Problem>,
    /// Why it cannot be rendered until the cluster knows another kind.
    pub unknown_kind: Option<Problem>,
    /// Why the cluster would refuse it now.
    pub doubt: Option<Problem>,
}

pub(super) struct Planner<'a> {
    pub app: &'a App,
    pub reached: &'a Reached,
    pub intent: Intent,
    marks: &'a Marks,
    folder: OnceLock<Result<HelmFolder>>,
}

impl Plan {
    pub async fn make(app: &App, reached: Reached, intent: Intent, progress: &Progress) -> Result<Self> {
        let stack = &reached.site.stack;
        let reviewed_content = (!intent.brief || intent.patient).then(|| stack.content_digest());
        if intent.unasked {
            app.check_allowed(&reached)?;
        }
        let inputs = stack.resolve(&reached.site.scope())?;
        let charts =
            stack.steps.iter().map(|step| stack.chart_digest(step)).collect::<std::result::Result<Vec<_>, _>>()?;
        let reviewed_content = reviewed_content.transpose()?;
        if intent.patient {
            ready::new_cluster(&reached.cluster, progress).await?;
        }
        let marks = reached.marks().await?;
        if intent.unasked {
            offer::check_new(&reached, &marks).await?;
        }

        let planner = Planner { app, reached: &reached, intent, marks: &marks, folder: OnceLock::new() };
        let each = stack.steps.iter().zip(&inputs).zip(charts).enumerate().map(|(index, ((step, inputs), chart))| {
            let planned = planner.step(step, inputs, chart);
            planned.inspect(move |planned| {
                _ = planned.as_ref().map(|it| progress.step(index, |step| step.action = Some(it.1)))
            })
        });
        let planned: Vec<_> = stream::iter(each.collect::<Vec<_>>()).buffered(stack.parallel).collect().await;
        let planned = planned.into_iter().collect::<Result<Vec<_>>>()?;
        drop(planner);

        let changes: Vec<_> = planned.iter().map(|(_, action, _)| *action != Action::Unchanged).collect();
        let mut work = Vec::new();
        for (index, (its_work, _, outlook)) in planned.into_iter().enumerate() {
            let to_come = stack.all_needs(index).into_iter().filter(|&need| changes[need]);
            let Outlook { objects, notes, problem, .. } =
                outlook.given(to_come.map(|need| stack.steps[need].id.as_str()).collect());
            progress.step(index, |step| (step.objects, step.notes, step.problem) = (objects.into(), notes, problem));
            work.push(its_work);
        }
        let variables: BTreeSet<_> = inputs.iter().flat_map(|inputs| inputs.variables.clone()).collect();
        progress.update(|run| (run.dropped, run.variables) = (dropped(stack, &marks), variables.into_iter().collect()));
        Ok(Self { reached, inputs, work, marks, reviewed_content })
    }
}

impl Outlook {
    /// An unknown kind is no fault while steps that may bring it are yet to come.
    fn given(mut self, to_come: Vec<&str>) -> Self {
        match self.unknown_kind.take() {
            Some(problem) if to_come.is_empty() => {
                self.problem = Some(problem.hint("Put the step that brings its CRD in this one's “needs”."));
            }
            Some(problem) => self.notes.push(format!(
                "{} It is checked after {}, which may bring that CRD.",
                problem.message,
                to_come.join(", ")
            )),
            None => {}
        }
        match self.doubt.take() {
            Some(problem) if to_come.is_empty() => self.problem = Some(problem),
            doubt => self.notes.extend(
                doubt.map(|problem| format!("Unless {} changes that: {}", to_come.join(" or "), problem.message)),
            ),
        }
        self
    }
}

impl Planner<'_> {
    async fn step(
        &self,
        step: &Step,
        inputs: &Inputs,
        chart_digest: Option<String>,
    ) -> Result<(Work, Action, Outlook)> {
        let Some(chart) = step.chart() else { return self.manifest(step, inputs).await };
        let (stack, mark) = (&self.reached.site.stack, mark_of(self.marks, step));
        let is_installed = mark.is_some_and(|mark| mark.status != ReleaseStatus::Uninstalled);
        let action = if is_installed { Action::Upgrade } else { Action::Install };
        let work = |chart_digest: String, chart| ReleaseWork {
            digest: stack.release_digest(&chart_digest, &inputs.value),
            chart_digest,
            chart,
            adopts: false,
        };
        let unchanged =
            |work| Ok((Work::Release(ReleaseWork { chart: None, ..work }), Action::Unchanged, Outlook::default()));
        if let Some(work) = chart_digest.clone().map(|digest| work(digest, None)).filter(|work| work.is_current(mark)) {
            return unchanged(work);
        }

        let helm = self.app.helm().await?;
        let archive = match helm.fetch_remote(&reference_of(chart)).await {
            Ok(archive) => Arc::new(archive),
            Err(error) => {
                let problem = Problem::from(error);
                return Ok((
                    Work::Impossible(problem.clone()),
                    action,
                    Outlook { problem: Some(problem), ..Outlook::default() },
                ));
            }
        };
        if stack.chart_digest(step)? != chart_digest {
            return Err(Problem::new(ProblemCode::Conflict, format!("The chart of “{}” is being edited.", step.id))
                .hint("Plan again."));
        }
        let chart_digest = chart_digest.map_or_else(|| stack.archive_digest(step, archive.path()), Ok)?;
        let mut work = work(chart_digest, Some(archive.clone()));
        if work.is_current(mark) {
            return unchanged(work);
        }
        let outlook = self.release(step, inputs, archive, mark, &mut work.adopts).await?;
        let action = if work.adopts { Action::Unchanged } else { action };
        Ok((Work::Release(work), action, outlook))
    }

    /// Made only once Helm is needed.
    pub fn folder(&self) -> Result<&HelmFolder> {
        self.folder
            .get_or_init(|| HelmFolder::new(self.app, &self.reached.cluster.session))
            .as_ref()
            .map_err(Clone::clone)
    }
}

impl ReleaseWork {
    pub fn is_current(&self, mark: Option<&Mark>) -> bool {
        mark.is_some_and(|mark| mark.status == ReleaseStatus::Deployed && mark.digest.as_ref() == Some(&self.digest))
    }
}

impl Reached {
    pub async fn marks(&self) -> Result<Marks> {
        let namespaces: BTreeSet<_> = self.site.stack.steps.iter().map(|step| step.namespace.as_str()).collect();
        Ok(self.cluster.marks(&Vec::from_iter(namespaces)).await?)
    }
}

pub(super) fn mark_of<'a>(marks: &'a Marks, step: &Step) -> Option<&'a Mark> {
    marks.get(&(step.namespace.clone(), step.name.clone()))
}

pub(super) fn dropped(stack: &Stack, marks: &Marks) -> Vec<String> {
    let own = marks
        .iter()
        .filter(|(_, mark)| mark.stack.as_ref() == Some(&stack.name) && mark.status != ReleaseStatus::Uninstalled);
    let gone = own.filter(|((namespace, name), _)| stack.release(namespace, name).is_none());
    gone.map(|((namespace, name), _)| format!("{namespace}/{name}")).collect()
}

fn reference_of(chart: &Chart) -> ChartRef {
    match chart.clone() {
        Chart::Local(path) => ChartRef { chart: path.to_string_lossy().into(), repo: None, version: None },
        Chart::Remote { chart, repo, version } => ChartRef { chart, repo, version },
    }
}

/// What sensitive references bring now, and what stood in their places in `earlier`, whatever the keys are called.
pub(super) fn secrets_of<'a>(
    inputs: &Inputs,
    records: &[&'a Record],
    earlier: impl IntoIterator<Item = &'a Value>,
) -> Secrets {
    let mut texts = inputs.secrets.clone();
    for before in earlier.into_iter().chain(records.iter().map(|record| &record.config)) {
        let places = inputs.bindings.iter().filter(|binding| binding.sensitive);
        let noted = super::text(&before["metadata"]["annotations"][super::manifest::SENSITIVE]).lines();
        let places: Vec<_> = places.map(|binding| binding.pointer.as_str()).chain(noted).collect();
        for mut old in places.into_iter().filter_map(|pointer| before.pointer(pointer).cloned()) {
            fitout_values::each_leaf(&mut old, "", &mut |_, leaf| texts.extend(leaf.as_str().map(Into::into)));
        }
    }
    // In an object, a secret may be indented line by line, escaped between quotes, or begin at any place in base64.
    let other_forms = |text: &String| {
        let quoted = fitout_yaml::to_json(&text.as_str().into());
        let lines = text.lines().filter(|line| line.trim().len() >= SHORTEST_LINE).map(String::from);
        let whole_triples = (0..3).filter_map(|skip| text.get(skip..skip + text.len().saturating_sub(skip) / 3 * 3));
        let in_base64 = whole_triples.filter(|part| part.len() > SHORTEST_LINE).map(String::from);
        lines.chain(in_base64).chain([quoted[1..quoted.len() - 1].into(), text.replace('\'', "''")]).collect::<Vec<_>>()
    };
    texts.extend(texts.iter().flat_map(other_forms).collect::<Vec<_>>());
    Secrets::with_texts(records, &inputs.value, &texts)
}
