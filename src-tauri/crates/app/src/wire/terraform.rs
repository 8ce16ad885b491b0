//! Commands that check a root module and run Terraform in it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fitout_runs::Line;

use crate::terraform::{ModuleChoice, ModuleView, PlanReview, ProvisionerStack, RootModule, RunView};

commands! { app;
    root_modules(source: PathBuf) -> Vec<RootModule> = app.root_modules(&source);
    module_of_state(state: PathBuf) -> Option<PathBuf> = app.module_of_state(&state);
    terraform(module: ModuleChoice) -> ModuleView = {
        // A run of the CLI may have lost its process since the app started.
        app.pick_up_runs(Some(&module.folder));
        app.show_module(&module)?
    };
    reveal_output(module: ModuleChoice, name: String) -> String = app.reveal_output(&module, &name)?;
    stack_from_provisioners(module: ModuleChoice, write: bool) -> ProvisionerStack =
        app.stack_from_provisioners(&module, write)?;
    runs() -> Vec<RunView> = app.runs();
    run_log(folder: PathBuf) -> Vec<Line> = app.run_log(&folder, None)?;
    start_run(module: ModuleChoice) -> PathBuf = app.start_run(&module)?;
    give_variables(folder: PathBuf, turn: u32, values: BTreeMap<String, String>) -> () =
        app.give_variables(&folder, turn, values)?;
    accept_stages(folder: PathBuf, turn: u32) -> () = app.accept_stages(&folder, turn)?;
    review_plan(folder: PathBuf, turn: u32) -> PlanReview = app.review_plan(&folder, turn).await?;
    apply_plan(folder: PathBuf, turn: u32, confirmation: Option<String>) -> () =
        app.apply_plan(&folder, turn, confirmation.as_deref())?;
    cancel_run(folder: PathBuf) -> () = app.cancel_run(&folder)?;
    dismiss_run(folder: PathBuf) -> () = app.dismiss_run(&folder);
}
