//! Commands that connect to a cluster.

use crate::{ConnectOptions, ConnectPlan};

commands! { app;
    plan_connect(cluster: String, admin: bool) -> ConnectPlan = app.plan_connect(&app.watched(), Some(&cluster), admin)?;
    connect(cluster: String, admin: bool, make_current: bool, approved: Vec<String>) -> String =
        app.connect(&app.watched(), Some(&cluster), &ConnectOptions { admin, make_current, approved })?;
}
