//! What renews Fitout's own sign-ins, kept in the keychain.
//!
//! The keychain may be out of reach when a sign-in ends or is replaced, as over SSH. So a file holds the id of the
//! current sign-in, and an entry counts only if it begins with that id.

use std::path::PathBuf;
use std::{fs, io};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fitout_platform::files::Replacement;
use fitout_platform::{folders, keychain};

use crate::cache::digest;
use crate::{Error, Kind, Notes, Result};

const VERSION: u32 = 1;

pub fn random() -> String {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has no random numbers");
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

fn file(name: &str) -> io::Result<PathBuf> {
    Ok(folders::fitout_local()?.join("sign-ins").join(digest(&name)))
}

fn current_id(name: &str) -> Option<String> {
    fs::read_to_string(file(name).ok()?).ok().filter(|id| id.starts_with(&format!("{VERSION}.")))
}

/// Without a keychain the secret is dropped, and the note says so.
pub async fn remember(name: &str, secret: Option<String>) -> Result<Notes> {
    // What an earlier sign-in left may be another account's.
    forget(name).await?;
    let Some(secret) = secret else { return Ok(Notes::new()) };
    let id = format!("{VERSION}.{} ", random());
    if let Err(cause) = keychain::store(name, format!("{id}{secret}")).await {
        return Ok(vec![format!("The keychain is not available ({cause}), so this sign-in will not renew itself.")]);
    }
    let written = file(name).and_then(|file| Replacement::prepare_private(&file, &id)?.commit());
    let note = |cause| format!("This sign-in cannot be recorded ({cause}), so it will not renew itself.");
    Ok(written.err().map(note).into_iter().collect())
}

pub async fn load(name: &str) -> Option<String> {
    let id = current_id(name)?;
    keychain::load(name).await?.strip_prefix(&id).map(Into::into)
}

/// For the next secret of the same sign-in.
pub async fn replace(name: &str, secret: &str) {
    if let Some(id) = current_id(name) {
        keychain::store(name, format!("{id}{secret}")).await.ok();
    }
}

pub async fn forget(name: &str) -> Result<Notes> {
    let recorded = file(name).ok().filter(|file| file.exists());
    if let Some(file) = &recorded {
        let stays = |cause| Error::new(Kind::Settings, format!("{} stays ({cause})", file.display()));
        fs::remove_file(file).map_err(stays)?;
    }
    let note = |cause| format!("The keychain is not available ({cause}). Its entry stays, and is never used again.");
    Ok(keychain::remove(name).await.err().filter(|_| recorded.is_some()).map(note).into_iter().collect())
}
