//! Sparse linear expressions.

use std::{fmt, ops};

use crate::Int;

/// A variable, by its position in its polyhedron.
pub type Var = usize;

/// A sum of multiples of variables, plus a constant. Build one with `Linear::var(0) * 2 - Linear::var(1) + 5`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Sorted by variable, with no zero coefficient.
    terms: Vec<(Var, Int)>,
    constant: Int,
}

impl Linear {
    /// One variable.
    pub fn var(var: Var) -> Self {
        Self { terms: vec![(var, Int::ONE)], constant: Int::ZERO }
    }

    /// The sum of `constant` and of `terms`, which may come in any order and repeat a variable.
    pub fn new<T: Into<Int>>(terms: impl IntoIterator<Item = (Var, T)>, constant: T) -> Self {
        let mut terms: Vec<(Var, Int)> = terms.into_iter().map(|(var, factor)| (var, factor.into())).collect();
        terms.sort_by_key(|&(var, _)| var);
        terms.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = &kept.1 + &next.1;
            }
            next.0 == kept.0
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Self { terms, constant: constant.into() }
    }

    /// Its variables in order, with their coefficients, none of which is zero.
    pub fn terms(&self) -> &[(Var, Int)] {
        &self.terms
    }

    /// Its constant term.
    pub fn constant(&self) -> &Int {
        &self.constant
    }

    /// Its value, if it has no variables.
    pub fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// The coefficient of `var`.
    pub fn coefficient(&self, var: Var) -> Int {
        self.terms.binary_search_by_key(&var, |term| term.0).map_or(Int::ZERO, |at| self.terms[at].1.clone())
    }

    /// Its value at `point`, which has an entry for each of its variables.
    pub fn evaluate(&self, point: &[Int]) -> Int {
        self.terms.iter().fold(self.constant.clone(), |sum, (var, factor)| &sum + &(factor * &point[*var]))
    }

    /// `self * a + other * b`
    pub(crate) fn combine(&self, a: &Int, other: &Self, b: &Int) -> Self {
        let terms = self.terms.iter().map(|(var, factor)| (*var, factor * a));
        let other_terms = other.terms.iter().map(|(var, factor)| (*var, factor * b));
        Self::new(terms.chain(other_terms), &(&self.constant * a) + &(&other.constant * b))
    }

    /// Applies `change` to each coefficient and the constant.
    pub(crate) fn map_values(mut self, change: impl Fn(&Int) -> Int) -> Self {
        self.terms.retain_mut(|(_, coefficient)| {
            *coefficient = change(coefficient);
            !coefficient.is_zero()
        });
        Self { constant: change(&self.constant), ..self }
    }

    /// The same expression over other variables.
    pub fn rename(&self, new_name: impl Fn(Var) -> Var) -> Self {
        Self::new(self.terms.iter().map(|(var, factor)| (new_name(*var), factor.clone())), self.constant.clone())
    }

    pub(crate) fn without(mut self, var: Var) -> Self {
        self.terms.retain(|term| term.0 != var);
        self
    }

    /// Its terms alone, and its constant.
    pub(crate) fn split_constant(self) -> (Self, Int) {
        (Self { terms: self.terms, constant: Int::ZERO }, self.constant)
    }

    /// The greatest common divisor of its coefficients.
    pub(crate) fn content(&self) -> Int {
        self.terms.iter().fold(Int::ZERO, |gcd, (_, factor)| if gcd.is_unit() { gcd } else { gcd.gcd(factor) })
    }

    /// The expression that is at least zero exactly where this one is not.
    pub(crate) fn violated(&self) -> Self {
        -self.clone() - 1
    }

    pub(crate) fn cost(&self) -> usize {
        self.terms.iter().map(|(_, coefficient)| coefficient.cost()).sum::<usize>() + self.constant.cost()
    }
}

impl From<Int> for Linear {
    fn from(constant: Int) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Int::from(constant).into()
    }
}

impl<T: Into<Linear>> ops::Add<T> for Linear {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        let rhs = rhs.into();
        match rhs.as_constant() {
            Some(constant) => Self { constant: &self.constant + constant, ..self },
            None => self.combine(&Int::ONE, &rhs, &Int::ONE),
        }
    }
}

impl<T: Into<Linear>> ops::Sub<T> for Linear {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        ops::Add::add(self, -rhs.into())
    }
}

impl<T: Into<Int>> ops::Mul<T> for Linear {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        self.map_values(|value| value * &factor)
    }
}

impl ops::Neg for Linear {
    type Output = Self;

    fn neg(self) -> Self {
        self.map_values(|value| -value)
    }
}

/// As in `2 * x0 - x1 + 5`.
impl fmt::Debug for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut signs = ["", "-"];
        for (var, coefficient) in &self.terms {
            f.write_str(signs[usize::from(coefficient.is_negative())])?;
            if !coefficient.is_unit() {
                write!(f, "{} * ", coefficient.abs())?;
            }
            write!(f, "x{var}")?;
            signs = [" + ", " - "];
        }
        if self.constant.is_zero() && !self.terms.is_empty() {
            return Ok(());
        }
        write!(f, "{}{}", signs[usize::from(self.constant.is_negative())], self.constant.abs())
    }
}
