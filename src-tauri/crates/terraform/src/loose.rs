//! Puts a cluster together from separate outputs, such as `cluster_endpoint`, `cluster_ca_data` and `cluster_name`.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value};

use crate::cluster::Rank;
use crate::{Cluster, Provider, embedded, providers};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Server,
    DnsServer,
    Ca,
    Certificate,
    Key,
    Token,
    Name,
    Location,
    Project,
    Arn,
    Id,
}

/// How the name of an output ends, longest first.
const ENDINGS: [(&str, Role); 27] = [
    ("certificate_authority_data", Role::Ca),
    ("certificate_authority", Role::Ca),
    ("ca_certificate", Role::Ca),
    ("ca_cert", Role::Ca),
    ("ca_data", Role::Ca),
    ("ca", Role::Ca),
    ("client_certificate", Role::Certificate),
    ("client_key", Role::Key),
    ("client_token", Role::Token),
    ("token", Role::Token),
    ("endpoint_dns", Role::DnsServer),
    ("dns_endpoint", Role::DnsServer),
    ("endpoint_url", Role::Server),
    ("server_url", Role::Server),
    ("endpoint", Role::Server),
    ("host", Role::Server),
    ("server", Role::Server),
    ("fqdn", Role::Server),
    ("name", Role::Name),
    ("location", Role::Location),
    ("region", Role::Location),
    ("zone", Role::Location),
    ("project_id", Role::Project),
    ("project", Role::Project),
    ("arn", Role::Arn),
    ("resource_id", Role::Id),
    ("id", Role::Id),
];
const CLUSTER_WORDS: [&str; 5] = ["cluster", "kubernetes", "k8s", "kube", "kubeconfig"];
const CLOUD_WORDS: [&str; 7] = ["eks", "aws", "gke", "gcp", "google", "aks", "azure"];

/// One output. `blue_cluster_endpoint` has the prefix `blue_cluster`, and is the server of the owner `blue`.
struct Part<'a> {
    key: &'a str,
    prefix: String,
    text: &'a str,
}

impl Part<'_> {
    fn says_cluster(&self) -> bool {
        self.prefix.split('_').any(|word| CLUSTER_WORDS.contains(&word) || ["eks", "gke", "aks"].contains(&word))
    }
}

/// By owner and role.
struct Parts<'a>(BTreeMap<(String, Role), Part<'a>>);

/// Each with the name of the output that holds its endpoint.
pub fn clusters(outputs: &Map<String, Value>) -> Vec<(&str, Cluster)> {
    let parts = Parts::of(outputs);
    let servers: Vec<_> = parts.servers().collect();
    // With one cluster about, `cluster_name` and `aws_region` are its own whatever its endpoint is called.
    let is_alone = servers.iter().map(|(_, _, cluster)| cluster.host()).collect::<HashSet<_>>().len() == 1;
    let shared = || [""].into_iter().chain(CLOUD_WORDS).filter(|_| is_alone);
    let mut clusters = Vec::new();
    for (owner, server, cluster) in servers {
        let owners: Vec<_> = [owner].into_iter().chain(shared()).collect();
        clusters.push((server.key, parts.assemble(cluster, server, &owners)));
    }
    clusters
}

impl<'a> Parts<'a> {
    fn of(outputs: &'a Map<String, Value>) -> Self {
        let mut parts = BTreeMap::new();
        for (key, value) in outputs {
            let name = format!("_{}", key.to_lowercase().replace('-', "_"));
            let ending =
                ENDINGS.iter().find_map(|(ending, role)| Some((name.strip_suffix(ending)?.strip_suffix('_')?, *role)));
            let Some(((prefix, role), text)) = ending.zip(value.as_str().filter(|text| !text.is_empty())) else {
                continue;
            };
            let owner: Vec<_> =
                prefix.split('_').filter(|word| !["", "api"].contains(word) && !CLUSTER_WORDS.contains(word)).collect();
            let (slot, part) = ((owner.join("_"), role), Part { key, prefix: prefix.into(), text });
            // Of `name` and `cluster_name`, the second is the cluster's.
            if part.says_cluster() || !parts.contains_key(&slot) {
                parts.insert(slot, part);
            }
        }
        Self(parts)
    }

    fn all<'s>(&'s self, owners: &'s [&str], role: Role) -> impl Iterator<Item = &'s Part<'a>> {
        owners.iter().filter_map(move |&owner| self.0.get(&(owner.into(), role)))
    }

    fn text(&self, owners: &[&str], role: Role) -> Option<&'a str> {
        self.all(owners, role).next().map(|part| part.text)
    }

    /// The endpoints that are an API server's. Databases and caches have endpoints and CAs too.
    fn servers(&self) -> impl Iterator<Item = (&str, &Part<'a>, Cluster)> {
        self.0.iter().filter_map(|((owner, role), server)| {
            let own = [owner.as_str()];
            if *role != Role::Server && (*role != Role::DnsServer || self.text(&own, Role::Server).is_some()) {
                return None;
            }
            let at = |server, ca| providers::identify(Cluster::default().reached_at(server, ca));
            let mut cluster = at(Some(server.text), self.text(&own, Role::Ca));
            if cluster.provider == Provider::Other {
                cluster.provider = at(self.text(&own, Role::DnsServer), None).provider;
                cluster = self.all(&own, Role::Id).fold(cluster, |cluster, id| providers::with_id(cluster, id.text));
            }
            let is_named_so = server.says_cluster() || self.all(&own, Role::Ca).any(Part::says_cluster);
            let is_cluster = cluster.provider != Provider::Other || is_named_so && cluster.ca().is_some();
            (is_cluster && cluster.host().is_some()).then_some((owner.as_str(), server, cluster))
        })
    }

    fn assemble(&self, cluster: Cluster, server: &Part, owners: &[&str]) -> Cluster {
        let text = |role| self.text(owners, role);
        let mut cluster = providers::identify(cluster.reached_at(None, text(Role::Ca)));
        let ids = self.all(owners, Role::Arn).chain(self.all(owners, Role::Id));
        cluster = ids.fold(cluster, |cluster, id| providers::with_id(cluster, id.text));
        if cluster.name.is_empty() {
            cluster.name = self.name(owners, cluster.provider).unwrap_or_default().into();
        }
        cluster.location = cluster.location.or(text(Role::Location).map(Into::into));

        // Any other token might be for some other service, and must not be sent to this server.
        let is_its_own = |token: &&Part| {
            token.says_cluster() || token.prefix == server.prefix || providers::is_google_token(token.text)
        };
        let token = self.all(owners, Role::Token).find(is_its_own).map(|token| token.text);
        let user = embedded::user_from_parts(text(Role::Certificate), text(Role::Key), token);
        let is_bare_ip = server.text.parse::<std::net::IpAddr>().is_ok();
        let has_google_project = text(Role::Project).is_some_and(|project| project.len() <= 30);
        let says_google = owners[0].split('_').any(|word| word == "gke" || word == "gcp");
        if cluster.provider == Provider::Other && (says_google || is_bare_ip && has_google_project && user.0.is_empty())
        {
            cluster.provider = Provider::Gke;
        }
        let signs_in_with_cloud = matches!(cluster.provider, Provider::Eks | Provider::Gke);
        let mut cluster = providers::with_user(cluster, if signs_in_with_cloud { Default::default() } else { user });
        if cluster.name.is_empty() {
            cluster.name =
                Some(owners[0].to_owned()).filter(|owner| !owner.is_empty()).or(cluster.host()).unwrap_or_default();
        }
        Cluster { rank: Rank::LooseOutputs, ..cluster }
    }

    /// A bare `name` may be anything's, so it comes last.
    fn name(&self, owners: &[&str], provider: Provider) -> Option<&'a str> {
        let names = || self.all(owners, Role::Name);
        // Up to its version 18, the EKS module called the name `cluster_id`.
        let is_eks_name = |id: &&Part| provider == Provider::Eks && id.says_cluster() && !id.text.contains([':', '/']);
        let old_name = || self.all(owners, Role::Id).find(is_eks_name);
        names().find(|name| !name.prefix.is_empty()).or_else(old_name).or_else(|| names().next()).map(|name| name.text)
    }
}
