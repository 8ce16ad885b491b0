//! `DescribeCluster`, and the cluster's access entries.

use aws_sdk_eks::types::{AuthenticationMode, ClusterStatus};
use fitout_identity::aws::{Identity, account_of, failure};
use fitout_identity::{Attendant, Error, Kind, Result};

use super::Admissions;
use crate::advice::limits;
use crate::live::endpoint;
use crate::{Exposure, Live};

pub async fn ask(arn: &str, identity: &Identity) -> Result<Live> {
    let name = arn.rsplit('/').next().unwrap_or_default();
    let region = arn.split(':').nth(3).map(Into::into);
    let chain = Identity { region, ..identity.clone() }.chain()?;
    let eks = aws_sdk_eks::Client::new(&chain.sdk(chain.credentials(Attendant::default()).await?).await);
    let described =
        eks.describe_cluster().name(name).send().await.map_err(|error| failure("describe the cluster", error));
    let cluster = match described.map(|answer| answer.cluster) {
        Ok(Some(cluster)) if cluster.arn() == Some(arn) => cluster,
        Err(error) if error.kind != Kind::NotFound => return Err(error),
        // A name means nothing outside its account, where it may be missing, or be another cluster's.
        _ => {
            let caller = chain.caller().await?;
            return Err(match account_of(&caller).zip(account_of(arn)).filter(|(own, wanted)| own != wanted) {
                Some((own, wanted)) => Error::new(
                    Kind::Refused,
                    format!("these credentials are for the account {own}, and the cluster is in {wanted}"),
                ),
                None => Error::new(Kind::NotFound, format!("AWS has no cluster {name} in {}", chain.region())),
            });
        }
    };
    let mode = cluster.access_config().and_then(|access| access.authentication_mode());
    let admissions = match mode.is_some_and(|mode| *mode != AuthenticationMode::ConfigMap) {
        true => {
            let entries = eks.list_access_entries().cluster_name(name).into_paginator().items().send();
            // Listing them takes a permission of its own.
            entries.try_collect().await.ok().map(|principals| Admissions { takes_entries: true, principals })
        }
        false => Some(Admissions { takes_entries: false, principals: Vec::new() }),
    };
    let network = cluster.resources_vpc_config();
    let ranges = network.map(|network| network.public_access_cidrs()).filter(|ranges| !ranges.is_empty());
    let is_running = |status: &&ClusterStatus| matches!(status, ClusterStatus::Active | ClusterStatus::Updating);
    Ok(Live {
        trouble: cluster.status().filter(|status| !is_running(status)).map(|status| status.as_str().to_lowercase()),
        endpoint: endpoint(cluster.endpoint(), cluster.certificate_authority().and_then(|ca| ca.data())),
        exposure: Exposure {
            is_private: network.is_some_and(|network| !network.endpoint_public_access()),
            ranges: ranges.and_then(|ranges| limits(ranges.iter().map(String::as_str))),
            endpoints: Vec::new(),
        },
        sign_in: None,
        admissions,
    })
}
