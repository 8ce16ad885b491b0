//! What the status of an object that runs no pods says about it.

use serde_json::Value;

use super::{CRD, Health, ObjectHealth, Trouble};
use crate::inspector::{items, text};

pub fn judge(api_version: &str, kind: &str, live: &Value) -> ObjectHealth {
    match (api_version, kind) {
        ("v1", "Service") => service(live),
        ("v1", "PersistentVolumeClaim") => claim(live),
        ("networking.k8s.io/v1", "Ingress") => ObjectHealth { addresses: ingress_urls(live), ..Default::default() },
        (_, CRD) => match (condition(live, "Established", "True"), condition(live, "NamesAccepted", "False")) {
            (Some(_), _) => ObjectHealth::new(Health::Ready, "Established"),
            (None, Some(refusal)) => ObjectHealth::troubled(Health::Failing, refusal),
            (None, None) => ObjectHealth::new(Health::Progressing, "Not established"),
        },
        _ => by_convention(live),
    }
}

pub fn terminating(live: &Value) -> Option<ObjectHealth> {
    live["metadata"]["deletionTimestamp"].as_str()?;
    let finalizers: Vec<_> = items(&live["metadata"]["finalizers"]).iter().map(text).collect();
    let held = format!("It is being deleted, and waits for {}", finalizers.join(", "));
    let trouble = (!finalizers.is_empty()).then(|| Trouble::new("Terminating", held));
    Some(ObjectHealth { trouble, ..ObjectHealth::new(Health::Progressing, "Terminating") })
}

/// The reason and message of a condition, if it has this status.
pub fn condition(live: &Value, name: &str, status: &str) -> Option<Trouble> {
    let found = items(&live["status"]["conditions"]).iter().find(|it| it["type"] == name && it["status"] == status)?;
    Some(Trouble::new(found["reason"].as_str().unwrap_or(name), text(&found["message"])))
}

/// Whether its controller has yet to see its latest change.
pub fn is_stale(live: &Value) -> bool {
    let seen = live["status"]["observedGeneration"].as_i64();
    seen.zip(live["metadata"]["generation"].as_i64()).is_some_and(|(seen, now)| seen < now)
}

/// The conditions that most controllers set, which are also those that Helm waits for.
fn by_convention(live: &Value) -> ObjectHealth {
    let any = |names: &[(&str, &str)]| names.iter().find_map(|(name, status)| condition(live, name, status));
    if is_stale(live) {
        ObjectHealth::new(Health::Progressing, "Updating")
    } else if let Some(trouble) = condition(live, "Stalled", "True") {
        ObjectHealth::troubled(Health::Failing, trouble)
    } else if let Some(trouble) = any(&[("Ready", "False"), ("Available", "False"), ("Reconciling", "True")]) {
        ObjectHealth::troubled(Health::Progressing, trouble)
    } else {
        ObjectHealth::new(Health::Ready, any(&[("Ready", "True"), ("Available", "True")]).map_or("", |_| "Ready"))
    }
}

fn service(live: &Value) -> ObjectHealth {
    let (kind, hosts) = (text(&live["spec"]["type"]), balancer_hosts(live));
    if kind == "LoadBalancer" && hosts.is_empty() {
        let trouble = Trouble::new("Pending", "No load balancer has given it an address yet");
        return ObjectHealth::troubled(Health::Progressing, trouble);
    }
    let address = |host: &str, port: &Value| match port["port"].as_u64().unwrap_or_default() {
        80 => format!("http://{host}"),
        443 => format!("https://{host}"),
        port => format!("{host}:{port}"),
    };
    let ports = items(&live["spec"]["ports"]);
    let addresses = hosts.iter().flat_map(|host| ports.iter().map(move |port| address(host, port))).collect();
    ObjectHealth { addresses, ..ObjectHealth::new(Health::Ready, kind) }
}

fn balancer_hosts(live: &Value) -> Vec<String> {
    let host = |point: &Value| {
        let host = point["hostname"].as_str().or(point["ip"].as_str())?;
        Some(if host.contains(':') { format!("[{host}]") } else { host.into() })
    };
    items(&live["status"]["loadBalancer"]["ingress"]).iter().filter_map(host).collect()
}

fn ingress_urls(live: &Value) -> Vec<String> {
    let fallback = balancer_hosts(live).into_iter().next();
    let url = |rule: &Value| {
        let host = rule["host"].as_str().or(fallback.as_deref())?;
        let covers =
            |pattern: &str| pattern == host || pattern.strip_prefix('*').is_some_and(|end| host.ends_with(end));
        let is_secure = items(&live["spec"]["tls"]).iter().flat_map(|tls| items(&tls["hosts"])).map(text).any(covers);
        let path = text(&rule["http"]["paths"][0]["path"]).trim_end_matches(['/', '*']);
        Some(format!("{}://{host}{path}", if is_secure { "https" } else { "http" }))
    };
    items(&live["spec"]["rules"]).iter().filter_map(url).collect()
}

fn claim(live: &Value) -> ObjectHealth {
    match text(&live["status"]["phase"]) {
        "Bound" => ObjectHealth::new(Health::Ready, "Bound"),
        "Lost" => ObjectHealth::troubled(Health::Failing, Trouble::new("Lost", "Its volume no longer exists")),
        _ => ObjectHealth::troubled(Health::Progressing, Trouble::new("Pending", "No volume is bound to it yet")),
    }
}
