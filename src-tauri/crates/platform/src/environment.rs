//! What the user's login shell exports. A launcher gives an app none of it, except on Windows.

/// Starts this program again with the shell's variables added, if it has any to add. Call it first of all.
pub fn adopt_login_shell() {
    #[cfg(unix)]
    unix::adopt();
}

#[cfg(unix)]
mod unix {
    use std::env;
    use std::ffi::{OsStr, OsString};
    use std::io::{self, IsTerminal, Read};
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, kill_process_group};

    use crate::{folders, process, shell};

    /// Set once that is done. A user may set it, to keep the shell from being run.
    const ADOPTED: &str = "FITOUT_LOGIN_SHELL";
    const PATIENCE: Duration = Duration::from_secs(5);
    /// Start-up files print what they like, so the list is set off by a mark. Every shell reads this line alike.
    const SCRIPT: &str =
        "/usr/bin/env printf '\\000fitout\\000'; /usr/bin/env -0; /usr/bin/env printf '\\000fitout\\000'";
    const MARK: &[u8] = b"fitout";
    /// The shell's own, and those that would change how the window is loaded or drawn.
    const NAMES_LEFT: [&str; 5] = ["_", "PWD", "OLDPWD", "SHLVL", "TERM"];
    const PREFIXES_LEFT: [&str; 6] = ["LD_", "DYLD_", "GTK_", "GDK_", "GIO_", "WEBKIT_"];

    pub fn adopt() {
        if env::var_os(ADOPTED).is_some() || io::stdin().is_terminal() || io::stderr().is_terminal() {
            return;
        }
        let added = additions(&exported().unwrap_or_default(), |name| env::var_os(name));
        if let Some(program) = env::current_exe().ok().filter(|_| !added.is_empty()) {
            _ = Command::new(program).args(env::args_os().skip(1)).envs(added).env(ADOPTED, "1").exec();
        }
    }

    /// A socket, unlike a pipe, can be read with a time limit and no second thread.
    fn exported() -> io::Result<Vec<u8>> {
        let (mut ours, theirs) = UnixStream::pair()?;
        let program = shell::users_shell();
        let mut command = process::command(&program).into_std();
        // Most people export in the file that only an interactive shell reads. In the background of a console, such a
        // shell would stop and wait to be in front.
        command.args(std::fs::File::open("/dev/tty").is_err().then_some("-i"));
        // The C shells take -l only on its own.
        command.args((!program.ends_with("csh") && !program.ends_with("tcsh")).then_some("-l"));
        command.args(["-c", SCRIPT]).env(ADOPTED, "1").current_dir(folders::home());
        let mut shell = command.stdout(OwnedFd::from(theirs)).stderr(Stdio::null()).spawn()?;
        drop(command);
        let (deadline, mut printed, mut buffer) = (Instant::now() + PATIENCE, Vec::new(), [0; 8192]);
        // An agent that the shell started may keep the socket open, so the second mark is the end.
        while variables(&printed).is_none() {
            let left = deadline.saturating_duration_since(Instant::now());
            match ours.set_read_timeout(Some(left)).and_then(|()| ours.read(&mut buffer)) {
                Ok(count @ 1..) => printed.extend(&buffer[..count]),
                _ => {
                    kill_process_group(Pid::from_child(&shell), Signal::KILL).ok();
                    break;
                }
            }
        }
        shell.kill().ok();
        shell.wait().map(|_| printed)
    }

    fn variables(printed: &[u8]) -> Option<Vec<&[u8]>> {
        let items: Vec<_> = printed.split(|byte| *byte == 0).collect();
        let mut parts = items.split(|item| *item == MARK);
        let list = parts.nth(1)?;
        parts.next().map(|_| list.to_vec())
    }

    /// What the launcher set stays. To PATH, the shell's other folders are added in front.
    fn additions(printed: &[u8], present: impl Fn(&str) -> Option<OsString>) -> Vec<(String, OsString)> {
        let addition = |item: &[u8]| {
            let (name, value) = item.split_at(item.iter().position(|byte| *byte == b'=')?);
            let (name, value) = (str::from_utf8(name).ok()?, OsStr::from_bytes(&value[1..]));
            let is_left = NAMES_LEFT.contains(&name) || PREFIXES_LEFT.iter().any(|prefix| name.starts_with(prefix));
            let value = match present(name) {
                _ if is_left || name == ADOPTED => return None,
                None => value.to_owned(),
                Some(ours) if name == "PATH" => {
                    let known: Vec<_> = env::split_paths(&ours).collect();
                    let new = env::split_paths(value).filter(|folder| !known.contains(folder));
                    env::join_paths(new.chain(known.clone())).ok().filter(|joined| *joined != ours)?
                }
                Some(_) => return None,
            };
            Some((name.to_owned(), value))
        };
        variables(printed).unwrap_or_default().into_iter().filter_map(addition).collect()
    }

    #[test]
    fn the_shell_adds_to_what_the_launcher_set() {
        let list = b"Hello=you\0fitout\0PATH=/usr/bin:/brew\0KUBECONFIG=a=b\nc\0HOME=/other\0LD_PRELOAD=x\0";
        let present = |name: &str| {
            [("PATH", "/usr/bin"), ("HOME", "/home")].iter().find(|set| set.0 == name).map(|set| set.1.into())
        };
        let added = additions(&[&list[..], b"\0fitout\0Bye=you"].concat(), present);
        assert_eq!(added, [("PATH".into(), "/brew:/usr/bin".into()), ("KUBECONFIG".into(), "a=b\nc".into())]);
        assert_eq!(additions(list, present), []);
    }
}
