//! The tags of a chart in an OCI registry, which Helm has no command to list.

use reqwest::header::{LINK, WWW_AUTHENTICATE};
use reqwest::{RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use url::Url;

use super::http::{Service, is_loopback, parse_url, refuse_clear_text};
use super::{Login, Versions, login};
use crate::Error;

const MAX_PAGES: usize = 100;

/// What answers a registry's challenge.
enum Pass {
    Basic(Login),
    Bearer(String),
}

pub(super) fn host(address: &str) -> &str {
    address.trim_start_matches("oci://").split('/').next().unwrap_or_default()
}

/// As for Docker, a registry on this machine may do without TLS, and no other.
pub async fn plain_http_flag(address: &str) -> Option<String> {
    let url = Url::parse(&format!("http://{}/v2/", host(address))).ok().filter(is_loopback)?;
    let registry = Service::new(address, &url).ok()?;
    let status = registry.send(registry.get(&url)).await.ok()?.status();
    (status.is_success() || status == StatusCode::UNAUTHORIZED).then(|| "--plain-http".into())
}

pub async fn versions(address: &str) -> Result<Versions, Error> {
    #[derive(Deserialize)]
    struct Page {
        tags: Option<Vec<String>>,
    }
    let (host, name) = address.trim_start_matches("oci://").split_once('/').unwrap_or_default();
    let scheme = if plain_http_flag(address).await.is_some() { "http" } else { "https" };
    let server = if host == "docker.io" { "registry-1.docker.io" } else { host };
    let mut url = parse_url(&format!("{scheme}://{server}/v2/{name}/tags/list"))?;
    let registry = Service::new(address, &url)?;

    let (mut pass, mut tags) = (None, Vec::new());
    for _ in 0..MAX_PAGES {
        let mut response = registry.send(with(registry.get(&url), &pass)).await?;
        if response.status() == StatusCode::UNAUTHORIZED && pass.is_none() {
            pass = answer(&registry, &response, host, name).await?;
            response = registry.send(with(registry.get(&url), &pass)).await?;
        }
        let next = next_page(&response, &url);
        let page: Page = registry.json(response).await?;
        // A tag cannot hold a `+`.
        tags.extend(page.tags.into_iter().flatten().map(|tag| tag.replace('_', "+")));
        match next {
            Some(next) => url = next,
            None => return Versions::among(tags).ok_or_else(|| registry.misbehaves("has no tag that is a version")),
        }
    }
    Err(registry.misbehaves(&format!("has more than {MAX_PAGES} pages of tags")))
}

fn with(request: RequestBuilder, pass: &Option<Pass>) -> RequestBuilder {
    match pass {
        Some(Pass::Basic(login)) => request.basic_auth(&login.username, Some(&login.password)),
        Some(Pass::Bearer(token)) => request.bearer_auth(token),
        None => request,
    }
}

async fn answer(registry: &Service, refusal: &Response, host: &str, name: &str) -> Result<Option<Pass>, Error> {
    #[derive(Deserialize)]
    struct Grant {
        token: Option<String>,
        access_token: Option<String>,
    }
    let challenge = refusal.headers().get(WWW_AUTHENTICATE).and_then(|header| header.to_str().ok()).unwrap_or_default();
    let field = |name: &str| challenge.split_once(&format!("{name}=\""))?.1.split('"').next();
    let basic = login::saved_for(host).await.map(Pass::Basic);
    let Some(realm) = field("realm").filter(|_| challenge.to_lowercase().starts_with("bearer")) else {
        return Ok(basic);
    };
    let realm = parse_url(realm)?;
    refuse_clear_text(&realm)?;
    let query = [("service", field("service").unwrap_or(host)), ("scope", &format!("repository:{name}:pull"))];
    let grant: Grant = registry.json(registry.send(with(registry.get(&realm).query(&query), &basic)).await?).await?;
    Ok(grant.token.or(grant.access_token).map(Pass::Bearer))
}

/// Only on the same server, since the login goes along.
fn next_page(response: &Response, current: &Url) -> Option<Url> {
    let links = response.headers().get(LINK)?.to_str().ok()?;
    let (target, _) =
        links.split(',').find(|link| link.contains("rel=\"next\""))?.split_once('<')?.1.split_once('>')?;
    current.join(target).ok().filter(|next| next.origin() == current.origin())
}
