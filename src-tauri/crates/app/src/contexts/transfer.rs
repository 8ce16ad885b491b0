//! Imports contexts from other kubeconfigs, and exports them one by one.

use std::path::Path;

use fitout_kubeconfig::{Error, Kubeconfig};
use fitout_platform::files::Replacement;
use fitout_platform::folders;

use super::edit::summary;
use crate::{App, Problem, ProblemCode, Result};

impl App {
    /// Returns the names that the new contexts got. A path of `-` is standard input.
    pub fn import_file(&self, path: &Path) -> Result<Vec<String>> {
        self.import(&Kubeconfig::open(&folders::canonical(path).unwrap_or_else(|_| path.into()))?)
    }

    pub fn import_text(&self, text: &str) -> Result<Vec<String>> {
        self.import(&Kubeconfig::parse(text, Path::new("The pasted text"))?)
    }

    fn import(&self, other: &Kubeconfig) -> Result<Vec<String>> {
        if other.contexts().is_empty() {
            return Err(Problem::new(ProblemCode::Kubeconfig, "It holds no contexts.")
                .hint("Give a kubeconfig. For Terraform state, use Connect."));
        }
        self.edit(|config| {
            let names: Vec<_> = config.import(other)?.into_iter().map(|(_, name)| name).collect();
            let label = format!("Import {}", summary(&names));
            Ok((names, label))
        })
    }

    /// A whole kubeconfig for one context, credentials included.
    pub fn export_context(&self, name: &str) -> Result<String> {
        Ok(self.kubeconfig.read()?.context(name)?.connection()?.with_files_embedded()?.standalone_text(name))
    }

    /// The file is owner-only, and never one of the user's own kubeconfigs.
    pub fn export_context_to(&self, name: &str, path: &Path) -> Result<()> {
        let real = |path: &Path| folders::canonical(path).unwrap_or_else(|_| folders::absolute(path));
        if self.kubeconfig.files().iter().any(|file| real(file) == real(path)) {
            return Err(Problem::new(ProblemCode::Invalid, format!("{} is your own kubeconfig.", path.display()))
                .hint("Choose another file."));
        }
        let written =
            Replacement::prepare_private(&real(path), &self.export_context(name)?).and_then(Replacement::commit);
        Ok(written.map_err(|cause| Error::Write { path: path.into(), cause })?)
    }
}
