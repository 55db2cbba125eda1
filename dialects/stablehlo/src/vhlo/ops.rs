//! The ops of an artifact. They spell out every default, hold lists as tensors and symbols as strings, and have the
//! fields of a record as properties of their own.

use terrace_bytecode::{Error, Result, RetiredOp};
use terrace_dialects_base::func;
use terrace_ir::{Attribute, DenseElements, Name, OpDef, OpState, ParametricDef, Presence, PropertyDef, Type};

use crate::stablehlo::{self, ChannelHandleAttr, ConvAttr, DotAlgorithmAttr, DotAttr, GatherAttr, ScatterAttr};

/// A line for each op: its name, and then its properties in name order.
const LAYOUTS: &str = include_str!("ops.txt");

/// No list of dimensions is longer, and a splat could otherwise stand for one of any length.
const LONGEST_LIST: usize = 1 << 12;

/// One version of an op.
pub(super) struct Versioned {
    successor: &'static OpDef,
    names: Vec<Name>,
}

impl Versioned {
    pub(super) fn find(name: &str) -> Option<Self> {
        let mut layouts = LAYOUTS.lines().map(str::split_ascii_whitespace);
        let names = layouts.find_map(|mut words| (words.next()? == name).then_some(words))?.map(Name::new).collect();
        let successor = match name.rsplit_once("_v")?.0 {
            stem @ ("func" | "call") => func::DIALECT.get().op(&format!("func.{stem}")),
            stem => stablehlo::DIALECT.get().op(&format!("stablehlo.{stem}")),
        };
        Some(Self { successor: successor?, names })
    }
}

impl RetiredOp for Versioned {
    fn successor(&self) -> &'static OpDef {
        self.successor
    }

    fn property_names(&self) -> &[Name] {
        &self.names
    }

    fn convert(&self, values: &[Attribute], successor: &mut OpState) -> Result {
        let stored = Stored { names: &self.names, values };
        for (slot, property) in self.successor.properties().iter().enumerate() {
            let value = stored.property(&property.name())?;
            successor.properties_mut()[slot] = value.filter(|&value| !stored.is_default(property, value));
        }
        Ok(())
    }
}

/// The properties of one op, as the file has them.
struct Stored<'a> {
    names: &'a [Name],
    values: &'a [Attribute],
}

impl Stored<'_> {
    fn get(&self, name: &str) -> Option<Attribute> {
        self.names.iter().position(|&known| known == name).map(|position| self.values[position])
    }

    /// The value of the successor's property `name`. What is malformed is left for the verifier to find.
    fn property(&self, name: &str) -> Result<Option<Attribute>> {
        let record = match name {
            "dimension_numbers" if self.get("offset_dims").is_some() => GatherAttr::definition(),
            "dimension_numbers" => ConvAttr::definition(),
            "scatter_dimension_numbers" => ScatterAttr::definition(),
            "dot_dimension_numbers" => DotAttr::definition(),
            "algorithm" if self.get("accumulation_type").is_some_and(|ty| ty.as_type() != Some(Type::none())) => {
                DotAlgorithmAttr::definition()
            }
            "channel_handle" => return self.channel(),
            _ => return Ok(self.get(name).and_then(|value| plain_property(name, value))),
        };
        // The only fields that an older version lacks are lists.
        let field = |name: &Name| self.get(name).map_or(Attribute::i64_array(&[]), list);
        verified(record, &record.parameter_names().iter().map(field).collect::<Vec<_>>())
    }

    /// A collective stores no kind of channel, and the number 0 if it has none.
    fn channel(&self) -> Result<Option<Attribute>> {
        let zero = Attribute::i64(0);
        match (self.get("channel_id").unwrap_or(zero), self.get("channel_type")) {
            (id, None) if id == zero => Ok(None),
            (id, kind) => verified(ChannelHandleAttr::definition(), &[id, kind.unwrap_or(zero)]),
        }
    }

    /// Whether `value` says no more than leaving `property` out does.
    fn is_default(&self, property: &PropertyDef, value: Attribute) -> bool {
        let is_zero = |number: Attribute| number.as_i64() == Some(0);
        let is_first_case = |choice: &Attribute| matches!(choice.as_dialect(), Some((_, &[case])) if is_zero(case));
        let is_empty_array = |value: Attribute| value.as_array().is_some_and(<[_]>::is_empty);
        match property.name().as_str() {
            _ if property.presence() == Presence::Required => false,
            _ if property.default() == Some(value) => true,
            "window_strides" | "lhs_dilation" | "rhs_dilation" | "base_dilations" | "window_dilations" => {
                value.as_i64_array().is_some_and(|factors| factors.iter().all(|&factor| factor == 1))
            }
            "window_reversal" => value.as_bool_array().is_some_and(|flags| !flags.contains(&true)),
            "padding" => value.as_dense().is_some_and(|all| all.is_empty() || all.splat_value().is_some_and(is_zero)),
            "precision_config" => value.as_array().is_some_and(|both| both.iter().all(is_first_case)),
            "compare_type" => is_first_case(&value),
            "result_accuracy" => value.as_dialect().and_then(|(_, fields)| fields.last()).is_some_and(is_first_case),
            "operand_layouts" | "result_layouts" => {
                ["operand_layouts", "result_layouts"].iter().all(|name| self.get(name).is_some_and(is_empty_array))
            }
            "backend_config" if self.get("api_version") == Some(Attribute::i32(4)) => value.as_str() == Some(""),
            _ => {
                is_empty_array(value)
                    || value.as_str() == Some("")
                    || value.as_i64_array().is_some_and(<[_]>::is_empty)
                    || value.as_dense().is_some_and(DenseElements::is_empty)
                    || value.as_dictionary().is_some_and(|entries| entries.is_empty())
            }
        }
    }
}

fn verified(def: &'static ParametricDef, fields: &[Attribute]) -> Result<Option<Attribute>> {
    let record = Attribute::dialect(def, fields);
    record.verify().map(|()| Some(record)).map_err(Error::new)
}

/// A property that has the same name in the successor.
fn plain_property(name: &str, value: Attribute) -> Option<Attribute> {
    let symbol = |name: Attribute| name.as_name().map_or(name, Attribute::symbol_ref);
    let narrowed = |number: Attribute| number.as_i64()?.try_into().ok().map(Attribute::i32);
    Some(match (name, value.as_array()) {
        ("value" | "padding" | "replica_groups" | "source_target_pairs", _) => value,
        ("callee" | "decomposition", _) => symbol(value),
        ("called_computations", Some(names)) => {
            Attribute::array(&names.iter().copied().map(symbol).collect::<Vec<_>>())
        }
        ("version", _) => narrowed(value).unwrap_or(value),
        ("use_global_device_ids", _) => return (value != Attribute::bool(false)).then(Attribute::unit),
        _ => list(value),
    })
}

/// A tensor of numbers or flags as a dense array, and anything else as it is.
fn list(value: Attribute) -> Attribute {
    match value.as_dense().filter(|elements| elements.len() <= LONGEST_LIST) {
        Some(flags) if flags.element_type().is_int(1) => {
            Attribute::bool_array(&flags.iter().filter_map(Attribute::as_bool).collect::<Vec<_>>())
        }
        Some(numbers) if numbers.element_type().is_int(64) => {
            Attribute::i64_array(&numbers.iter().filter_map(Attribute::as_i64).collect::<Vec<_>>())
        }
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_is_in_name_order_and_has_a_successor() {
        for name in LAYOUTS.lines().filter_map(|line| line.split(' ').next()) {
            let op = Versioned::find(name).unwrap_or_else(|| panic!("nothing succeeds {name}"));
            assert!(op.names.is_sorted_by_key(|name| name.as_str()), "{name}");
        }
    }
}
