//! Who an EKS cluster admits, and from where.

use fitout_identity::aws::{account_of, profiles};
use fitout_terraform::Facts;
use fitout_yaml::Document;
use serde_json::Value;

use crate::advice::{limits, quoted};
use crate::{Advice, Exposure, Knowledge, items, text};

const CONFIG_MAPS: [&str; 3] = ["kubernetes_config_map", "kubernetes_config_map_v1", "kubernetes_config_map_v1_data"];

#[derive(Clone, Debug)]
pub struct Admissions {
    /// False where only the aws-auth ConfigMap counts.
    pub takes_entries: bool,
    /// The ARNs of its access entries.
    pub principals: Vec<String>,
}

/// A user or a role. A role's session and its path are no part of who it is.
#[derive(PartialEq)]
struct Principal<'a> {
    partition: &'a str,
    account: &'a str,
    is_role: bool,
    name: &'a str,
}

impl<'a> Principal<'a> {
    fn of(arn: &'a str) -> Option<Self> {
        let ["arn", partition, _, _, account, resource] = arn.split(':').collect::<Vec<_>>()[..] else { return None };
        let (kind, rest) = resource.split_once('/')?;
        let name = if kind == "assumed-role" { rest.split('/').next() } else { rest.rsplit('/').next() }?;
        Some(Self { partition, account, is_role: kind.ends_with("role"), name })
    }

    fn kind(&self) -> &'static str {
        if self.is_role { "role" } else { "user" }
    }

    fn arn(&self) -> String {
        format!("arn:{}:iam::{}:{}/{}", self.partition, self.account, self.kind(), self.name)
    }
}

pub fn exposure(attributes: &Value) -> Exposure {
    let ranges = items(attributes, "/vpc_config/0/public_access_cidrs").filter_map(Value::as_str);
    Exposure {
        is_private: attributes.pointer("/vpc_config/0/endpoint_public_access").is_some_and(|flag| *flag == false),
        ranges: limits(ranges).filter(|ranges| !ranges.is_empty()),
        endpoints: Vec::new(),
    }
}

pub fn opening(ranges: &[String]) -> String {
    format!("vpc_config {{\n  endpoint_public_access = true\n  public_access_cidrs    = [{}]\n}}", ranges.join(", "))
}

fn admissions(known: Knowledge) -> Admissions {
    known.live.and_then(|live| live.admissions.clone()).unwrap_or_else(|| {
        let entries = known.facts.into_iter().flat_map(|facts| facts.of_kind("aws_eks_access_entry"));
        let own = entries.filter(|entry| entry.value["cluster_name"] == known.cluster.name.as_str());
        Admissions {
            takes_entries: text(known.attributes(), &["/access_config/0/authentication_mode"]) != Some("CONFIG_MAP"),
            principals: own.filter_map(|entry| text(&entry.value, &["/principal_arn"]).map(Into::into)).collect(),
        }
    })
}

fn in_aws_auth(facts: &Facts) -> Vec<String> {
    let maps = CONFIG_MAPS.iter().flat_map(|kind| facts.of_kind(kind));
    let maps = maps.filter(|map| text(&map.value, &["/metadata/0/name"]) == Some("aws-auth"));
    let lists = maps.flat_map(|map| ["/data/mapRoles", "/data/mapUsers"].map(|key| text(&map.value, &[key]))).flatten();
    let lists: Vec<_> = lists.filter_map(|yaml| Document::parse(yaml.into()).ok()).map(Document::into_value).collect();
    lists
        .iter()
        .flat_map(|list| items(list, ""))
        .filter_map(|it| text(it, &["/rolearn", "/userarn"]).map(Into::into))
        .collect()
}

pub fn not_admitted(known: Knowledge, caller: &str) -> Advice {
    let advice = |message: String, hint: &str, terraform| Advice { message, hint: hint.into(), terraform };
    let Some(principal) = Principal::of(caller) else {
        return advice(format!("The cluster does not admit {caller}."), "Sign in as a user or a role.", None);
    };
    let (who, Admissions { takes_entries, principals: entries }) = (principal.arn(), admissions(known));
    let ignores_map = text(known.attributes(), &["/access_config/0/authentication_mode"]) == Some("API");
    let mapped = known.facts.filter(|_| !ignores_map).map(in_aws_auth).unwrap_or_default();
    let is_caller = |arn: &&String| Principal::of(arn).as_ref() == Some(&principal);

    if entries.iter().any(|arn| is_caller(&arn)) {
        let hint = "An entry dies with its role, even if one of the same name is made again. Replace the entry.";
        return advice(format!("The cluster refuses {who}, though it has an access entry."), hint, None);
    }
    if let Some(listed) = mapped.iter().find(is_caller) {
        let (why, hint) = match principal.is_role && *listed != who {
            true => ("with a path, which aws-auth never matches", format!("List it there as {who}.")),
            false => ("in state", "The ConfigMap may have been changed since. Apply again.".into()),
        };
        return advice(format!("The cluster refuses {who}, which aws-auth lists {why}."), &hint, None);
    }
    let account = known.cluster.cloud_id.as_deref().and_then(account_of);
    if let Some(account) = account.filter(|account| *account != principal.account) {
        let there = profiles().into_iter().find(|profile| profile.account.as_deref() == Some(account));
        let hint = there.map_or("Connect with a profile or a role in that account.".into(), |profile| {
            format!("Connect with the profile {}, which is in that account.", profile.name)
        });
        let message = format!("You are {who}, in the wrong account: the cluster is in {account}.");
        return advice(message, &hint, None);
    }
    let admitted: Vec<_> = entries.iter().chain(&mapped).filter_map(|arn| Principal::of(arn)).collect();
    let names: Vec<_> = admitted.iter().take(5).map(|it| format!("{}/{}", it.kind(), it.name)).collect();
    let others = match admitted.len() - names.len() {
        _ if names.is_empty() => String::new(),
        0 => format!(" It admits {}.", names.join(", ")),
        more => format!(" It admits {} and {more} more.", names.join(", ")),
    };
    let (lack, terraform) = match takes_entries {
        true => ("has no access entry", access_entry(known, &principal, true)),
        false => ("is not in aws-auth", mapping(&principal)),
    };
    let hint = "Connect as an identity that it admits, or add yours.";
    advice(format!("The cluster does not know you: {who} {lack}.{others}"), hint, Some(terraform))
}

/// An access entry's user is called by its ARN, unless the entry names it otherwise.
pub fn grant(known: Knowledge, user: &str) -> Option<String> {
    Principal::of(user).filter(|_| admissions(known).takes_entries).map(|it| access_entry(known, &it, false))
}

/// The ARN is looked up, because the entry needs the role's path, and STS does not tell it.
fn access_entry(known: Knowledge, principal: &Principal, is_new: bool) -> String {
    let (kind, name, cluster) = (principal.kind(), quoted(principal.name), quoted(&known.cluster.name));
    let key = if principal.is_role { "name" } else { "user_name" };
    let looked_up = format!("data.aws_iam_{kind}.operator.arn");
    let entry = format!(
        "resource \"aws_eks_access_entry\" \"operator\" {{\n  cluster_name  = {cluster}\n  principal_arn = {looked_up}\n}}\n\n"
    );
    let (entry, arn) =
        if is_new { (entry.as_str(), "aws_eks_access_entry.operator.principal_arn") } else { ("", &*looked_up) };
    let policy =
        quoted(&format!("arn:{}:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy", principal.partition));
    format!(
        r#"data "aws_iam_{kind}" "operator" {{
  {key} = {name}
}}

{entry}# Full access. AmazonEKSEditPolicy and AmazonEKSViewPolicy give less.
resource "aws_eks_access_policy_association" "operator" {{
  cluster_name  = {cluster}
  principal_arn = {arn}
  policy_arn    = {policy}
  access_scope {{
    type = "cluster"
  }}
}}"#
    )
}

fn mapping(principal: &Principal) -> String {
    let (list, key) = if principal.is_role { ("mapRoles", "rolearn") } else { ("mapUsers", "userarn") };
    let (arn, name) = (quoted(&principal.arn()), quoted(principal.name));
    format!(
        r#"# In the {list} of aws-auth. system:masters gives full access.
{{
  {key}  = {arn}
  username = {name}
  groups   = ["system:masters"]
}}"#
    )
}
