//! The documents that Terraform writes, reduced to resources and outputs. Only wanted resources are built in memory.

mod show;
mod state_v3;
mod state_v4;

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Cause;

pub struct Resource<'a> {
    pub kind: &'a str,
    pub address: String,
    pub is_managed: bool,
    pub is_tainted: bool,
    pub attributes: Value,
    /// The parts of its attributes that Terraform marks as sensitive, each as its keys.
    pub sensitive: Vec<Vec<String>>,
}

pub struct Contents {
    /// An object of plain values.
    pub outputs: Value,
    pub sensitive_outputs: Vec<String>,
    pub serial: Option<u64>,
    pub backend: Option<Backend>,
    /// A command printed it, and Terraform does not keep it up to date.
    pub is_printout: bool,
}

/// Where a root module keeps its state.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Backend {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub config: Value,
}

/// The configuration can hold credentials.
impl fmt::Debug for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.kind)
    }
}

type Wanted = fn(&str) -> bool;
type Visit<'v> = &'v mut dyn FnMut(Resource);
type Outputs = BTreeMap<String, Output>;

#[derive(Deserialize)]
struct Output {
    #[serde(default)]
    value: Value,
    #[serde(default)]
    sensitive: bool,
}

/// The top level of every format but `output -json`, so that one pass reads any of them.
#[derive(Deserialize)]
struct Document<'a> {
    version: Option<u64>,
    encryption_version: Option<IgnoredAny>,
    serial: Option<u64>,
    #[serde(alias = "state_store")]
    backend: Option<Backend>,
    outputs: Option<Outputs>,
    #[serde(borrow)]
    resources: Option<Vec<state_v4::Resource<'a>>>,
    #[serde(borrow)]
    modules: Option<Vec<state_v3::Module<'a>>>,
    format_version: Option<String>,
    #[serde(borrow)]
    values: Option<show::Values<'a>>,
    #[serde(borrow)]
    prior_state: Option<show::PriorState<'a>>,
}

pub fn read(text: &str, wanted: Wanted, visit: Visit) -> Result<Contents, Cause> {
    if !text.trim_start().starts_with('{') {
        return Err(serde_json::from_str::<IgnoredAny>(text).map_or_else(Cause::from, |_| Cause::Unrecognised));
    }
    let document = match serde_json::from_str::<Document>(text) {
        Ok(document) => document,
        // Outputs may be named `version` or `resources` too.
        Err(error) if error.is_data() => {
            let cause =
                |cause| if cause == Cause::Unrecognised { Cause::Unexpected { line: error.line() } } else { cause };
            return output_command(text).map_err(cause);
        }
        Err(error) => return Err(error.into()),
    };
    let outputs = match document.version {
        _ if document.encryption_version.is_some() => return Err(Cause::Encrypted { serial: document.serial }),
        Some(4) => {
            state_v4::visit(&document.resources.unwrap_or_default(), wanted, visit)?;
            document.outputs.unwrap_or_default()
        }
        Some(3) => state_v3::visit(document.modules.unwrap_or_default(), wanted, visit)?,
        Some(version) => return Err(Cause::Version(version)),
        None if document.format_version.is_some() => {
            match document.values.or(document.prior_state.and_then(|prior| prior.values)) {
                Some(values) => show::visit(values, wanted, visit)?,
                None => Outputs::new(),
            }
        }
        None => return output_command(text),
    };
    Ok(Contents {
        serial: document.serial,
        backend: document.backend,
        is_printout: document.version.is_none(),
        ..printed(outputs)
    })
}

fn printed(outputs: Outputs) -> Contents {
    Contents {
        sensitive_outputs: outputs
            .iter()
            .filter(|(_, output)| output.sensitive)
            .map(|(name, _)| name.clone())
            .collect(),
        outputs: outputs.into_iter().map(|(name, output)| (name, output.value)).collect(),
        serial: None,
        backend: None,
        is_printout: true,
    }
}

fn output_command(text: &str) -> Result<Contents, Cause> {
    #[derive(Deserialize)]
    struct Printed {
        value: Value,
        #[serde(default)]
        sensitive: bool,
        #[expect(dead_code, reason = "tells an output from any other object")]
        r#type: IgnoredAny,
    }
    let outputs: BTreeMap<String, Printed> = serde_json::from_str(text)?;
    Ok(printed(
        outputs
            .into_iter()
            .map(|(name, Printed { value, sensitive, .. })| (name, Output { value, sensitive }))
            .collect(),
    ))
}

fn address(module: Option<&str>, is_managed: bool, kind: &str, name: &str, index: Option<&Value>) -> String {
    let module = module.map_or(String::new(), |module| format!("{module}."));
    let index = index.map_or(String::new(), |index| format!("[{index}]"));
    format!("{module}{}{kind}.{name}{index}", if is_managed { "" } else { "data." })
}
