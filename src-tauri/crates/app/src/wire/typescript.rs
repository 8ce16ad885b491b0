//! Writes the commands, and every type that they reach, as TypeScript.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use ts_rs::{Config, TS, TypeVisitor};

use crate::{Event, Problem};

#[derive(Default)]
pub struct Writer {
    config: Config,
    declarations: BTreeMap<String, String>,
    commands: String,
}

impl Writer {
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub fn command(&mut self, name: &str, fields: &[(&str, String)], response: &str) {
        let fields: Vec<_> = fields.iter().map(|(field, kind)| format!("{}: {kind}", camel_case(field))).collect();
        let request =
            if fields.is_empty() { "Record<string, never>".into() } else { format!("{{ {} }}", fields.join("; ")) };
        self.commands += &format!("  {name}: {{ request: {request}; response: {response} }};\n");
    }
}

impl TypeVisitor for Writer {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() && !self.declarations.contains_key(&T::ident(&self.config)) {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(T::ident(&self.config), declaration.replace(" \n", "\n"));
            T::visit_dependencies(self);
        }
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

#[test]
fn wire_types_are_current() {
    let mut writer = Writer::default();
    writer.visit::<Event>();
    writer.visit::<Problem>();
    super::declare_commands(&mut writer);
    let text = format!(
        "// Written by `cargo xtask codegen` from the Rust types.\n\n{}\n\
         /** `invoke(\"call\", {{ command, request }})` resolves to `response` or rejects with a `Problem`. */\n\
         export type Commands = {{\n{}}};\n",
        writer.declarations.into_values().collect::<Vec<_>>().join("\n"),
        writer.commands,
    );
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/wire.ts");
    if env::var_os("FITOUT_UPDATE_WIRE").is_some() {
        fs::write(&file, &text).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap().replace("\r\n", "\n") == text, "run `cargo xtask codegen`");
}
