//! What the app tells its caller, unasked.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub enum Signal {
    Stale(Event),
    Notice(Notice),
}

/// Emitted to the window as the Tauri event `fitout`. Each says what went stale.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Event {
    Sources,
    Contexts,
    Releases {
        context: String,
    },
    /// Only the health in the list of releases.
    Workloads {
        context: String,
    },
    Installs,
    /// The files of the root module that was last shown.
    Terraform,
    Runs,
    /// A stack's file, offer or approval.
    Stack,
    #[serde(rename = "stack_runs")]
    StackRuns,
    /// Where the user must go to approve a sign-in.
    Invitation,
    Preferences,
    /// The window was hidden to keep its draft, or shown again. While hidden it must ask no cluster.
    Visibility {
        visible: bool,
    },
    /// The tray or a notification asks the window to show something.
    Show {
        place: Place,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "at", rename_all = "lowercase")]
pub enum Place {
    Cluster {
        id: String,
    },
    Install {
        id: u32,
    },
    Stack {
        cluster: String,
    },
    Contexts,
    /// The quick switcher, from the global shortcut.
    Switcher,
}

/// For a desktop notification, which a lock screen may show: it holds names and nothing else.
pub struct Notice {
    pub title: String,
    pub body: String,
    /// Where a click on it leads.
    pub place: Option<Place>,
}
