//! Fitout's own sign-in to Entra, which `azure_identity` does not offer: in the browser, or by device code.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::error::clause;
use crate::http::{self, Answer};
use crate::login::{Invite, not_approved};
use crate::renewal::{self, random};
use crate::{Error, Invitation, Kind, Result, Token, text};

const LONGEST_REQUEST: u64 = 64 << 10;

/// An access token, and what renews it.
type Tokens = (Token, Option<String>);
type Query = HashMap<String, String>;

pub struct Application {
    pub authority: String,
    pub tenant: String,
    pub client: String,
}

impl Application {
    pub fn keychain_name(&self) -> String {
        format!("entra {}/{} {}", self.authority, self.tenant, self.client)
    }

    fn url(&self, endpoint: &str) -> String {
        format!("{}/{}/oauth2/v2.0/{endpoint}", self.authority, self.tenant)
    }

    async fn ask(&self, endpoint: &str, fields: &[(&str, &str)]) -> Result<Answer> {
        http::form(&self.url(endpoint), &[&[("client_id", self.client.as_str())], fields].concat()).await
    }

    pub async fn renew(&self, resource: &str) -> Result<Token> {
        let signed_out = || Error::new(Kind::SignedOut, "you are not signed in to Entra, or the sign-in has expired");
        let refresh = renewal::load(&self.keychain_name()).await.ok_or_else(signed_out)?;
        let scope = scopes(resource);
        let answer = self
            .ask("token", &[("grant_type", "refresh_token"), ("refresh_token", &refresh), ("scope", &scope)])
            .await?;
        if ["invalid_grant", "interaction_required"].contains(&answer.code()) {
            return Err(Error::new(Kind::SignedOut, format!("the Entra sign-in has expired ({})", answer.reason())));
        }
        let (token, next) = answer.tokens()?;
        if let Some(next) = next {
            renewal::replace(&self.keychain_name(), &next).await;
        }
        Ok(token)
    }

    pub async fn by_device_code(&self, resource: &str, invite: Invite<'_>) -> Result<Tokens> {
        let device = self.ask("devicecode", &[("scope", &scopes(resource))]).await?.success()?;
        let field = |key| text(&device, key).unwrap_or_default();
        invite(Invitation {
            url: http::secure(field("verification_uri"))?.into(),
            code: Some(field("user_code").into()),
        });
        let mut pause = Duration::from_secs(device["interval"].as_u64().unwrap_or(5).clamp(1, 60));
        let grant =
            [("grant_type", "urn:ietf:params:oauth:grant-type:device_code"), ("device_code", field("device_code"))];
        loop {
            tokio::time::sleep(pause).await;
            let answer = self.ask("token", &grant).await?;
            match answer.code() {
                "authorization_pending" => {}
                "slow_down" => pause += Duration::from_secs(5),
                "expired_token" => return Err(not_approved("in time")),
                "authorization_declined" => return Err(not_approved("in the browser")),
                _ => return answer.tokens(),
            }
        }
    }

    /// The authorisation-code flow with PKCE, answered on a loopback port.
    pub async fn in_browser(&self, resource: &str, invite: Invite<'_>) -> Result<Tokens> {
        let no_port = |cause| Error::new(Kind::Settings, format!("the browser cannot be answered here ({cause})"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(no_port)?;
        let redirect = format!("http://localhost:{}", listener.local_addr().map_err(no_port)?.port());
        let (verifier, state, scope) = (random(), random(), scopes(resource));
        let mut url = http::secure(&self.url("authorize"))?;
        url.query_pairs_mut().extend_pairs([
            ("client_id", self.client.as_str()),
            ("response_type", "code"),
            ("redirect_uri", &redirect),
            ("scope", &scope),
            ("state", &state),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
            ("prompt", "select_account"),
        ]);
        invite(Invitation { url: url.into(), code: None });

        // Browsers open connections that they never use, so none may hold up the next.
        let mut visits = JoinSet::new();
        let query = loop {
            tokio::select! {
                visitor = listener.accept() => drop(visits.spawn(receive(visitor.map_err(no_port)?.0, state.clone()))),
                Some(visit) = visits.join_next() => if let Ok(Some(query)) = visit { break query },
            }
        };
        let Some(code) = query.get("code") else {
            let said = query.get("error_description").or(query.get("error"));
            return Err(not_approved(&format!("({})", clause(said.map_or("", String::as_str)))));
        };
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &redirect),
            ("code_verifier", &verifier),
            ("scope", &scope),
        ];
        self.ask("token", &grant).await?.tokens()
    }
}

fn scopes(resource: &str) -> String {
    format!("{} offline_access", super::scope(resource))
}

/// The query of a request that belongs to this sign-in.
async fn receive(mut stream: TcpStream, state: String) -> Option<Query> {
    let mut lines = BufReader::new((&mut stream).take(LONGEST_REQUEST)).lines();
    let request = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let query = request.split(' ').nth(1)?.split_once('?').unwrap_or_default().1;
    let query: Query = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    let is_ours = query.get("state") == Some(&state);
    let (status, page) = match is_ours {
        true => ("200 OK", "You can close this tab and go back to Fitout."),
        false => ("400 Bad Request", "This is not the sign-in that Fitout is waiting for."),
    };
    let head = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", page.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{page}").as_bytes()).await.ok();
    is_ours.then_some(query)
}
