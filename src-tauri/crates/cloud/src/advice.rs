//! What state, and the cloud if it was asked, know about why a cluster cannot be reached or refuses.

use fitout_kubeconfig::Block;
use fitout_terraform::{Cluster, Facts, Provider};
use serde_json::Value;

use crate::live::is_same_server;
use crate::{Live, aks, eks, gke, is_on};

#[derive(Debug)]
pub struct Advice {
    pub message: String,
    pub hint: String,
    /// To paste into the module.
    pub terraform: Option<String>,
}

/// From where the API server can be reached.
#[derive(Clone, Debug, Default)]
pub struct Exposure {
    pub is_private: bool,
    /// The only ranges that it admits, if it is limited to some.
    pub ranges: Option<Vec<String>>,
    /// Each way in, the most open first.
    pub endpoints: Vec<Endpoint>,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    /// Such as "DNS" or "private".
    pub kind: &'static str,
    pub cluster: Block,
}

#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub cluster: &'a Cluster,
    pub facts: Option<&'a Facts>,
    pub live: Option<&'a Live>,
}

impl<'a> Knowledge<'a> {
    /// Of the cluster's resource.
    pub(crate) fn attributes(self) -> &'a Value {
        let own = self.facts.and_then(|facts| facts.all().iter().find(|fact| fact.address == self.cluster.address));
        own.map_or(&Value::Null, |fact| &fact.value)
    }

    pub fn exposure(self) -> Exposure {
        match (self.live, self.cluster.provider) {
            (Some(live), _) => live.exposure.clone(),
            (_, Provider::Eks) => eks::exposure(self.attributes()),
            (_, Provider::Aks) => aks::exposure(self.attributes(), &self.cluster.endpoint),
            (_, Provider::Gke) => gke::exposure(self.attributes()),
            (_, Provider::Other) => Exposure::default(),
        }
    }

    pub fn other_endpoints(self, in_use: &Block) -> Vec<Endpoint> {
        self.exposure().endpoints.into_iter().filter(|other| !is_same_server(&other.cluster, in_use)).collect()
    }

    /// Why a server might not answer from here, if it is private or limited.
    pub fn closed(self) -> Option<Advice> {
        let Exposure { is_private, ranges, .. } = self.exposure();
        let (message, hint) = match &ranges {
            _ if is_private => {
                ("Its endpoint is private.".into(), "Connect to its network, or go through a proxy there.")
            }
            Some(ranges) if ranges.is_empty() => {
                ("Its endpoint admits no outside address.".into(), "Add your address, or go through a proxy.")
            }
            Some(ranges) => (
                format!("Its endpoint admits only {}.", ranges.join(", ")),
                "Connect from one of those, go through a proxy there, or add your address.",
            ),
            None => return None,
        };
        let mut ranges: Vec<_> = ranges.iter().flatten().map(|range| quoted(range)).collect();
        ranges.push(quoted("YOUR_ADDRESS/32"));
        let arguments = match self.cluster.provider {
            Provider::Eks => Some(eks::opening(&ranges)),
            Provider::Aks => aks::opening(is_private, &ranges),
            Provider::Gke => Some(gke::opening(is_private, &ranges)),
            Provider::Other => None,
        };
        let terraform =
            arguments.map(|arguments| format!("# In {}\n{arguments}", self.cluster.address.replace('\n', " ")));
        Some(Advice { message, hint: hint.into(), terraform })
    }

    /// For an EKS cluster that answers 401 to `caller`, an ARN.
    pub fn not_admitted(self, caller: &str) -> Advice {
        eks::not_admitted(self, caller)
    }

    /// Terraform that gives a user the run of the cluster, where its cloud has a way.
    pub fn grant(self, user: &str) -> Option<String> {
        match self.cluster.provider {
            Provider::Eks => eks::grant(self, user),
            Provider::Aks => aks::grant(self),
            Provider::Gke => gke::grant(self.cluster, user),
            Provider::Other => None,
        }
    }

    /// Whether its cloud starts nodes only once there are pods for them.
    pub fn has_nodes_on_demand(self) -> bool {
        ["/enable_autopilot", "/compute_config/0/enabled"].iter().any(|flag| is_on(self.attributes(), flag))
            || self.facts.is_some_and(|facts| facts.of_kind("aws_eks_fargate_profile").next().is_some())
    }
}

/// Outside text as an HCL string, in which it stays text.
pub(crate) fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
}

/// Nothing if they let everyone in.
pub(crate) fn limits<'a>(ranges: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    Some(ranges.map(String::from).collect::<Vec<_>>()).filter(|ranges| !ranges.iter().any(|range| range == "0.0.0.0/0"))
}
