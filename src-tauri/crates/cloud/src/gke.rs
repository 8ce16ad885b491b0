use crate::Plugin;

pub fn plugin() -> Plugin {
    let install = "Install it: gcloud components install gke-gcloud-auth-plugin";
    Plugin::new("gke-gcloud-auth-plugin", &[], "your active gcloud account".into(), install)
}
