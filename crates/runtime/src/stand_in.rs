//! Serialising the types of lower crates, each as a plainer one that stands in for it.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrace_numeric::FloatFormat;

use crate::{Layout, Lifetime, NumberKind, element_name, element_named};

pub(crate) trait HasStandIn: Sized {
    type StandIn: Serialize + DeserializeOwned;

    fn stand_in(&self) -> Self::StandIn;

    fn from_stand_in(stand_in: Self::StandIn) -> Option<Self>;
}

pub(crate) fn serialize<T: HasStandIn, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.stand_in().serialize(serializer)
}

pub(crate) fn deserialize<'de, T: HasStandIn, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::from_stand_in(Deserialize::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("unknown value"))
}

impl<T: HasStandIn> HasStandIn for Option<T> {
    type StandIn = Option<T::StandIn>;

    fn stand_in(&self) -> Self::StandIn {
        self.as_ref().map(T::stand_in)
    }

    fn from_stand_in(stand_in: Self::StandIn) -> Option<Self> {
        stand_in.map_or(Some(None), |inner| T::from_stand_in(inner).map(Some))
    }
}

impl HasStandIn for NumberKind {
    type StandIn = String;

    fn stand_in(&self) -> String {
        element_name(*self)
    }

    fn from_stand_in(name: String) -> Option<Self> {
        element_named(&name)
    }
}

impl HasStandIn for FloatFormat {
    type StandIn = String;

    fn stand_in(&self) -> String {
        self.name().into()
    }

    fn from_stand_in(name: String) -> Option<Self> {
        Self::from_name(&name)
    }
}

impl HasStandIn for Lifetime {
    type StandIn = u8;

    fn stand_in(&self) -> u8 {
        *self as u8
    }

    fn from_stand_in(number: u8) -> Option<Self> {
        [Self::Manual, Self::Scoped, Self::Global].into_iter().find(|&lifetime| lifetime as u8 == number)
    }
}

impl HasStandIn for Layout {
    type StandIn = (i64, Vec<i64>, Vec<i64>);

    fn stand_in(&self) -> Self::StandIn {
        (self.offset, self.sizes.to_vec(), self.strides.to_vec())
    }

    fn from_stand_in((offset, sizes, strides): Self::StandIn) -> Option<Self> {
        Some(Self { offset, sizes: sizes.into(), strides: strides.into() })
    }
}

/// A [`Utility`](crate::Utility) with the name that it was found by.
impl HasStandIn for (crate::Utility, String) {
    type StandIn = String;

    fn stand_in(&self) -> String {
        self.1.clone()
    }

    fn from_stand_in(name: String) -> Option<Self> {
        Some((crate::Utility::named(&name)?, name))
    }
}
