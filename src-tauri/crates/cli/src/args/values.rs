//! Options of `values`.

use clap::Args;

use super::Format;

#[derive(Args)]
pub struct ValuesArgs {
    /// A folder, an archive, REPO/NAME, oci://… or a URL
    pub chart: String,
    /// Only the settings that have these words in their path or description
    #[arg(conflicts_with = "recipe")]
    pub words: Vec<String>,
    /// The repository that holds CHART, by name or URL
    #[arg(long)]
    pub repo: Option<String>,
    /// The chart's version [default: the latest]
    #[arg(long)]
    pub version: Option<String>,
    /// Print the values that this add-on's recipe finds in Terraform state, for `install -f`
    #[arg(long, conflicts_with = "json")]
    pub recipe: bool,
    /// The Terraform address to take, where the recipe finds several
    #[arg(long, value_name = "ADDRESS", requires = "recipe")]
    pub choose: Vec<String>,
    /// The cluster that the recipe is for [default: the current context]
    #[arg(long, value_name = "NAME", requires = "recipe")]
    pub context: Option<String>,
    #[command(flatten)]
    pub format: Format,
}
