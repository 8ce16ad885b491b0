//! A root module with every module that it calls, as far as they are on the disk.

use std::collections::{BTreeMap, HashMap};
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fitout_platform::{files, folders};
use hcl_edit::expr::Expression;
use serde_json::Value;

use crate::Finding;
use crate::module::{self, LIMIT_MB, Module, literal};

/// Ends a module that calls itself.
const MOST_CALLS: usize = 2000;
const DEEPEST_CALL: usize = 16;

pub struct Node {
    pub module: Rc<Module>,
    /// By the name of the call. One that is not installed is absent.
    pub children: BTreeMap<String, Node>,
}

pub struct Configuration {
    pub root: Node,
    pub modules: BTreeMap<PathBuf, Rc<Module>>,
    /// Calls whose module `init` has yet to fetch.
    pub not_installed: Vec<String>,
    /// What variable files and the environment give the root's variables.
    pub given: HashMap<String, Given>,
    pub unreadable: Vec<Finding>,
}

pub enum Given {
    Expression(Expression),
    Json(Value),
    /// It has a value, which is not looked at.
    Hidden,
}

struct Loader {
    installed: HashMap<String, PathBuf>,
    modules: BTreeMap<PathBuf, Rc<Module>>,
    not_installed: Vec<String>,
    calls: usize,
}

/// Where `init` keeps modules, providers and the selected workspace.
pub fn data_folder(root: &Path) -> PathBuf {
    root.join(env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).unwrap_or(".terraform".into()))
}

pub fn is_variable_file(path: &Path) -> bool {
    [".tfvars", ".tfvars.json"].iter().any(|end| path.to_string_lossy().ends_with(end))
}

/// Its place among the files that Terraform reads unasked, if it is one.
pub fn automatic_rank(path: &Path) -> Option<u8> {
    let name = path.file_name()?.to_str()?;
    match name.strip_suffix(".json").unwrap_or(name) {
        "terraform.tfvars" => Some(0),
        name => name.ends_with(".auto.tfvars").then_some(1),
    }
}

pub fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_text(path, LIMIT_MB).ok()?).ok()
}

impl Configuration {
    pub fn load(folder: &Path, variable_files: &[PathBuf]) -> Self {
        let mut loader =
            Loader { installed: installed(folder), modules: BTreeMap::new(), not_installed: Vec::new(), calls: 0 };
        let root = loader.node(folder, &[]);
        let Loader { modules, not_installed, .. } = loader;
        let unreadable = modules.values().flat_map(|module| module.unreadable.clone()).collect();
        let is_in_environment = |name: &&String| env::var_os(format!("TF_VAR_{name}")).is_some();
        let given = root.module.variables.keys().filter(is_in_environment).map(|name| (name.clone(), Given::Hidden));
        let mut configuration = Self { given: given.collect(), root, modules, not_installed, unreadable };

        let mut automatic = module::files_in(folder).unwrap_or_default();
        automatic.retain(|path| automatic_rank(path).is_some());
        automatic.sort_by_key(|path| automatic_rank(path));
        automatic.iter().chain(variable_files).for_each(|file| configuration.read_variables(&folder.join(file)));
        configuration
    }

    fn read_variables(&mut self, path: &Path) {
        if path.extension().is_some_and(|extension| extension == "json") {
            if let Some(Value::Object(values)) = read_json(path) {
                self.given.extend(values.into_iter().map(|(name, value)| (name, Given::Json(value))));
            }
            return;
        }
        match module::parse(path) {
            Ok((body, _)) => self.given.extend(
                body.into_attributes().map(|value| (value.key.as_str().into(), Given::Expression(value.value))),
            ),
            Err(finding) => self.unreadable.push(*finding),
        }
    }
}

impl Loader {
    fn node(&mut self, folder: &Path, path: &[&str]) -> Node {
        let module = self.modules.entry(folder.into()).or_insert_with(|| Rc::new(Module::read(folder))).clone();
        let mut children = BTreeMap::new();
        for (name, call) in &module.calls {
            self.calls += 1;
            if self.calls > MOST_CALLS || path.len() >= DEEPEST_CALL {
                break;
            }
            let path = [path, &[name]].concat();
            let source = literal(&call.block.body, "source").unwrap_or_default().replace('\\', "/");
            let is_local = source.starts_with("./") || source.starts_with("../") || source == "..";
            let child = if is_local { Some(folder.join(source)) } else { self.installed.get(&path.join(".")).cloned() };
            match child.and_then(|child| folders::canonical(&child).ok()) {
                Some(child) => drop(children.insert(name.clone(), self.node(&child, &path))),
                None => self.not_installed.push(format!("module.{}", path.join(".module."))),
            }
        }
        Node { module, children }
    }
}

fn installed(root: &Path) -> HashMap<String, PathBuf> {
    let manifest = read_json(&data_folder(root).join("modules").join("modules.json")).unwrap_or_default();
    let entry = |module: &Value| Some((module["Key"].as_str()?.into(), root.join(module["Dir"].as_str()?)));
    manifest["Modules"].as_array().into_iter().flatten().filter_map(entry).collect()
}
