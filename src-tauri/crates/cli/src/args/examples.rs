//! The examples under each command's help.

use clap::Command;

const EXAMPLES: &[(&str, &[&str])] = &[
    ("clusters", &["clusters ~/infra", "clusters s3://my-state/prod.tfstate --json"]),
    ("watch", &["watch ~/infra --json"]),
    ("sources", &["sources add ~/infra"]),
    ("kubeconfig", &["kubeconfig . --cluster prod-eu"]),
    ("connect", &["connect . --use", "connect . --cluster prod-eu"]),
    ("contexts", &["contexts", "contexts production prod-eu"]),
    ("use", &["use prod-eu", "use -"]),
    ("import", &["import ~/Downloads/config"]),
    ("undo", &["undo"]),
    ("shell", &["shell prod-eu"]),
    ("token", &["token eks --cluster prod-eu --region eu-west-1"]),
    ("login", &["login --context prod-eu"]),
    ("logout", &["logout --context prod-eu"]),
    ("identities", &["identities . --cluster prod-eu"]),
    ("proxy", &["proxy socks5://localhost:1080 --context prod-eu"]),
    ("capture", &["capture --context prod-eu"]),
    ("doctor", &["doctor --context prod-eu"]),
    ("search", &["search traefik", "search postgres --hub"]),
    ("values", &["values traefik/traefik service", "values traefik/traefik --recipe"]),
    ("install", &["install web ./charts/web -n web -f web.yaml", "install web oci://example.com/web --dry-run"]),
    ("releases", &["releases", "releases -n web --json"]),
    ("release", &["release history web -n web", "release rollback web -n web"]),
    ("plan", &["plan", "plan infra/fitout.yaml"]),
    ("apply", &["apply --yes"]),
    ("export", &["export --to helmfile"]),
    ("teardown", &["teardown"]),
    ("schema", &["schema"]),
    ("check", &["check infra/prod"]),
    ("terraform", &["terraform plan", "terraform apply infra/prod"]),
    ("diagnostics", &["diagnostics"]),
    ("completions", &["completions zsh"]),
];

pub fn with_examples(command: Command) -> Command {
    EXAMPLES.iter().fold(command, |command, (name, lines)| {
        let help = lines.iter().fold("Examples:".to_owned(), |help, line| format!("{help}\n  fitout {line}"));
        command.mut_subcommand(name, |subcommand| subcommand.after_help(help))
    })
}

#[test]
fn every_command_has_examples_that_parse() {
    let command = super::parser();
    for subcommand in command.get_subcommands() {
        assert!(subcommand.get_after_help().is_some(), "{} has no example", subcommand.get_name());
    }
    for line in EXAMPLES.iter().flat_map(|(_, lines)| *lines) {
        let parsed = command.clone().try_get_matches_from(["fitout"].into_iter().chain(line.split(' ')));
        assert!(parsed.is_ok(), "{line}: {}", parsed.unwrap_err());
    }
}
