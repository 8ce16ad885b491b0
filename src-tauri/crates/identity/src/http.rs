//! Requests to the clouds' own services.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use secrecy::ExposeSecret;
use serde_json::Value;
use url::{Host, Url};

use crate::error::clause;
use crate::{Error, Kind, Result, Token, in_seconds, text};

pub(crate) const TIMEOUT: Duration = Duration::from_secs(20);
pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const RETRIES: u32 = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Answer {
    pub status: StatusCode,
    pub body: Value,
    service: String,
}

/// Credentials never travel in the clear, which also keeps them from instance metadata.
pub fn secure(url: &str) -> Result<Url> {
    let is_secure = |url: &Url| match url.host() {
        _ if url.scheme() == "https" => true,
        Some(Host::Ipv4(address)) => url.scheme() == "http" && address.is_loopback(),
        host => url.scheme() == "http" && host == Some(Host::Domain("localhost")),
    };
    let wrong = || Error::new(Kind::Settings, format!("“{}” is not an HTTPS address", clause(url)));
    Url::parse(url).ok().filter(is_secure).ok_or_else(wrong)
}

/// Tries again, a few times, when it is throttled or the service is briefly down.
async fn send(url: &str, build: impl Fn(&Client, Url) -> RequestBuilder) -> Result<Answer> {
    let url = secure(url)?;
    let service = url.host_str().unwrap_or_default().to_owned();
    let unreachable = |error: reqwest::Error| Error::unreachable(&service, &error.without_url());
    let client = Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT);
    let client = client.build().map_err(unreachable)?;
    let mut attempt = 0;
    loop {
        let response = build(&client, url.clone()).send().await.map_err(unreachable)?;
        let status = response.status();
        if attempt == RETRIES || !is_passing(status) {
            let body = serde_json::from_slice(&response.bytes().await.map_err(unreachable)?).unwrap_or_default();
            return Ok(Answer { status, body, service });
        }
        let asked = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let pause = asked.map_or(Duration::from_millis(200 << attempt), Duration::from_secs);
        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
        attempt += 1;
    }
}

fn is_passing(status: StatusCode) -> bool {
    status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()
}

pub(crate) async fn form(url: &str, fields: &[(&str, &str)]) -> Result<Answer> {
    send(url, |client, url| client.post(url).form(fields)).await
}

pub(crate) async fn encoded_form(url: &str, body: &[u8]) -> Result<Answer> {
    const FORM: &str = "application/x-www-form-urlencoded";
    send(url, |client, url| client.post(url).header(CONTENT_TYPE, FORM).body(body.to_vec())).await
}

pub async fn get(url: &str, token: &Token) -> Result<Value> {
    send(url, |client, url| client.get(url).bearer_auth(token.secret.expose_secret())).await?.success()
}

pub async fn post(url: &str, token: &Token, body: &Value) -> Result<Value> {
    send(url, |client, url| client.post(url).bearer_auth(token.secret.expose_secret()).json(body)).await?.success()
}

impl Answer {
    /// OAuth's error code, such as `invalid_grant`.
    pub(crate) fn code(&self) -> &str {
        text(&self.body, "error").unwrap_or_default()
    }

    pub(crate) fn reason(&self) -> &str {
        let said = text(&self.body, "error_description").or(text(&self.body["error"], "message"));
        clause(said.or(text(&self.body, "error")).unwrap_or(self.status.as_str()))
    }

    pub(crate) fn success(self) -> Result<Value> {
        let (kind, what) = match self.status {
            status if status.is_success() => return Ok(self.body),
            StatusCode::NOT_FOUND => (Kind::NotFound, "says"),
            status if is_passing(status) => (Kind::Unreachable, "is throttling or down"),
            _ => (Kind::Refused, "refused"),
        };
        Err(Error::new(kind, format!("{} {what}: {}", self.service, self.reason())))
    }

    /// The access token in an OAuth answer, and the refresh token if one came with it.
    pub(crate) fn tokens(self) -> Result<(Token, Option<String>)> {
        let empty = Error::new(Kind::Refused, format!("{} answered without a token", self.service));
        let body = self.success()?;
        let (secret, seconds) = text(&body, "access_token").zip(body["expires_in"].as_i64()).ok_or(empty)?;
        Ok((Token::expiring(secret, in_seconds(seconds)), text(&body, "refresh_token").map(Into::into)))
    }
}
