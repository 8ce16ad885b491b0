//! What each job needs on the machine. Every step is quick and silent when nothing is missing.

pub mod npm;
#[cfg(target_os = "linux")]
pub mod system;
pub mod tools;

use anyhow::Result;

pub fn for_compiling() -> Result<()> {
    #[cfg(target_os = "linux")]
    system::install(&[system::BUILD])?;
    Ok(())
}

pub fn for_building() -> Result<()> {
    npm::require_node()?;
    for_compiling()?;
    npm::install()
}

/// Returns the prefix that holds the lab's tools.
#[cfg(target_os = "linux")]
pub fn for_lab() -> Result<std::path::PathBuf> {
    let tools = tools::lab()?;
    system::install(&[system::LAB])?;
    Ok(tools)
}

#[cfg(target_os = "linux")]
pub fn for_journeys() -> Result<()> {
    tools::lab()?;
    tools::backends()?;
    tools::peers()?;
    tools::exports()?;
    system::install(&[system::LAB, system::REGISTRY, system::FAULTS, system::DESKTOP])
}
