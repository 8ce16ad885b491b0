mod change;
pub mod check;
pub mod clusters;
pub mod contexts;
pub mod install;
pub mod releases;
pub mod search;
pub mod terraform;
pub mod values;
