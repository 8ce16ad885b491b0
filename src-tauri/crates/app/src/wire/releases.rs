//! Commands on an open cluster and its releases.

use fitout_cluster::{ClusterEvent, LogPage};

use crate::clusters::ServerInfo;
use crate::releases::Forward;
use crate::values::MovedBinding;
use crate::{
    Comparison, DiffSection, Drift, Overview, Release, ReleaseDetail, ReleaseId, RepairRequest, RepairReview, Update,
};

commands! { app;
    server_info(context: String) -> ServerInfo = app.server_info(&context).await?;
    namespaces(context: String) -> Vec<String> = app.namespaces(&context).await?;
    releases(context: String) -> Vec<Release> = app.follow_releases(&context).await?.releases;
    release_scope(context: String) -> Option<Vec<String>> = app.followed(&context).and_then(|listing| listing.confined_to);
    release_updates(context: String) -> Vec<Update> =
        app.updates(&context, &app.followed(&context).unwrap_or_default().releases).await?;
    compare_releases(contexts: Vec<String>) -> Comparison = app.compare_releases(contexts).await;
    leave_cluster(context: String) -> () = app.leave_cluster(Some(&context));
    release(context: String, namespace: String, name: String, revision: Option<u32>, reveal: bool) -> ReleaseDetail =
        app.release(&context, &namespace, &name, revision, reveal).await?;
    release_history(context: String, namespace: String, name: String) -> Vec<Release> =
        app.release_history(&ReleaseId { context, namespace, name }).await?;
    release_diff(context: String, namespace: String, name: String, from: u32, to: u32, reveal: bool) -> Vec<DiffSection> =
        app.release_diff(&ReleaseId { context, namespace, name }, (Some(from), Some(to)), reveal).await?;
    release_overview(context: String, namespace: String, name: String) -> Overview =
        app.release_overview(&ReleaseId { context, namespace, name }).await?;
    release_drift(context: String, namespace: String, name: String) -> Drift =
        app.release_drift(&ReleaseId { context, namespace, name }).await?;
    moved_bindings(context: String, namespace: String, name: String) -> Vec<MovedBinding> =
        app.moved_bindings(&context, &namespace, &name).await?;
    release_events(context: String, namespace: String, name: String) -> Vec<ClusterEvent> =
        app.release_events(&ReleaseId { context, namespace, name }).await?;
    release_logs(context: String, namespace: String, name: String, reader: String, cursor: u32) -> LogPage =
        app.release_logs(&ReleaseId { context, namespace, name }, reader, cursor).await?;
    forwards(context: String, namespace: String, name: String) -> Vec<Forward> =
        app.forwards(&ReleaseId { context, namespace, name });
    start_forward(context: String, namespace: String, name: String, service: String, port: u16) -> Forward =
        app.start_forward(&ReleaseId { context, namespace, name }, service, port).await?;
    stop_forward(local: u16) -> () = app.stop_forward(local);
    review_repair(context: String, namespace: String, name: String, request: RepairRequest) -> RepairReview =
        app.review_repair(&ReleaseId { context, namespace, name }, request).await?;
    start_repair(review: u32, name: Option<String>, context: Option<String>) -> u32 =
        app.start_repair(review, name.as_deref(), context.as_deref()).await?;
}
