use serde_json::{Value, json};

use super::{Health, pod, status, workload};

fn judge_container(container: Value) -> (Health, String) {
    let pod = json!({
        "metadata": {"name": "web-0"},
        "spec": {"restartPolicy": "Always"},
        "status": {"phase": "Running", "containerStatuses": [container], "conditions": [{"type": "Ready", "status": "True"}]},
    });
    let health = pod::judge(&pod, "2026-01-01T00:01:00Z".parse().unwrap());
    (health.health, health.trouble.map(|trouble| trouble.to_string()).unwrap_or_default())
}

#[test]
fn a_crash_loop_is_one_also_in_the_moment_that_it_runs() {
    let since = |time: &str| {
        let last = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
        judge_container(
            json!({"name": "web", "restartCount": 4, "state": {"running": {"startedAt": time}}, "lastState": last}),
        )
    };
    let cause = "Pod web-0: OOMKilled: Container web ran out of memory, and has restarted 4 times.";
    assert_eq!(since("2026-01-01T00:00:58Z"), (Health::Failing, cause.into()));
    assert_eq!(since("2026-01-01T00:00:00Z"), (Health::Ready, String::new()));
}

#[test]
fn old_pods_do_not_hide_a_stuck_rollout_unless_they_are_meant_to_stay() {
    let status = json!({"replicas": 3, "readyReplicas": 2, "updatedReplicas": 1});
    assert_eq!(workload::readiness("Deployment", &json!({"spec": {"replicas": 2}, "status": status})), (0, 2));
    let spec = json!({"replicas": 2, "updateStrategy": {"rollingUpdate": {"partition": 1}}});
    assert_eq!(workload::readiness("StatefulSet", &json!({"spec": spec, "status": status})), (2, 2));
}

#[test]
fn a_load_balancer_waits_for_its_address_and_then_shows_it() {
    let mut service = json!({"spec": {"type": "LoadBalancer", "ports": [{"port": 443}, {"port": 5432}]}});
    assert_eq!(status::judge("v1", "Service", &service).health, Health::Progressing);
    service["status"] = json!({"loadBalancer": {"ingress": [{"ip": "2001:db8::1"}]}});
    assert_eq!(status::judge("v1", "Service", &service).addresses, ["https://[2001:db8::1]", "[2001:db8::1]:5432"]);
}

#[test]
fn a_custom_resource_is_judged_by_its_conditions() {
    let waiting = json!({"type": "Ready", "status": "False", "reason": "DoesNotExist", "message": "No issuer"});
    let health = status::judge("cert-manager.io/v1", "Certificate", &json!({"status": {"conditions": [waiting]}}));
    assert_eq!(
        (health.health, health.trouble.unwrap().to_string()),
        (Health::Progressing, "DoesNotExist: No issuer.".into())
    );
    assert_eq!(status::judge("example.com/v1", "Service", &json!({})).health, Health::Ready);
}
