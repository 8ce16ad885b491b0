//! Which context Fitout made from which cluster.

use std::collections::HashMap;
use std::path::Path;

use fitout_kubeconfig::{Kubeconfig, Origin};
use fitout_terraform::{Found, Snapshot};

pub struct Link<'a> {
    pub context: &'a str,
    pub origin: Origin,
    server: Option<&'a str>,
}

impl Link<'_> {
    /// A cluster keeps its address when it is re-created, and its server when Terraform moves it. A context must never
    /// slide over to another cluster, so a new server needs the same cloud id, or state that Terraform itself keeps.
    fn leads_to(&self, found: Found) -> bool {
        let (origin, cluster) = (&self.origin, found.cluster);
        let has_same_id = origin.id.as_ref().zip(cluster.cloud_id.as_ref()).map(|(then, now)| then == now);
        let may_be_recreated = origin.address == cluster.address && (cluster.is_in_state || has_same_id.is_some());
        origin.name == cluster.name
            && has_same_id != Some(false)
            && (may_be_recreated || self.server == cluster.server())
    }

    pub fn is_destroyed_in(&self, snapshot: &Snapshot) -> bool {
        let state = Path::new(&self.origin.state);
        !self.origin.borrowed
            && snapshot.is_settled(state)
            && !snapshot.sightings_in(state).any(|found| self.leads_to(found))
    }
}

/// By state file.
pub struct Links<'a>(HashMap<String, Vec<Link<'a>>>);

impl<'a> Links<'a> {
    pub fn new(config: &'a Kubeconfig) -> Self {
        let mut links: HashMap<_, Vec<_>> = HashMap::new();
        for (context, origin) in config.contexts().iter().filter_map(|context| Some((context, context.origin()?))) {
            links.entry(origin.state.clone()).or_default().push(Link {
                context: context.name,
                server: context.server(),
                origin,
            });
        }
        Self(links)
    }

    pub fn all(&self) -> impl Iterator<Item = &Link<'a>> {
        self.0.values().flatten()
    }

    pub fn to(&self, found: Found) -> impl Iterator<Item = &Link<'a>> {
        self.0.get(&*found.state.to_string_lossy()).into_iter().flatten().filter(move |link| link.leads_to(found))
    }
}

pub fn origin_of(Found { state, cluster, .. }: Found, admin: bool) -> Origin {
    Origin {
        state: state.to_string_lossy().into(),
        address: cluster.address.clone(),
        name: cluster.name.clone(),
        id: cluster.cloud_id.clone(),
        borrowed: !cluster.is_owned,
        admin,
    }
}
