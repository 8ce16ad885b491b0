//! Commands that find, review and install a chart.

use fitout_helm::{Login, Versions};

use crate::charts::{Chart, ChartSearch, LocalChart, Publisher};
use crate::{ChartQuery, ChartRef, FoundChart, Install, InstallRequest, Problem, Review};

commands! { app;
    search_charts(query: ChartQuery) -> ChartSearch = app.search_charts(&query).await?;
    search_hub(text: String) -> Vec<FoundChart> = app.search_hub(&text).await?;
    update_repositories() -> Vec<Problem> = app.update_repositories(false).await?;
    publisher(chart: ChartRef) -> Option<Publisher> = app.publisher(&chart)?;
    add_publisher(publisher: Publisher, login: Option<Login>) -> () = app.add_publisher(&publisher, login.as_ref()).await?;
    chart_versions(chart: ChartRef) -> Option<Versions> = app.chart_versions(&chart).await?;
    release_source(context: String, namespace: String, name: String) -> Option<ChartRef> =
        app.release_source(&context, &namespace, &name).await?;
    local_charts() -> Vec<LocalChart> = app.local_charts()?;
    open_chart(chart: ChartRef) -> Chart = app.open_chart(&chart).await?;
    review_install(install: InstallRequest) -> Review = app.review_install(install).await?;
    start_install(review: u32, confirmation: Option<String>) -> u32 =
        app.start_install(review, confirmation.as_deref()).await?;
    installs() -> Vec<Install> = app.installs();
    look_again(id: u32) -> () = app.look_again(id).await;
    cancel_install(id: u32) -> () = app.cancel_install(id);
    dismiss_install(id: u32) -> () = app.dismiss_install(id);
}
