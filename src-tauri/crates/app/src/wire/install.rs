//! Commands that find, review and install a chart.

use fitout_helm::{ListedChart, Repository};

use crate::charts::{Chart, LocalChart};
use crate::{ChartRef, Install, InstallRequest, Review};

commands! { app;
    repositories() -> Vec<Repository> = app.repositories()?;
    repository_charts(repo: String) -> Vec<ListedChart> = app.repository_charts(&repo).await?;
    local_charts() -> Vec<LocalChart> = app.local_charts()?;
    open_chart(chart: ChartRef) -> Chart = app.open_chart(&chart).await?;
    review_install(install: InstallRequest) -> Review = app.review_install(install).await?;
    start_install(review: u32, confirmation: Option<String>) -> u32 =
        app.start_install(review, confirmation.as_deref()).await?;
    installs() -> Vec<Install> = app.installs();
    cancel_install(id: u32) -> () = app.cancel_install(id);
    dismiss_install(id: u32) -> () = app.dismiss_install(id);
}
