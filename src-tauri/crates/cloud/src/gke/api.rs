//! `clusters.get`.

use fitout_identity::google::{self, Identity};
use fitout_identity::{Error, Kind, Result, http};

use super::advice::{API, exposed};
use crate::live::endpoint;
use crate::{Live, text};

/// `id` is `PROJECT/LOCATION/NAME`.
pub async fn ask(id: &str, identity: &Identity) -> Result<Live> {
    let [project, location, name] = id.split('/').collect::<Vec<_>>()[..] else {
        return Err(Error::new(Kind::Settings, format!("“{id}” is not the id of a GKE cluster")));
    };
    let api = google::api("container", "GOOGLE_CONTAINER_CUSTOM_ENDPOINT");
    let url = format!("{api}/projects/{project}/locations/{location}/clusters/{name}");
    let cluster = http::get(&url, &identity.caller()?.token().await?).await?;
    let trouble = text(&cluster, &["/status"]).filter(|status| !["RUNNING", "RECONCILING"].contains(status));
    let exposure = exposed(&cluster, &API);
    let main = endpoint(text(&cluster, &["/endpoint"]), text(&cluster, &[API.ca]));
    // With IP access off that is the DNS endpoint, which takes no CA.
    let listed = exposure.endpoints.iter().find(|other| other.cluster.text("server") == main.text("server"));
    Ok(Live {
        trouble: trouble.map(|status| format!("in the state {status}")),
        endpoint: listed.map_or(main, |listed| listed.cluster.clone()),
        exposure,
        ..Live::default()
    })
}
