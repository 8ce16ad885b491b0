//! One cluster seen several times is one cluster.

use std::collections::HashMap;

use crate::cluster::Rank;
use crate::{Cluster, Provider, SignIn};

/// Within one file: the most trusted sighting stays, and the others fill its gaps.
pub fn distinct(mut seen: Vec<Cluster>) -> Vec<Cluster> {
    seen.sort_by_key(|cluster| (cluster.rank, cluster.sign_in.is_none()));
    let firsts = first_sightings(&seen.iter().collect::<Vec<_>>(), true);
    let mut slots: Vec<_> = seen.into_iter().map(Some).collect();
    for (index, first) in firsts.into_iter().enumerate().filter(|(index, first)| index != first) {
        if let Some((other, cluster)) = slots[index].take().zip(slots[first].as_mut()) {
            cluster.fill_from(other);
        }
    }
    let mut clusters: Vec<_> = slots.into_iter().flatten().collect();
    for cluster in clusters.iter_mut().filter(|cluster| cluster.provider != Provider::Aks && cluster.sign_in.is_none())
    {
        // Outside AKS, "admin" is just what a cluster's only kubeconfig is often called.
        cluster.sign_in = cluster.admin.take();
    }
    clusters
}

/// For each sighting, in order of trust, the index of the first that is the same cluster.
pub fn first_sightings(seen: &[&Cluster], in_one_file: bool) -> Vec<usize> {
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut firsts = Vec::new();
    for (index, cluster) in seen.iter().enumerate() {
        let keys: Vec<_> = cluster.cloud_id.iter().chain(&cluster.other_hosts).cloned().chain(cluster.host()).collect();
        let candidates = keys.iter().filter_map(|key| by_key.get(key)).flatten().copied();
        let first = candidates
            .filter(|&earlier| in_one_file || may_refer_to(cluster, seen[earlier]))
            .find(|&earlier| is_same(seen[earlier], cluster));
        let namesakes = by_name.entry(&cluster.name).or_default();
        let first =
            first.or_else(|| namesakes.iter().copied().find(|&earlier| is_outdated_copy(cluster, seen[earlier])));
        namesakes.extend((in_one_file && cluster.rank == Rank::Resource).then_some(index));
        if first.is_none() {
            keys.into_iter().for_each(|key| by_key.entry(key).or_default().push(index));
        }
        firsts.push(first.unwrap_or(index));
    }
    firsts
}

/// Across files. Two states that both manage a cluster are worth seeing, and so are two copies with names of their own.
fn may_refer_to(later: &Cluster, earlier: &Cluster) -> bool {
    later.rank != Rank::Resource
        && (earlier.rank < Rank::Copy || earlier.name == later.name || later.rank == Rank::LooseOutputs)
}

/// While Terraform replaces a cluster, the outputs still describe the old one.
fn is_outdated_copy(copy: &Cluster, resource: &Cluster) -> bool {
    copy.rank >= Rank::Copy
        && copy.cloud_id.is_none()
        && copy.provider == resource.provider
        && (copy.location.is_none() || copy.location == resource.location)
}

/// Given that they share an id or a host. Private addresses repeat, so a host alone proves little.
fn is_same(earlier: &Cluster, later: &Cluster) -> bool {
    let [ca, later_ca] = [earlier, later].map(|cluster| cluster.ca().or(cluster.unused_ca.as_deref()));
    match (&earlier.cloud_id, &later.cloud_id) {
        (Some(earlier), Some(later)) => earlier == later,
        _ => ca.zip(later_ca).is_none_or(|(earlier, later)| earlier == later),
    }
}

impl Cluster {
    fn fill_from(&mut self, other: Self) {
        // A data source read before the cluster was re-created describes the old one.
        let hosts = || self.other_hosts.iter().cloned().chain(self.host());
        if self.server().is_some() && !hosts().any(|host| other.host() == Some(host)) {
            return;
        }
        if self.ca().is_none() && !self.publicly_trusted && other.ca().is_some() {
            self.endpoint = other.endpoint;
        }
        if let (Some(SignIn::Aws(ours)), Some(SignIn::Aws(theirs))) = (&mut self.sign_in, &other.sign_in) {
            ours.profile = ours.profile.take().or(theirs.profile.clone());
            ours.role = ours.role.take().or(theirs.role.clone());
        }
        self.sign_in = self.sign_in.take().or(other.sign_in);
        self.admin = self.admin.take().or(other.admin);
        self.location = self.location.take().or(other.location);
    }
}
