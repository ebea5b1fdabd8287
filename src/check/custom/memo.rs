//! What was compiled from a text, kept for the next resource. Nothing is compiled before a value needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

pub(super) struct Memo<T> {
    compile: fn(&str) -> T,
    compiled: RwLock<BTreeMap<String, Arc<T>>>,
}

impl<T> Memo<T> {
    pub(super) const fn new(compile: fn(&str) -> T) -> Self {
        Self { compile, compiled: RwLock::new(BTreeMap::new()) }
    }

    pub(super) fn get(&self, text: &str) -> Arc<T> {
        let known = self.compiled.read().unwrap_or_else(PoisonError::into_inner).get(text).cloned();
        known.unwrap_or_else(|| {
            let mut compiled = self.compiled.write().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(compiled.entry(text.to_owned()).or_insert_with(|| Arc::new((self.compile)(text))))
        })
    }
}
