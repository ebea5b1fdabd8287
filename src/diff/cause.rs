//! The line that causes a change.
//!
//! It is the line that gives a field its new value, or that removes it. If nothing writes the field any more, it is the line
//! that wrote it before.

use std::path::Path;

use serde_json::Value;

use super::change::{CausingLine, ChangeKind};
use super::fields::FieldChange;
use super::side::BuiltSide;
use crate::blame::Field;
use crate::diagnostics::{Lines, Location};
use crate::krm::Identity;
use crate::kustomize::{Disk, EarlierFiles};
use crate::value::FieldPath;

/// A resource in one of the two builds.
pub(super) struct ResourceSide<'a> {
    pub(super) build: &'a BuiltSide<'a>,
    pub(super) identity: Identity,
    pub(super) value: &'a Value,
}

impl<'a> ResourceSide<'a> {
    pub(super) fn new(build: &'a BuiltSide<'a>, value: &'a Value) -> Self {
        Self { build, identity: Identity::of_value(value), value }
    }

    fn field(&self, path: &FieldPath) -> Option<Field<'a>> {
        self.build.blamed(&self.identity)?.field(path)
    }
}

pub(super) struct CauseFinder<'a> {
    pub(super) earlier: EarlierFiles<'a>,
    /// The files as they are now.
    pub(super) disk: &'a dyn Disk,
}

impl CauseFinder<'_> {
    pub(super) fn of_field(
        &self,
        change: &FieldChange,
        old: &ResourceSide<'_>,
        new: &ResourceSide<'_>,
    ) -> Option<CausingLine> {
        let field = new.field(&change.new_path);
        let location = match change.kind {
            ChangeKind::Added { .. } => field?.location(),
            ChangeKind::Changed => self.of_new_value(change, &field?),
            ChangeKind::Reordered { .. } => self.of_new_order(&field?),
            ChangeKind::Removed => {
                let removal = match &change.removed_entry {
                    Some(entry) => field.and_then(|list| list.location_of_removal(entry)),
                    None => field.and_then(|gone| gone.location()),
                };
                return removal.map(current).or_else(|| Some(self.former(old.field(&change.old_path)?.location()?)));
            }
        };
        location.map(current)
    }

    pub(super) fn of_added_resource(&self, new: &ResourceSide<'_>) -> Option<CausingLine> {
        self.of_identity(new, self.earlier.disk).map(current)
    }

    pub(super) fn of_removed_resource(
        &self,
        old: &ResourceSide<'_>,
        new: Option<&BuiltSide<'_>>,
    ) -> Option<CausingLine> {
        let deletion = new.and_then(|new| new.deleted(&old.identity)?.root().location());
        // A deletion that was there before took another resource.
        let deletion = deletion
            .filter(|line| old.build.deleted(&old.identity).is_none() || self.is_in_changed_file(line, self.disk));
        deletion.map(current).or_else(|| Some(self.former(self.of_identity(old, self.disk)?)))
    }

    /// A resource that is renamed or moved comes and goes by that line, and any other by its first.
    fn of_identity(&self, resource: &ResourceSide<'_>, other_side: &dyn Disk) -> Option<Location> {
        let paths: [&[&str]; 3] = [&[], &["metadata", "namespace"], &["metadata", "name"]];
        let lines = paths.map(|keys| resource.field(&FieldPath::of_keys(keys))?.location());
        let edited = lines.iter().flatten().find(|line| is_only_in(resource.build.session.disk, line, other_side));
        edited.or(lines[0].as_ref()).cloned()
    }

    fn of_new_value(&self, change: &FieldChange, field: &Field<'_>) -> Option<Location> {
        // One layer may give an image its name, and another its tag.
        if field.path.last_key() == "image" {
            let mut lines = field.history().iter().rev().filter_map(|assignment| assignment.location.clone());
            if let Some(edited) = lines.find(|line| is_only_in(self.disk, line, self.earlier.disk)) {
                return Some(edited);
            }
        }
        let start = field.location()?;
        Some(self.first_changed_line_of_text(change, &start).unwrap_or(start))
    }

    /// A text's lines follow the line at which it starts, in a block scalar or in a generator's file.
    fn first_changed_line_of_text(&self, change: &FieldChange, start: &Location) -> Option<Location> {
        let (old, new) = (change.old.as_ref()?.as_str()?, change.new.as_ref()?.as_str()?);
        let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
        let wanted = new.lines().nth(same).filter(|_| new.contains('\n'))?.trim();
        let source = self.disk.read(Path::new(&*start.file)).ok()?.text;
        let has_it = |line: &usize| line_of(&source, *line).is_some_and(|text| text.trim() == wanted);
        let line = start.line? + same;
        Some(Location::new(start.file.clone(), Lines::OWN, [line, line + 1].into_iter().find(has_it)?))
    }

    /// No line sets an order, so only a part of the list that stands in a changed file is named.
    fn of_new_order(&self, list: &Field<'_>) -> Option<Location> {
        let lines: Vec<_> = list.leaves().iter().filter_map(Field::location).collect();
        let edited = lines.iter().find(|line| is_only_in(self.disk, line, self.earlier.disk));
        edited.or_else(|| lines.iter().find(|line| self.is_in_changed_file(line, self.disk))).cloned()
    }

    fn former(&self, location: Location) -> CausingLine {
        CausingLine { is_old: self.is_in_changed_file(&location, self.earlier.disk), location }
    }

    fn is_in_changed_file(&self, location: &Location, disk: &dyn Disk) -> bool {
        disk.real_path(Path::new(&*location.file)).is_some_and(|real| self.earlier.changed.contains(&real))
    }
}

fn current(location: Location) -> CausingLine {
    CausingLine { location, is_old: false }
}

/// Whether the other side's version of the file has no such line.
fn is_only_in(own_side: &dyn Disk, location: &Location, other_side: &dyn Disk) -> bool {
    let [own, other] = [own_side, other_side].map(|disk| disk.read(Path::new(&*location.file)).map(|file| file.text));
    let (own, other) = (own.unwrap_or_default(), other.unwrap_or_default());
    let text = location.line.and_then(|line| line_of(&own, line));
    text.is_some_and(|text| !other.lines().any(|line| line.trim() == text.trim()))
}

fn line_of(text: &str, line: usize) -> Option<&str> {
    text.lines().nth(line.checked_sub(1)?)
}
