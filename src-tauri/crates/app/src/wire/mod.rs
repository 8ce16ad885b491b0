//! The window's commands, each declared once. `cargo xtask codegen` writes their types to `ui/src/wire.ts`.

use std::sync::Arc;

use serde_json::Value;

use crate::{App, Problem, ProblemCode, Result};

/// Declares the commands of one area: `name(field: Type) -> Response = body;`.
macro_rules! commands {
    ($app:ident; $($name:ident($($field:ident: $type:ty),*) -> $response:ty = $body:expr;)*) => {
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        pub async fn call($app: &super::Arc<super::App>, command: &str, request: super::Value) -> crate::Result<super::Value> {
            match command {
                $(stringify!($name) => {
                    #[derive(serde::Deserialize)]
                    #[serde(rename_all = "camelCase")]
                    struct Request { $($field: $type),* }
                    let Request { $($field),* } =
                        serde_json::from_value(request).map_err(|_| super::fault(command, "is malformed"))?;
                    let response: $response = $body;
                    serde_json::to_value(response).map_err(|_| super::fault(command, "has an answer that cannot be sent"))
                })*
                _ => Err(super::fault(command, "is unknown")),
            }
        }

        #[cfg(test)]
        pub fn declare(writer: &mut super::typescript::Writer) {
            $(
                let fields = [$((stringify!($field), writer.name::<$type>())),*];
                let response = writer.name::<$response>();
                writer.command(stringify!($name), &fields, &response);
            )*
        }
    };
}

macro_rules! areas {
    ($($area:ident),*) => {
        /// Some commands block on the disk or on a lock, so call it where that is allowed.
        pub async fn call(app: &Arc<App>, command: &str, request: Value) -> Result<Value> {
            $(if $area::NAMES.contains(&command) {
                let result = Box::pin($area::call(app, command, request)).await;
                return result.inspect_err(|problem| crate::diagnostics::log_failure(command, problem));
            })*
            Err(fault(command, "is unknown"))
        }

        #[cfg(test)]
        fn declare_commands(writer: &mut typescript::Writer) {
            $($area::declare(writer);)*
        }
    };
}

mod connection;
mod contexts;
mod install;
mod preferences;
mod releases;
mod sources;
mod stack;
mod terraform;
#[cfg(test)]
mod typescript;
mod values;

areas!(sources, connection, contexts, preferences, releases, install, values, stack, terraform);

fn fault(command: &str, what: &str) -> Problem {
    Problem::new(ProblemCode::Internal, format!("The window's command {command} {what}."))
}
