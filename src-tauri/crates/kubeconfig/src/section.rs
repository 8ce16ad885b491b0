//! The three lists of a kubeconfig.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Cluster,
    Context,
    User,
}

impl Section {
    pub(crate) const ALL: [Self; 3] = [Self::Cluster, Self::Context, Self::User];

    pub(crate) fn list(self) -> &'static str {
        match self {
            Self::Cluster => "clusters",
            Self::Context => "contexts",
            Self::User => "users",
        }
    }

    /// The key of an entry's content, and of a context's reference to it.
    pub fn body(self) -> &'static str {
        self.list().trim_end_matches('s')
    }

    pub(crate) fn entries(self, config: &Value) -> &[Value] {
        config[self.list()].as_array().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn entries_mut(self, config: &mut Value) -> &mut Vec<Value> {
        let list = &mut config[self.list()];
        if !list.is_array() {
            *list = Value::Array(Vec::new());
        }
        list.as_array_mut().expect("it was just made a list")
    }
}
