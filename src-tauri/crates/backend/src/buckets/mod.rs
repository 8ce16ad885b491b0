//! The backends that Fitout reads itself. One file a cloud, each with one [`Cloud`].

mod azurerm;
mod gcs;
mod s3;

use std::path::Path;
use std::time::{Duration, SystemTime};

use futures::future::BoxFuture;
use object_store::path::Path as Key;
use object_store::{Attributes, ClientOptions, ObjectMeta, ObjectStore, RetryConfig};
use serde_json::Value;
use url::Url;

use crate::Cause;
use crate::settings::Settings;

/// For credentials that do not say when they end. They are also looked up again after any failure.
const RECONNECT_AFTER: Duration = Duration::from_secs(30 * 60);

type Answer<'a, T> = BoxFuture<'a, Result<T, Cause>>;

pub struct Cloud {
    /// The backend's type.
    pub kind: &'static str,
    /// The settings that a typed address stands for, if it is this cloud's.
    pub from_address: fn(&Url, &str) -> Option<Value>,
    /// The address of the bucket or container.
    pub base: fn(Settings) -> String,
    /// The setting that says where in it the state is.
    pub place: &'static str,
    /// The name of a workspace's state in it.
    pub object: fn(Settings, &str) -> String,
    /// Whether it signs in or encrypts in a way that only Terraform itself can follow.
    pub needs_terraform: fn(Settings) -> bool,
    /// Relative paths start from the folder.
    pub connect: for<'a> fn(Settings<'a>, &'a Path) -> Answer<'a, Connection>,
    pub list: for<'a> fn(Settings<'a>, &'a dyn ObjectStore) -> Answer<'a, Vec<Workspace>>,
    /// The lock note, where the backend keeps it on the state itself.
    pub lock_in_attributes: fn(&Attributes) -> Option<Value>,
}

pub static CLOUDS: [Cloud; 3] = [s3::CLOUD, gcs::CLOUD, azurerm::CLOUD];

pub struct Connection {
    pub store: Box<dyn ObjectStore>,
    pub valid_until: SystemTime,
}

impl Connection {
    /// `expiry` is when to stop using its credentials.
    fn new(store: impl ObjectStore, expiry: Option<SystemTime>) -> Self {
        let usual = SystemTime::now() + RECONNECT_AFTER;
        Self { store: Box::new(store), valid_until: expiry.map_or(usual, |expiry| usual.min(expiry)) }
    }
}

pub struct Workspace {
    pub name: String,
    pub state: ObjectMeta,
    /// The object that holds its lock note, while there is one.
    pub lock: Option<Key>,
}

/// Plain HTTP is for a backend whose own endpoint says so.
fn client_options() -> ClientOptions {
    let patience = Duration::from_secs(30);
    ClientOptions::new()
        .with_allow_http(true)
        .with_connect_timeout(Duration::from_secs(5))
        .with_timeout_disabled()
        .with_read_timeout(patience)
}

/// Polling tries again anyway.
fn retry() -> RetryConfig {
    RetryConfig { max_retries: 1, retry_timeout: Duration::from_secs(4), ..RetryConfig::default() }
}

fn key(text: &str) -> Result<Key, Cause> {
    Key::parse(text).map_err(|_| Cause::Settings(format!("“{text}” is not a valid object name")))
}
