//! Who an AKS cluster admits, and from where.

use fitout_kubeconfig::Block;
use serde_json::Value;

use crate::advice::{limits, quoted};
use crate::live::endpoint;
use crate::{Endpoint, Exposure, Knowledge, is_on, items, text};

/// From the azurerm provider's attributes, or azapi's.
pub fn exposure(attributes: &Value, main: &Block) -> Exposure {
    if let Some(properties) = attributes.pointer("/body/properties") {
        return from_properties(properties, main);
    }
    let lists = ["/api_server_access_profile/0/authorized_ip_ranges", "/api_server_authorized_ip_ranges"];
    let ranges = lists.into_iter().flat_map(|list| items(attributes, list));
    let hosts = ["/fqdn", "/private_fqdn"].map(|host| text(attributes, &[host]));
    exposed(is_on(attributes, "/private_cluster_enabled"), ranges, hosts, main)
}

pub fn from_properties(properties: &Value, main: &Block) -> Exposure {
    let ranges = items(properties, "/apiServerAccessProfile/authorizedIPRanges");
    let hosts = ["/fqdn", "/privateFQDN"].map(|host| text(properties, &[host]));
    exposed(is_on(properties, "/apiServerAccessProfile/enablePrivateCluster"), ranges, hosts, main)
}

/// A private cluster's public name leads to the same private address, but resolves without its private DNS zone.
fn exposed<'a>(
    is_private: bool,
    ranges: impl Iterator<Item = &'a Value>,
    hosts: [Option<&str>; 2],
    main: &Block,
) -> Exposure {
    let ca = main.text("certificate-authority-data");
    let named = ["publicly named", "private"].into_iter().zip(hosts).filter(|(_, host)| host.is_some());
    Exposure {
        is_private,
        ranges: limits(ranges.filter_map(Value::as_str)).filter(|ranges| !ranges.is_empty()),
        endpoints: named.map(|(kind, host)| Endpoint { kind, cluster: endpoint(host, ca) }).collect(),
    }
}

/// Nothing for a private cluster, since Terraform would replace it to make it public.
pub fn opening(is_private: bool, ranges: &[String]) -> Option<String> {
    (!is_private).then(|| format!("api_server_access_profile {{\n  authorized_ip_ranges = [{}]\n}}", ranges.join(", ")))
}

pub fn grant(known: Knowledge) -> Option<String> {
    let attributes = known.attributes();
    let id = text(attributes, &["/id"])?;
    is_on(attributes, "/azure_active_directory_role_based_access_control/0/azure_rbac_enabled").then(|| {
        format!(
            r#"# Full access. The RBAC Writer and RBAC Reader roles give less.
resource "azurerm_role_assignment" "operator" {{
  scope                = {}
  role_definition_name = "Azure Kubernetes Service RBAC Cluster Admin"
  principal_id         = "YOUR_OBJECT_ID"
}}"#,
            quoted(id)
        )
    })
}
