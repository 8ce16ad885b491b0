//! A progress bar under the lines on stderr. It is drawn only on a terminal, and has no colour.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(200);

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// It is wiped when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    /// `unit` follows the count, as in `4/6 ready`.
    pub fn new(unit: &'static str) -> Self {
        let style = ProgressStyle::with_template("{elapsed:>7}  {bar:24} {pos}/{len} {msg}");
        Self(
            SCREEN.add(
                ProgressBar::no_length().with_style(style.expect("the template is a constant")).with_message(unit),
            ),
        )
    }

    pub fn set(&self, done: usize, total: usize) {
        if total > 0 {
            // Its clock must run on while nothing else changes.
            if self.0.length().is_none() {
                self.0.enable_steady_tick(TICK);
            }
            self.0.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Takes any bar off the screen while something else is printed.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    SCREEN.suspend(print)
}
