//! The text of locations.

use super::AttrPrinter;
use crate::{Child, Location, LocationKind, Name};

impl AttrPrinter<'_> {
    /// Prints `loc(…)`, around the location's alias if it has one.
    pub fn location(&mut self, location: Location) {
        self.enclosed("loc(", ")", |p| p.inner_location(location));
    }

    fn inner_location(&mut self, location: Location) {
        self.aliased(Child::Location(location), |p| p.spell_location(location));
    }

    pub(super) fn spell_location(&mut self, location: Location) {
        match location.kind() {
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File { file, line, column } => self.file_position(file, (line, column)),
            LocationKind::FileRange { file, start, end } => {
                self.file_position(file, start);
                self.text(" to ");
                if end.0 != start.0 {
                    self.unsigned(end.0.into());
                }
                self.text(":");
                self.unsigned(end.1.into());
            }
            LocationKind::Name { name, child } => {
                self.string_literal(name.as_str());
                if !child.is_unknown() {
                    self.enclosed("(", ")", |p| p.inner_location(child));
                }
            }
            LocationKind::CallSite { callee, caller } => {
                self.enclosed("callsite(", ")", |p| p.separated(" at ", [callee, caller], Self::inner_location));
            }
            LocationKind::Fused { locations, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.enclosed("<", ">", |p| p.attr(metadata));
                }
                self.enclosed("[", "]", |p| p.comma_separated(locations.iter().copied(), Self::inner_location));
            }
        }
    }

    fn file_position(&mut self, file: Name, (line, column): (u32, u32)) {
        self.string_literal(file.as_str());
        for number in [line, column] {
            self.text(":");
            self.unsigned(number.into());
        }
    }
}
