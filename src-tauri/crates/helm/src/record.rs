//! One revision of a release, as Helm 3 and 4 store it: base64 of gzip of JSON.

use std::fmt;
use std::io::{BufReader, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Metadata;

/// Helm unpacks no chart past 100 MiB, and a record holds it in base64.
const MAX_BYTES: u64 = 160 << 20;

/// In order of urgency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ReleaseStatus {
    PendingInstall,
    PendingUpgrade,
    PendingRollback,
    Uninstalling,
    Failed,
    #[default]
    Unknown,
    Deployed,
    Superseded,
    Uninstalled,
}

impl ReleaseStatus {
    pub(crate) fn parse(text: &str) -> Self {
        serde_json::from_value(text.into()).unwrap_or_default()
    }

    pub fn is_pending(self) -> bool {
        self < Self::Failed
    }
}

impl fmt::Display for ReleaseStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The kind of object that holds a release's records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub enum Driver {
    #[default]
    Secret,
    ConfigMap,
}

impl Driver {
    /// The value of `HELM_DRIVER`.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::ConfigMap => "configmap",
        }
    }
}

/// One revision of a release, in brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub revision: u32,
    pub status: ReleaseStatus,
    pub chart: String,
    pub version: String,
    pub app_version: Option<String>,
    /// RFC 3339.
    pub updated: Option<String>,
    /// Helm's word on this revision, such as "Install complete" or why it failed.
    pub description: String,
    /// Why its record could not be decoded; `chart` and `version` are then empty.
    pub unreadable: Option<String>,
}

impl Release {
    pub(crate) fn described(self, info: &Info, chart: &Metadata) -> Self {
        Self {
            chart: chart.name.clone(),
            version: chart.version.clone(),
            app_version: chart.app_version.clone(),
            updated: Some(info.last_deployed.clone()).filter(|time| !time.is_empty()),
            description: info.description.clone(),
            ..self
        }
    }
}

/// It holds the user's passwords, so it does not print.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    name: String,
    /// Where its objects go, which need not be where the record is.
    pub namespace: String,
    version: u32,
    pub(crate) info: Info,
    chart: Chart,
    /// The user's overrides.
    pub config: Value,
    pub manifest: String,
    pub(crate) hooks: Vec<Hook>,
    /// `ssa` where Helm applies on the server.
    pub(crate) apply_method: String,
    #[serde(skip)]
    pub driver: Driver,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Info {
    last_deployed: String,
    description: String,
    status: String,
    notes: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chart {
    metadata: Metadata,
    values: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Hook {
    pub manifest: String,
    pub events: Vec<String>,
}

impl Record {
    pub(crate) fn decode(stored: &[u8]) -> Result<Self, String> {
        let mut json = Vec::new();
        unpack(stored)?.read_to_end(&mut json).map_err(|error| format!("its gzip is damaged ({error})"))?;
        serde_json::from_slice(&json).map_err(|_| not_a_release())
    }

    pub fn release(&self) -> Release {
        let (name, namespace) = (self.name.clone(), self.namespace.clone());
        let release = Release {
            name,
            namespace,
            revision: self.version,
            status: ReleaseStatus::parse(&self.info.status),
            ..Release::default()
        };
        release.described(&self.info, &self.chart.metadata)
    }

    pub fn notes(&self) -> &str {
        &self.info.notes
    }

    /// The chart's values, with those of its enabled subcharts folded in.
    pub fn defaults(&self) -> &Value {
        &self.chart.values
    }

    pub fn all_values(&self) -> Value {
        let mut values = crate::values::over_defaults(self.chart.values.clone(), &self.config);
        values.sort_all_objects();
        values
    }
}

fn unpack(stored: &[u8]) -> Result<Box<dyn Read>, String> {
    let bytes = BASE64_STANDARD.decode(stored).map_err(|_| "it is not base64")?;
    let is_gzip = bytes.starts_with(&[0x1f, 0x8b, 0x08]);
    let bytes = std::io::Cursor::new(bytes);
    Ok(if is_gzip { Box::new(GzDecoder::new(bytes).take(MAX_BYTES)) } else { Box::new(bytes) })
}

/// Whether a record is sure not to fit in a Secret.
pub(crate) fn is_too_large_to_store(json: &str) -> bool {
    // 1 MiB before base64, and a margin for Go's gzip, which may do slightly better.
    const ROOM: u64 = (1 << 20) / 4 * 3 * 102 / 100;
    let overflows = |level| {
        let mut packed = GzEncoder::new(json.as_bytes(), level);
        std::io::copy(&mut packed, &mut std::io::sink()).is_ok_and(|size| size > ROOM)
    };
    overflows(Compression::new(3)) && overflows(Compression::best())
}

fn not_a_release() -> String {
    format!("it is not a Helm release, or unpacks to more than {} MB", MAX_BYTES >> 20)
}

/// Unpacks only as far as a list needs. Helm writes these parts first, ahead of megabytes of templates.
pub(crate) fn decode_head(stored: &[u8]) -> Result<(Info, Metadata), String> {
    let mut head = Head::default();
    // The visitor stops by failing, so only what it gathered tells success.
    head.deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(unpack(stored)?))).ok();
    head.info.zip(head.metadata).ok_or_else(not_a_release)
}

#[derive(Default)]
struct Head {
    info: Option<Info>,
    metadata: Option<Metadata>,
}

impl<'de> DeserializeSeed<'de> for &mut Head {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for &mut Head {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a release")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "info" => self.info = map.next_value()?,
                "chart" => map.next_value_seed(&mut *self)?,
                "metadata" => self.metadata = map.next_value()?,
                _ => map.next_value::<IgnoredAny>().map(|_| ())?,
            }
            if self.info.is_some() && self.metadata.is_some() {
                return Err(de::Error::custom("enough"));
            }
        }
        Ok(())
    }
}
