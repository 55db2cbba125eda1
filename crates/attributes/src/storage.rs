//! What the interned entries of types, attributes and locations have in common.

/// An interned kind, and facts worked out once when it is first seen. Entries compare by kind alone.
pub(crate) struct Entry<Kind, Facts> {
    pub(crate) kind: Kind,
    pub(crate) facts: Facts,
}

impl<Kind: PartialEq, Facts> PartialEq for Entry<Kind, Facts> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl<Kind: Eq, Facts> Eq for Entry<Kind, Facts> {}

/// A copy of `items` that lives as long as the process.
pub(crate) fn keep<T: Copy>(items: &[T]) -> &'static [T] {
    Box::leak(items.into())
}

/// Makes a type compare and hash by the address that an expression gives.
macro_rules! identified_by_address {
    ($type:ty, $this:ident => $address:expr) => {
        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                let address = |$this: &Self| std::ptr::from_ref($address);
                address(self) == address(other)
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $this = self;
                std::ptr::hash($address, state);
            }
        }
    };
}
pub(crate) use identified_by_address;
