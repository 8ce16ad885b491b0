//! A client certificate, from a kubeconfig or a plugin.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use fitout_kubeconfig::Block;
use jiff::Timestamp;
use rustls::InconsistentKeys;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::error::Fault;

#[derive(Clone)]
pub struct ClientCertificate {
    chain: Vec<CertificateDer<'static>>,
    key: Arc<PrivateKeyDer<'static>>,
}

/// What a client certificate says.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub name: String,
    pub from: Timestamp,
    pub until: Timestamp,
}

impl ClientCertificate {
    pub fn of(user: &Block) -> Result<Option<Self>, Fault> {
        let pem = |key: &str| match user.text(&format!("{key}-data")) {
            Some(data) => Some(BASE64_STANDARD.decode(data.split_whitespace().collect::<String>()).unwrap_or_default()),
            None => user.text(key).map(|file| std::fs::read(file).unwrap_or_default()),
        };
        pem("client-certificate").map(|chain| Self::new(&chain, &pem("client-key").unwrap_or_default())).transpose()
    }

    pub fn new(chain: &[u8], key: &[u8]) -> Result<Self, Fault> {
        let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok();
        let chain = chain.filter(|chain| !chain.is_empty());
        Ok(Self {
            chain: chain.ok_or_else(|| Fault::settings("Its client certificate is not valid PEM."))?,
            key: Arc::new(
                PrivateKeyDer::from_pem_slice(key)
                    .map_err(|_| Fault::settings("Its client key is missing, or not valid PEM."))?,
            ),
        })
    }

    pub fn resolver(&self, crypto: &CryptoProvider) -> Result<Arc<SingleCertAndKey>, Fault> {
        let key = crypto.key_provider.load_private_key(self.key.clone_key()).map_err(Fault::settings)?;
        let certified = CertifiedKey::new(self.chain.clone(), key);
        // Any other complaint is about the certificate's form, which is the server's to judge.
        match certified.keys_match() {
            Err(rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
                Err(Fault::settings("Its client key does not belong to its certificate."))
            }
            _ => Ok(Arc::new(certified.into())),
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        let (_, certificate) = x509_parser::parse_x509_certificate(self.chain.first()?).ok()?;
        let name = certificate.subject().iter_common_name().find_map(|name| name.as_str().ok());
        let time =
            |time: x509_parser::time::ASN1Time| Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX);
        let validity = certificate.validity();
        Some(Subject {
            name: name.unwrap_or_default().into(),
            from: time(validity.not_before),
            until: time(validity.not_after),
        })
    }
}
