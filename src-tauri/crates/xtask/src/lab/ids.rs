//! The lab's user and group ids.
//!
//! Containers need a whole range of ids, which an ordinary process cannot map by itself. The lab's
//! root is never the machine's, so the node cannot change the machine's cgroups or sysctls.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{getgid, getuid};

use crate::process::{Run, announce};

const RANGE: u32 = 65_536;
/// Above the ranges that `useradd` and systemd hand out.
const SPARE_IDS: u32 = 1_900_000_000;

/// Where the right to map a range comes from.
pub enum Privilege {
    Root,
    Subordinate { first_uid: u32, first_gid: u32 },
    Sudo,
}

impl Privilege {
    pub fn find() -> Result<Self> {
        if getuid().is_root() {
            return Ok(Self::Root);
        }
        let obstacle = match Self::subordinate() {
            Ok(privilege) => return Ok(privilege),
            Err(obstacle) => obstacle,
        };
        announce("Using sudo to create the lab's namespaces");
        if let Err(refusal) = Command::new("sudo").arg("true").read() {
            bail!("the lab needs either subordinate ids or sudo.\n\n{obstacle:#}\n\nsudo: {refusal:#}");
        }
        Ok(Self::Sudo)
    }

    fn subordinate() -> Result<Self> {
        let user = Command::new("id").arg("-un").read()?;
        let first = |file| {
            let table = fs::read_to_string(file).unwrap_or_default();
            first_id(&table, &user, getuid().as_raw()).with_context(|| {
                format!(
                    "{file} gives {user} no range of {RANGE} ids. An administrator can add a free \
                     one, such as:\n  \
                     usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 {user}"
                )
            })
        };
        let (first_uid, first_gid) = (first("/etc/subuid")?, first("/etc/subgid")?);
        Command::new("unshare").args(["--map-root-user", "--net", "--mount", "true"]).read().context(
            "This system keeps ordinary users from using user namespaces. On Ubuntu the setting is \
             kernel.apparmor_restrict_unprivileged_userns; elsewhere, user.max_user_namespaces",
        )?;
        Ok(Self::Subordinate { first_uid, first_gid })
    }

    /// Words to put before the command that creates the namespaces.
    pub fn launcher(&self) -> Vec<String> {
        let Self::Sudo = self else { return Vec::new() };
        // The user creates the namespaces, and so may enter them later without sudo. The capability
        // is what a system that restricts user namespaces asks for.
        let (uid, gid) = (getuid().as_raw(), getgid().as_raw());
        let words = format!(
            "sudo --non-interactive setpriv --reuid={uid} --regid={gid} --init-groups \
             --inh-caps=+sys_admin --ambient-caps=+sys_admin"
        );
        words.split(' ').map(String::from).collect()
    }

    pub fn map_ids(&self, pid: u32) -> Result<()> {
        let (first_uid, first_gid) = match *self {
            Self::Subordinate { first_uid, first_gid } => (first_uid, first_gid),
            Self::Root | Self::Sudo => (SPARE_IDS, SPARE_IDS),
        };
        self.map(pid, "uid", first_uid, getuid().as_raw())?;
        self.map(pid, "gid", first_gid, getgid().as_raw())
    }

    fn map(&self, pid: u32, kind: &str, first: u32, own: u32) -> Result<()> {
        let file = format!("/proc/{pid}/{kind}_map");
        match self {
            Self::Root => {
                fs::write(&file, format!("0 {first} {RANGE}\n")).with_context(|| format!("cannot write {file}"))?
            }
            Self::Subordinate { .. } => {
                let mut helper = Command::new(format!("new{kind}map"));
                helper.arg(pid.to_string()).args(map_keeping(own, first).split_whitespace()).read()?;
            }
            Self::Sudo => {
                let mut tee = Command::new("sudo");
                tee.args(["--non-interactive", "tee", &file]);
                let mut tee = tee.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
                tee.stdin.take().expect("piped").write_all(map_keeping(own, first).as_bytes())?;
                ensure!(tee.wait()?.success(), "cannot write {file} through sudo");
            }
        }
        Ok(())
    }
}

/// The start of the user's first large enough range in `/etc/subuid` or `/etc/subgid`.
fn first_id(table: &str, user: &str, uid: u32) -> Option<u32> {
    table.lines().find_map(|line| {
        let [owner, first, count] = line.trim().split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let ours = owner == user || owner.parse() == Ok(uid);
        first.parse().ok().filter(|_| ours && count.parse().is_ok_and(|count: u32| count >= RANGE))
    })
}

/// Maps the lab's ids onto those from `first`, except that `own` stays itself: D-Bus refuses a
/// client whose idea of its id differs from the bus's.
fn map_keeping(own: u32, first: u32) -> String {
    let below = own.min(RANGE);
    let above = RANGE.saturating_sub(own + 1);
    let rows = [(0, first, below), (own, own, 1), (below + 1, first + below + 1, above)];
    let rows = rows.into_iter().filter(|(_, _, count)| *count > 0);
    rows.map(|(inside, outside, count)| format!("{inside} {outside} {count}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_id_is_kept() {
        assert_eq!(map_keeping(1000, 100_000), "0 100000 1000\n1000 1000 1\n1001 101001 64535\n");
        assert_eq!(map_keeping(70_000, 100_000), "0 100000 65536\n70000 70000 1\n");
    }

    #[test]
    fn a_range_is_found_by_name_or_number_and_must_be_large_enough() {
        let table = "# ranges\nann:100000:1000\nann:200000:65536\n1001:300000:65536\n";
        assert_eq!(first_id(table, "ann", 1000), Some(200_000));
        assert_eq!(first_id(table, "bob", 1001), Some(300_000));
        assert_eq!(first_id(table, "eve", 1002), None);
    }
}
