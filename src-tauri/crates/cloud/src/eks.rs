use fitout_terraform::AwsSignIn;

use crate::{Error, Plugin};

pub fn plugin(aws: &AwsSignIn) -> Result<Plugin, Error> {
    let profile =
        aws.profile.as_ref().map_or("your AWS credentials".into(), |profile| format!("your AWS profile {profile}"));
    let identity = aws.role.as_ref().map_or(profile.clone(), |role| format!("{profile}, as the role {role}"));
    Plugin::new(
        "aws",
        &["eks", "get-token", "--output", "json"],
        identity,
        "Install the AWS CLI: https://aws.amazon.com/cli/",
    )
    .flag(if aws.is_outpost_id { "--cluster-id" } else { "--cluster-name" }, "cluster name", Some(&aws.cluster))?
    .flag("--region", "region", aws.region.as_deref())?
    .flag("--profile", "profile", aws.profile.as_deref())?
    .flag("--role-arn", "role", aws.role.as_deref())
}
