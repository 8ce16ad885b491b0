//! An upgrade deletes what the chart no longer renders. Where that holds data, only the user may say so.

use fitout_cluster::Depth;

use super::{CRD, Check, Course, Finding, found};
use crate::manifest::asks_to_be_kept;
use crate::{Error, Remedy};

const HOLDERS: [(&str, &str); 4] = [
    (CRD, "CRD {}, and every object of that kind in the cluster"),
    ("PersistentVolumeClaim", "volume claim {}, and its data unless the volume is set to be retained"),
    ("PersistentVolume", "volume {}"),
    ("Namespace", "namespace {}, and all that is in it"),
];
const HINT: &str = "Annotate it with helm.sh/resource-policy: keep to spare it, or let the upgrade delete it.";
pub const WITHOUT_REVIEW: &str =
    "Annotate it with helm.sh/resource-policy: keep to spare it, or use `fitout install --delete-data`.";

impl Course<'_> {
    pub(super) async fn deleted_data(&self) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for (kind, what) in HOLDERS {
            let mut names = Vec::new();
            for place in self.dropped().filter(|place| place.kind == kind) {
                // Helm goes by the live object's annotation, and not the manifest's.
                let live = found(self.inspector.read(place, Depth::Metadata).await?);
                if live.is_some_and(|live| !asks_to_be_kept(&live)) {
                    names.push(place.name.clone());
                }
            }
            let message = |all: &str| format!("This deletes the {}.", what.replace("{}", all));
            findings.extend(match self.allows(Remedy::DeleteData) {
                true => Finding::about(Check::Data, &names, message, ""),
                false => Finding::about(Check::Data, &names, message, HINT).map(|finding| Finding {
                    blocks: true,
                    remedy: Some(Remedy::DeleteData),
                    ..finding
                }),
            });
        }
        Ok(findings)
    }
}
