//! The window's commands, declared once. `cargo xtask codegen` writes their types to `ui/src/wire.ts`.

use std::path::PathBuf;
use std::sync::Arc;

use fitout_helm::{ListedChart, Repository};
use serde::Deserialize;
use serde_json::Value;

use crate::charts::{Chart, LocalChart};
use crate::releases::{ReleaseDetail, ServerInfo};
use crate::{
    App, ChartRef, Clutter, ConnectOptions, ConnectPlan, Contexts, Install, InstallRequest, Preferences, Problem,
    ProblemCode, Release, Result, Review, Source, Workload,
};

macro_rules! commands {
    ($app:ident; $($name:ident($($field:ident: $type:ty),*) -> $response:ty = $body:expr;)*) => {
        /// Some commands block on the disk or on a lock, so call it where that is allowed.
        pub async fn call($app: &Arc<App>, command: &str, request: Value) -> Result<Value> {
            let internal = |what: &str| Problem::new(ProblemCode::Internal, format!("The window's command {command} {what}."));
            match command {
                $(stringify!($name) => {
                    #[derive(Deserialize)]
                    #[serde(rename_all = "camelCase")]
                    struct Request { $($field: $type),* }
                    let Request { $($field),* } = serde_json::from_value(request).map_err(|_| internal("is malformed"))?;
                    let response: $response = $body;
                    serde_json::to_value(response).map_err(|_| internal("has an answer that cannot be sent"))
                })*
                _ => Err(internal("is unknown")),
            }
        }

        #[cfg(test)]
        fn declare_commands(writer: &mut typescript::Writer) {
            $(
                let fields = [$((stringify!($field), writer.name::<$type>())),*];
                let response = writer.name::<$response>();
                writer.command(stringify!($name), &fields, &response);
            )*
        }
    };
}

commands! { app;
    sources() -> Vec<Source> = app.sources()?;
    add_source(path: PathBuf) -> PathBuf = app.add_source(&path)?;
    remove_source(path: PathBuf) -> () = app.remove_source(&path)?;
    set_remote(id: PathBuf, enabled: bool) -> () = app.set_remote(&id, enabled)?;
    check_sources() -> () = app.check_sources_as_asked();
    plan_connect(cluster: String, admin: bool) -> ConnectPlan = app.plan_connect(&app.watched(), Some(&cluster), admin)?;
    connect(cluster: String, admin: bool, make_current: bool, approved: Vec<String>) -> String =
        app.connect(&app.watched(), Some(&cluster), &ConnectOptions { admin, make_current, approved })?;

    contexts() -> Contexts = app.contexts(&app.watched());
    recent_contexts() -> Vec<String> = app.recent_contexts();
    use_context(name: String) -> () = app.use_context(&name)?;
    rename_context(name: String, to: String) -> () = app.rename_context(&name, &to)?;
    set_namespace(name: String, namespace: String) -> () = app.set_namespace(&name, &namespace)?;
    remove_contexts(names: Vec<String>) -> () = app.remove_contexts(&names)?;
    set_production(name: String, production: bool) -> () = app.set_production(&name, production)?;
    import_file(path: PathBuf) -> Vec<String> = app.import_file(&path)?;
    import_text(text: String) -> Vec<String> = app.import_text(&text)?;
    export_context(name: String, path: PathBuf) -> () = app.export_context_to(&name, &path)?;
    clutter() -> Vec<Clutter> = app.clutter(&app.watched())?;
    tidy(entries: Vec<Clutter>) -> () = app.tidy(&entries)?;
    undo() -> String = app.undo()?;
    open_terminal(name: String) -> () = app.open_terminal(&name)?;
    return_in(minutes: u32) -> () = app.return_in(minutes)?;
    cancel_return() -> () = app.cancel_return();

    preferences() -> Preferences = app.preferences()?;
    set_start_at_login(enabled: bool) -> () = app.set_start_at_login(enabled)?;
    set_shortcut(shortcut: Option<String>) -> () = app.set_shortcut(shortcut)?;
    set_unsaved(unsaved: bool) -> () = app.set_unsaved(unsaved);

    server_info(context: String) -> ServerInfo = app.server_info(&context).await?;
    namespaces(context: String) -> Vec<String> = app.namespaces(&context).await?;
    releases(context: String) -> Vec<Release> = app.follow_releases(&context).await?;
    leave_cluster(context: String) -> () = app.leave_cluster(Some(&context));
    release(context: String, namespace: String, name: String, revision: Option<u32>, reveal: bool) -> ReleaseDetail =
        app.release(&context, &namespace, &name, revision, reveal).await?;
    release_history(context: String, namespace: String, name: String) -> Vec<Release> =
        app.release_history(&context, &namespace, &name).await?;
    release_workloads(context: String, namespace: String, name: String) -> Vec<Workload> =
        app.release_workloads(&context, &namespace, &name).await?;

    repositories() -> Vec<Repository> = app.repositories()?;
    repository_charts(repo: String) -> Vec<ListedChart> = app.repository_charts(&repo).await?;
    local_charts() -> Vec<LocalChart> = app.local_charts()?;
    open_chart(chart: ChartRef) -> Chart = app.open_chart(&chart).await?;
    check_values(values: String) -> () = app.check_values(&values)?;
    review_install(install: InstallRequest) -> Review = app.review_install(install).await?;
    start_install(review: u32, confirmation: Option<String>) -> u32 =
        app.start_install(review, confirmation.as_deref()).await?;
    installs() -> Vec<Install> = app.installs();
    cancel_install(id: u32) -> () = app.cancel_install(id);
    dismiss_install(id: u32) -> () = app.dismiss_install(id);
}

#[cfg(test)]
mod typescript;
