//! Finds the one EKS cluster in a large state, printed as Terraform prints it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Race, random_base64};

const ACCOUNT: &str = "111122223333";
const SERVICE: &str = "svc_NUMBER";
const BETWEEN: &str = ",\n    ";

pub fn race(folder: &Path, size_mb: usize) -> Result<Race> {
    // Repeated as text, since serialising it all would take minutes in a debug build.
    let print = |resource| format!("{resource:#}").replace('\n', "\n    ");
    let pair = [role(), firewall()].map(print).join(BETWEEN);
    let pairs = (size_mb << 20) / pair.len();
    let mut resources: Vec<_> = (0..pairs).map(|number| pair.replace(SERVICE, &format!("svc_{number:06}"))).collect();
    resources.insert(pairs / 2, print(cluster()));
    let state = json!({
        "version": 4,
        "terraform_version": "1.15.5",
        "serial": 412,
        "lineage": "0c6f1b0e-5d0b-4a53-9f6a-1d2b3c4d5e6f",
        "outputs": {"cluster_name": {"value": "harbour", "type": "string"}},
        "resources": ["RESOURCES"],
        "check_results": null,
    });
    fs::write(
        folder.join("terraform.tfstate"),
        format!("{state:#}").replace("\"RESOURCES\"", &resources.join(BETWEEN)),
    )?;
    Ok(Race {
        title: format!("Clusters in a {size_mb} MB state"),
        ours: vec!["clusters", "terraform.tfstate", "--json"],
        peer: vec!["terraform", "output", "-json"],
        reset: None,
        is_cold: false,
        answer: "harbour",
        rounds: (450 / size_mb).max(3),
        target_ratio: 10.0,
        target_mb: Some(1.5 * size_mb as f64),
    })
}

fn resource(module: &str, kind: &str, attributes: Value) -> Value {
    json!({
        "module": format!("module.{module}"),
        "mode": "managed",
        "type": kind,
        "name": "this",
        "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
        "instances": [{
            "schema_version": 0,
            "attributes": attributes,
            "sensitive_attributes": [],
            "private": random_base64(96),
            "dependencies": ["module.network.aws_vpc.this"],
        }],
    })
}

fn tags() -> Value {
    json!({"Environment": "staging", "ManagedBy": "terraform", "Team": "platform"})
}

fn cluster() -> Value {
    let attributes = json!({
        "arn": format!("arn:aws:eks:eu-west-1:{ACCOUNT}:cluster/harbour"),
        "certificate_authority": [{"data": random_base64(1107)}],
        "endpoint": "https://harbour.invalid",
        "id": "harbour",
        "name": "harbour",
        "status": "ACTIVE",
        "tags": tags(),
        "version": "1.34",
    });
    resource("eks", "aws_eks_cluster", attributes)
}

fn role() -> Value {
    let name = SERVICE;
    let bucket = format!("arn:aws:s3:::{name}/*");
    let statement = json!({"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": bucket});
    let policy = json!({"Version": "2012-10-17", "Statement": vec![statement; 6]}).to_string();
    let attributes = json!({
        "arn": format!("arn:aws:iam::{ACCOUNT}:role/{name}"),
        "description": "",
        "id": name,
        "inline_policy": [{"name": "storage", "policy": policy}],
        "max_session_duration": 3600,
        "permissions_boundary": null,
        "tags": tags(),
        "tags_all": tags(),
    });
    resource(name, "aws_iam_role", attributes)
}

fn firewall() -> Value {
    let rule = |port: u16| {
        json!({
            "cidr_blocks": ["10.0.0.0/16", "10.1.0.0/16"],
            "description": "From the private subnets",
            "from_port": port,
            "protocol": "tcp",
            "security_groups": [],
            "self": false,
            "to_port": port,
        })
    };
    let attributes = json!({
        "id": "sg-0a1b2c3d4e5f60718",
        "ingress": ([80, 443, 5432, 6379, 8080, 9090].map(rule)),
        "tags": tags(),
        "tags_all": tags(),
        "vpc_id": "vpc-0a1b2c3d4e5f60718",
    });
    resource(SERVICE, "aws_security_group", attributes)
}
