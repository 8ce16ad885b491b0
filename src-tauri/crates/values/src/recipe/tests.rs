use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::tests::form_of;

fn state(resources: Value) -> (Cluster, Facts) {
    let resource = |(address, attributes): (&String, &Value)| {
        let (mode, address) = address.strip_prefix("data.").map_or(("managed", &**address), |rest| ("data", rest));
        let (kind, name) = address.split_once('.').unwrap();
        json!({"mode": mode, "type": kind, "name": name, "instances": [{"attributes": attributes}]})
    };
    let text = json!({"version": 4, "resources": Vec::from_iter(resources.as_object().unwrap().iter().map(resource))})
        .to_string();
    (fitout_terraform::parse(&text, Path::new("")).unwrap().clusters.remove(0), Facts::parse(&text).unwrap())
}

fn role(name: &str, issuer: &str, subjects: Value) -> Value {
    let condition = json!({"StringLike": {format!("oidc.eks.eu-west-1.amazonaws.com/id/{issuer}:sub"): subjects}});
    json!({"arn": format!("arn:aws:iam::1:role/{name}"), "assume_role_policy": json!({"Statement": [{"Effect": "Allow", "Condition": condition}]}).to_string()})
}

fn eks() -> (Cluster, Facts) {
    state(json!({
        "aws_eks_cluster.this": {
            "name": "prod", "arn": "arn:aws:eks:eu-west-1:1:cluster/prod", "version": "1.34", "endpoint": "https://api.test",
            "vpc_config": [{"vpc_id": "vpc-1"}], "identity": [{"oidc": [{"issuer": "https://oidc.eks.eu-west-1.amazonaws.com/id/OURS"}]}],
        },
        "aws_iam_role.lb": role("lb", "OURS", json!("system:serviceaccount:ingress:aws-load-balancer-controller-sa")),
        "aws_iam_role.lb_elsewhere": role("other", "THEIRS", json!("system:serviceaccount:kube-system:aws-load-balancer-controller")),
        "aws_iam_role.disks": role("disks", "OURS", json!(["system:serviceaccount:kube-system:ebs-csi-node-sa", "system:serviceaccount:kube-system:ebs-csi-controller-sa"])),
        "aws_iam_role.external_dns": role("dns", "OURS", json!("system:serviceaccount:dns-*:*")),
        "aws_eks_pod_identity_association.nodes": {"cluster_name": "prod", "namespace": "karpenter", "service_account": "karpenter"},
        "aws_eks_addon.metrics": {"cluster_name": "prod", "addon_name": "metrics-server"},
        "aws_sqs_queue.orders": {"id": "1", "name": "orders"},
        "aws_sqs_queue.this": {"id": "2", "name": "Karpenter-prod"},
        "data.aws_route53_zone.shop": {"id": "Z1", "name": "shop.test"},
        "aws_route53_zone.shop": {"id": "Z1", "name": "shop.test"},
        "aws_route53_zone.blog": {"id": "Z2", "name": "blog.test"},
        "aws_eip.nat": {"id": "eipalloc-0"}, "aws_nat_gateway.this": {"allocation_id": "eipalloc-0"},
        "aws_eip.a": {"id": "eipalloc-a"}, "aws_eip.b": {"id": "eipalloc-b"},
    }))
}

fn recipe(chart: &str) -> &'static Recipe {
    recipes().iter().find(|recipe| recipe.chart == chart).unwrap()
}

fn resolved(site: Site, text: &str) -> Value {
    site.scope().resolve(&crate::overrides::parse(text).unwrap()).ok().unwrap().value
}

fn filled(chart: &str, site: Site) -> Value {
    resolved(site, &recipe(chart).filling(site, "").fill("").unwrap())
}

#[test]
fn eks_add_ons_get_their_values_and_only_this_clusters_roles() {
    let (cluster, facts) = &eks();
    let site = Site { cluster, facts };
    assert_eq!(
        filled("aws-load-balancer-controller", site),
        json!({"clusterName": "prod", "region": "eu-west-1", "vpcId": "vpc-1", "serviceAccount": {
            "name": "aws-load-balancer-controller-sa", "annotations": {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/lb"},
        }})
    );
    assert_eq!(recipe("aws-load-balancer-controller").namespace(Some(site)), "ingress");
    assert_eq!(
        filled("karpenter", site),
        json!({"settings": {"clusterName": "prod", "clusterEndpoint": "https://api.test", "interruptionQueue": "Karpenter-prod"}, "serviceAccount": {"name": "karpenter"}})
    );
    assert_eq!(filled("aws-ebs-csi-driver", site)["controller"]["serviceAccount"]["name"], "ebs-csi-controller-sa");
    assert_eq!(filled("cluster-autoscaler", site)["image"]["tag"], "v1.34.0");
    assert!(recipe("cluster-autoscaler").filling(site, "").warnings[0].contains("no cloud identity"));
    assert_eq!(recipe("metrics-server").installed_by(site), Some("aws_eks_addon.metrics"));
}

#[test]
fn several_candidates_are_asked_about_and_what_the_user_set_stays() {
    let (cluster, facts) = &eks();
    let site = Site { cluster, facts };
    let filling = recipe("external-dns").filling(site, "");
    let text = filling.fill("txtOwnerId: mine # ours\n").unwrap();
    assert!(text.starts_with("txtOwnerId: mine # ours\n") && !text.contains("domainFilters"), "{text}");
    let zone = filling.slots.iter().position(|slot| slot.label == "DNS zone").unwrap();
    assert_eq!(
        Vec::from_iter(filling.slots[zone].candidates.iter().map(|each| &each.address)),
        ["aws_route53_zone.shop", "aws_route53_zone.blog"]
    );
    let chosen = filling.choose(&filling.choose(&text, zone, Some(0)).unwrap(), zone, Some(1)).unwrap();
    assert_eq!(resolved(site, &chosen)["domainFilters"], json!(["blog.test"]));
    assert!(recipe("external-dns").filling(site, &chosen).slots[zone].candidates[1].is_chosen);
    assert_eq!(filling.choose(&chosen, zone, None).unwrap(), text);

    let traefik = recipe("traefik").filling(site, "");
    assert_eq!((&*traefik.fill("").unwrap(), &*traefik.slots[0].candidates[0].shown), ("", "eipalloc-a,eipalloc-b"));
}

#[test]
fn aks_add_ons_get_the_free_address_and_the_federated_identity() {
    let (cluster, facts) = &state(json!({
        "azurerm_kubernetes_cluster.this": {"name": "prod", "fqdn": "prod.test", "oidc_issuer_url": "https://ours/"},
        "azurerm_public_ip.nat": {"id": "/ip/nat", "name": "nat", "resource_group_name": "net"},
        "azurerm_nat_gateway_public_ip_association.this": {"public_ip_address_id": "/IP/nat"},
        "azurerm_public_ip.ingress": {"id": "/ip/in", "name": "ingress", "resource_group_name": "net"},
        "azurerm_role_assignment.ip": {"scope": "/ip/in"},
        "azurerm_dns_zone.this": {"id": "/subscriptions/S1/resourceGroups/dns", "name": "shop.test", "resource_group_name": "dns"},
        "azurerm_user_assigned_identity.dns": {"id": "/id/dns", "client_id": "C1"},
        "azurerm_federated_identity_credential.ours": {"issuer": "https://ours/", "parent_id": "/ID/dns", "subject": "system:serviceaccount:dns:external-dns"},
        "azurerm_federated_identity_credential.theirs": {"issuer": "https://theirs/", "parent_id": "/id/dns", "subject": "system:serviceaccount:x:external-dns"},
    }));
    let site = Site { cluster, facts };
    assert_eq!(
        filled("traefik", site)["service"]["annotations"],
        json!({"service.beta.kubernetes.io/azure-pip-name": "ingress", "service.beta.kubernetes.io/azure-load-balancer-resource-group": "net"})
    );
    let dns = filled("external-dns", site);
    assert_eq!(dns["serviceAccount"]["annotations"], json!({"azure.workload.identity/client-id": "C1"}));
    assert_eq!(dns["podLabels"], json!({"azure.workload.identity/use": "true"}));
    assert_eq!(
        serde_json::from_str::<Value>(dns["secretConfiguration"]["data"]["azure.json"].as_str().unwrap()).unwrap(),
        json!({"subscriptionId": "S1", "resourceGroup": "dns", "useWorkloadIdentityExtension": true})
    );
}

#[test]
fn gke_add_ons_tell_a_direct_grant_from_impersonation() {
    let direct = "principal://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p.svc.id.goog/subject/ns/eso/sa/external-secrets";
    let (cluster, facts) = &state(json!({
        "google_container_cluster.this": {"name": "prod", "endpoint": "127.0.0.1", "enable_autopilot": true, "workload_identity_config": [{"workload_pool": "p.svc.id.goog"}]},
        "google_compute_address.internal": {"id": "i", "address": "192.0.2.1", "address_type": "INTERNAL"},
        "google_compute_address.web": {"id": "w", "address": "192.0.2.2", "address_type": "EXTERNAL"},
        "google_dns_managed_zone.this": {"id": "z", "dns_name": "shop.test.", "project": "p"},
        "google_project_iam_member.read": {"role": "roles/secretmanager.secretAccessor", "member": direct},
        "google_project_iam_member.view": {"role": "roles/secretmanager.viewer", "member": direct},
        "google_service_account.certs": {"email": "certs@p.test"},
        "google_service_account_iam_binding.certs": {
            "role": "roles/iam.workloadIdentityUser", "service_account_id": "projects/p/serviceAccounts/certs@p.test",
            "members": ["serviceAccount:p.svc.id.goog[cert-manager/cert-manager]", "serviceAccount:q.svc.id.goog[x/cert-manager]"],
        },
    }));
    let site = Site { cluster, facts };
    assert_eq!(filled("external-secrets", site), json!({"serviceAccount": {"name": "external-secrets"}}));
    assert_eq!(recipe("external-secrets").namespace(Some(site)), "eso");
    let certs = filled("cert-manager", site);
    assert_eq!(certs["serviceAccount"]["annotations"], json!({"iam.gke.io/gcp-service-account": "certs@p.test"}));
    assert_eq!(certs["global"]["leaderElection"]["namespace"], "cert-manager");
    assert_eq!(filled("traefik", site)["service"]["spec"]["loadBalancerIP"], "192.0.2.2");
    assert_eq!(filled("argo-cd", site)["global"]["domain"], "argocd.shop.test");
}

#[test]
fn a_namespace_or_account_that_the_identity_does_not_trust_is_named() {
    let (cluster, facts) = &eks();
    let (site, form) =
        (Site { cluster, facts }, form_of(&[("values.yaml", "serviceAccount: {name: '', annotations: {}}")]));
    let warned = |chart, values: &Value, namespace| {
        let issues = mistrust(site, Some(recipe(chart)), &form, values, namespace);
        issues.into_iter().map(|issue| issue.message).collect::<String>()
    };
    for (chart, trusted) in
        [("aws-load-balancer-controller", "ingress"), ("karpenter", "karpenter"), ("external-dns", "dns-eu")]
    {
        assert_eq!(warned(chart, &filled(chart, site), trusted), "");
        assert!(warned(chart, &filled(chart, site), "default").contains("but this release's is default/"), "{chart}");
    }
    let renamed = warned("karpenter", &json!({"serviceAccount": {"name": "nodes"}}), "karpenter");
    assert!(renamed.contains("trusts the service account karpenter/karpenter, but this release's is karpenter/nodes"));
}

#[test]
fn a_rendered_account_is_judged_by_its_real_name_and_a_role_by_its_cluster() {
    let (cluster, facts) = &eks();
    let warned = |name, role: &str| {
        let annotations = json!({"eks.amazonaws.com/role-arn": format!("arn:aws:iam::1:role/{role}")});
        let account = json!({"kind": "ServiceAccount", "metadata": {"name": name, "annotations": annotations}});
        mistrust_rendered(Site { cluster, facts }, None, &[account], "ingress").pop().map(|issue| issue.message)
    };
    assert_eq!([warned("aws-load-balancer-controller-sa", "lb"), warned("any", "unknown")], [None, None]);
    assert!(warned("lb-controller", "lb").unwrap().contains("is ingress/lb-controller"));
    assert!(warned("any", "other").unwrap().contains("aws_iam_role.lb_elsewhere trusts only another cluster"));
}

#[test]
fn what_may_be_anothers_is_left_out_or_asked_about() {
    let (cluster, facts) = &state(json!({
        "google_container_cluster.this": {
            "name": "prod", "endpoint": "127.0.0.1", "location": "europe-west1-b", "workload_identity_config": [{"workload_pool": "p"}],
        },
        "google_compute_address.bastion": {"id": "b", "address": "192.0.2.1", "region": "europe-west1"},
        "google_compute_instance.bastion": {"network_interface": [{"access_config": [{"nat_ip": "192.0.2.1"}]}]},
        "google_compute_address.far": {"id": "f", "address": "192.0.2.2", "region": "us-east1"},
        "data.google_compute_address.vpn": {"id": "v", "address": "192.0.2.3", "region": "europe-west1"},
        "google_dns_managed_zone.apis": {"id": "z", "dns_name": "googleapis.com.", "visibility": "private"},
        "google_project_iam_member.other": {"member": "serviceAccount:p[x/prometheus-stackdriver-exporter]"},
    }));
    let site = Site { cluster, facts };
    assert_eq!([filled("traefik", site), filled("argo-cd", site)], [json!({}), json!({})]);
    assert_eq!(recipe("traefik").filling(site, "").slots[0].candidates.len(), 1);
    assert!(filled("kube-prometheus-stack", site)["prometheus"]["serviceAccount"].is_null());
    assert_eq!(recipe("kube-prometheus-stack").namespace(Some(site)), "monitoring");
}

#[test]
fn a_namesake_with_other_settings_gets_no_recipe() {
    assert!(Recipe::for_chart("argo-cd", &form_of(&[("values.yaml", "global: {domain: x}")])).is_some());
    assert!(Recipe::for_chart("argo-cd", &form_of(&[("values.yaml", "global: {host: x}")])).is_none());
}
