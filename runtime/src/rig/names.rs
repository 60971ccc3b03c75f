//! Finding things by id or by name.

use std::hash::Hash;

use foldhash::HashMap;

use super::read::Result;
use crate::format::Node;
use crate::ids::Id;

/// The ids of a list, for resolving references while loading.
#[derive(Debug)]
pub(super) struct Ids<'a, I>(pub HashMap<&'a str, I>);

impl<I> Default for Ids<'_, I> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<'a, I: Id> Ids<'a, I> {
    /// Indexes a list in which the first of several equal ids counts.
    pub fn of(list: Node<'a>) -> Result<Self> {
        let mut ids = Self::default();
        for (index, item) in list.objects()?.enumerate() {
            ids.0.entry(item.get("id").text()?).or_insert(I::at(index));
        }
        Ok(ids)
    }

    /// What `reference` refers to. None when it is unset or dangles.
    pub fn resolve(&self, reference: Node<'_>) -> Result<Option<I>> {
        Ok(reference.optional_text()?.and_then(|id| self.0.get(id).copied()))
    }

    /// What a list of references refers to, without those that dangle.
    pub fn resolve_all(&self, references: Node<'_>) -> Result<Vec<I>> {
        references.list()?.filter_map(|reference| self.resolve(reference).transpose()).collect()
    }
}

/// Numbers distinct keys from 0, in the order in which they are first seen.
#[derive(Debug)]
pub(super) struct Numbering<K>(HashMap<K, u32>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash> Numbering<K> {
    pub fn number(&mut self, key: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }
}

/// The ids and names by which a host or a script may call the items of a list.
#[derive(Debug)]
pub(crate) struct Directory<I>(HashMap<Box<str>, I>);

impl<I> Default for Directory<I> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<I: Id> Directory<I> {
    /// A word means the first item that has it as its id or its name.
    pub(super) fn in_order(list: Node<'_>) -> Result<Self> {
        let mut directory = Self::default();
        for (index, item) in list.objects()?.enumerate() {
            directory.add(item.get("id").text()?, I::at(index));
            directory.add(item.get("name").text()?, I::at(index));
        }
        Ok(directory)
    }

    /// A word means the item that has it as its id, or else the first that has it as its name.
    pub(super) fn ids_first<'n>(ids: &Ids<'_, I>, names: impl Iterator<Item = &'n str>) -> Self {
        let mut directory = Self(ids.0.iter().map(|(&id, &item)| (id.into(), item)).collect());
        for (index, name) in names.enumerate() {
            directory.add(name, I::at(index));
        }
        directory
    }

    /// Gives `word` a meaning, unless it has one.
    pub(super) fn add(&mut self, word: &str, item: I) {
        if !self.0.contains_key(word) {
            self.0.insert(word.into(), item);
        }
    }

    pub fn find(&self, word: &str) -> Option<I> {
        self.0.get(word).copied()
    }

    pub(super) fn resolve(&self, reference: Node<'_>) -> Result<Option<I>> {
        Ok(reference.optional_text()?.and_then(|word| self.find(word)))
    }
}
