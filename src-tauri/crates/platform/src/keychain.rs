//! The system's keychain: Keychain, Credential Manager or the Secret Service. Nothing stands in where there is none.

use std::io;

use keyring::{Entry, Error};

const SERVICE: &str = "fitout";

/// It may wait for the user to unlock it.
async fn with_entry<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> keyring::Result<T> {
    let name = name.to_owned();
    let done = tokio::task::spawn_blocking(move || work(Entry::new(SERVICE, &name)?)).await;
    done.unwrap_or_else(|cause| Err(Error::PlatformFailure(cause.into())))
}

/// As bytes, since Windows would hold a password as UTF-16, and so only half as much.
pub async fn store(name: &str, secret: String) -> io::Result<()> {
    with_entry(name, move |entry| entry.set_secret(secret.as_bytes())).await.map_err(failure)
}

pub async fn load(name: &str) -> Option<String> {
    String::from_utf8(with_entry(name, |entry| entry.get_secret()).await.ok()?).ok()
}

pub async fn remove(name: &str) -> io::Result<()> {
    match with_entry(name, |entry| entry.delete_credential()).await {
        Ok(()) | Err(Error::NoEntry) => Ok(()),
        Err(error) => Err(failure(error)),
    }
}

fn failure(error: Error) -> io::Error {
    match error {
        Error::NoDefaultStore => io::Error::other("none is running"),
        other => io::Error::other(other.to_string()),
    }
}
