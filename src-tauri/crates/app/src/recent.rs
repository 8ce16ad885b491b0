//! Holds the last few things that a caller refers to by id, so that a long run of the app piles nothing up.

use std::collections::BTreeMap;

const KEPT: usize = 24;

pub struct Recent<T> {
    last_id: u32,
    items: BTreeMap<u32, T>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { last_id: 0, items: BTreeMap::new() }
    }
}

impl<T> Recent<T> {
    pub fn add(&mut self, item: T) -> u32 {
        self.last_id += 1;
        self.items.insert(self.last_id, item);
        if self.items.len() > KEPT {
            self.items.pop_first();
        }
        self.last_id
    }

    pub fn get(&self, id: u32) -> Option<&T> {
        self.items.get(&id)
    }
}
