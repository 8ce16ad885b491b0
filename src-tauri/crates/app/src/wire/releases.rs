//! Commands on an open cluster and its releases.

use crate::clusters::ServerInfo;
use crate::releases::ReleaseDetail;
use crate::{ObjectHealth, Release, Workload};

commands! { app;
    server_info(context: String) -> ServerInfo = app.server_info(&context).await?;
    namespaces(context: String) -> Vec<String> = app.namespaces(&context).await?;
    releases(context: String) -> Vec<Release> = app.follow_releases(&context).await?;
    leave_cluster(context: String) -> () = app.leave_cluster(Some(&context));
    release(context: String, namespace: String, name: String, revision: Option<u32>, reveal: bool) -> ReleaseDetail =
        app.release(&context, &namespace, &name, revision, reveal).await?;
    release_history(context: String, namespace: String, name: String) -> Vec<Release> =
        app.release_history(&context, &namespace, &name).await?;
    release_health(context: String, namespace: String, name: String) -> Vec<ObjectHealth> =
        app.release_health(&context, &namespace, &name).await?;
    release_workloads(context: String, namespace: String, name: String) -> Vec<Workload> =
        app.release_workloads(&context, &namespace, &name).await?;
}
