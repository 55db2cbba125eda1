//! Arithmetic on numbers, which works on vectors too.

use super::{Generator, INTEGERS, Kind, Statement, Type, Value, list};

pub(super) const STATEMENTS: &[Statement] =
    &[arithmetic, arithmetic, arithmetic, selection, conversion, affine_expression];

const INTEGER_OPS: &[&str] =
    &["addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"];
const DIVISIONS: &[&str] = &["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
const FLOAT_OPS: &[&str] = &["addf", "subf", "mulf", "divf", "maximumf", "minimumf"];
const FLOAT_FUNCTIONS: &[&str] = &["arith.negf", "math.absf", "math.floor", "math.ceil", "math.sqrt", "math.roundeven"];
const INTEGER_FUNCTIONS: &[&str] = &["math.absi", "math.ctlz", "math.cttz", "math.ctpop"];
const INTEGER_PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &["oeq", "olt", "oge", "one", "ord", "ueq", "ugt", "ule", "uno"];

fn width(element: &str) -> u32 {
    element[1..].parse().unwrap_or(64)
}

fn arithmetic(g: &mut Generator) {
    let ty = g.find(|ty| ty.kind == Kind::Number && ty.element != "i1").map(|value| value.ty);
    let ty = ty.unwrap_or_else(|| g.any_number_type());
    g.compute(&ty);
}

fn selection(g: &mut Generator) {
    let ty = g.any_number_type();
    let (condition, a, b) = (g.condition(), g.value(&ty), g.value(&ty));
    g.define(ty.clone(), format_args!("arith.select {condition}, {a}, {b} : {ty}"));
}

fn conversion(g: &mut Generator) {
    let ty = g.any_number_type();
    g.new_number(ty.element);
}

/// The operands are small, since affine maps take it that nothing overflows.
fn affine_expression(g: &mut Generator) {
    let (a, b, [first, second]) = (g.index(9), g.index(9), [(); 2].map(|()| g.affine_expression(2)));
    let (op, results) = g.pick(&[
        ("apply", first.clone()),
        ("min", format!("{first}, {second}")),
        ("max", format!("{first}, {second}")),
    ]);
    g.define(Type::number("index"), format_args!("affine.{op} affine_map<(d0, d1) -> ({results})>({a}, {b})"));
}

impl Generator {
    /// An expression in `d0` and `d1`.
    pub(super) fn affine_expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick(&["d0", "d1", "d0", "d1", "3"]).into();
        }
        let inner = self.affine_expression(depth - 1);
        match self.pick(&["+", "-", "*", "floordiv", "ceildiv", "mod"]) {
            op @ ("+" | "-") => format!("({inner} {op} {})", self.affine_expression(depth - 1)),
            op => format!("({inner} {op} {})", self.rng.u8(1..6)),
        }
    }

    pub(super) fn literal(&mut self, element: &str) -> String {
        if element.starts_with('f') {
            return self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "-2.75", "3.25", "100.0", "1.0e30"]).into();
        }
        let largest = i64::MAX >> (64 - if element == "index" { 32 } else { width(element) });
        let small = self.rng.i64(-9..100);
        self.pick(&[0, 1, -1, 2, 4, 7, small, small, largest, -largest - 1]).to_string()
    }

    pub(super) fn constant(&mut self, ty: &Type, literal: impl std::fmt::Display) -> Value {
        let value = if ty.kind == Kind::Number { literal.to_string() } else { format!("dense<{literal}>") };
        self.hidden(ty.clone(), format_args!("arith.constant {value} : {ty}"))
    }

    /// A constant, or the conversion of a number of another type.
    pub(super) fn new_number(&mut self, element: &'static str) -> Value {
        let ty = Type::number(element);
        if element == "i1" {
            return self.comparison();
        }
        let is_convertible = |from: &Type| {
            let crosses = from.is_float() != ty.is_float() && (from.element == "index" || !ty.is_float());
            from.kind == Kind::Number && *from != ty && !crosses
        };
        let Some(source) = self.find(is_convertible).filter(|_| self.rng.u8(..3) > 0) else {
            let literal = self.literal(element);
            return self.constant(&ty, literal);
        };
        let widens = width(source.ty.element) < width(element);
        let ops: &[&str] = match (source.ty.is_float(), ty.is_float()) {
            (true, _) => &[if widens { "extf" } else { "truncf" }],
            (_, true) => &["sitofp", "uitofp"],
            _ if element == "index" || source.ty.element == "index" => &["index_cast", "index_castui"],
            _ if widens => &["extsi", "extui"],
            _ => &["trunci"],
        };
        let op = self.pick(ops);
        self.define(ty, format_args!("arith.{op} {source} : {} to {element}", source.ty))
    }

    /// One arithmetic op on numbers or vectors of the type `ty`.
    pub(super) fn compute(&mut self, ty: &Type) -> Value {
        let (a, mut b, choice) = (self.value(ty), self.value(ty), self.rng.u8(..10));
        if choice == 0 && ty.element != "index" {
            let op = self.pick(if ty.is_float() { FLOAT_FUNCTIONS } else { INTEGER_FUNCTIONS });
            return self.define(ty.clone(), format_args!("{op} {a} : {ty}"));
        }
        let mut limit = |g: &mut Self, op: &str, bound: u32| {
            let bound = g.constant(ty, bound);
            b = g.hidden(ty.clone(), format_args!("arith.{op} {b}, {bound} : {ty}"));
        };
        let op = match choice {
            _ if ty.is_float() => self.pick(FLOAT_OPS),
            1 | 2 => {
                // Now and then it may divide by zero, which must then not be done early.
                if self.rng.u8(..12) > 0 {
                    limit(self, "andi", 30);
                    limit(self, "maxui", 1);
                }
                self.pick(DIVISIONS)
            }
            3 => {
                limit(self, "andi", width(ty.element) - 1);
                self.pick(&["shli", "shrsi", "shrui"])
            }
            _ => self.pick(INTEGER_OPS),
        };
        let may_promise = matches!(op, "addi" | "subi" | "muli" | "shli") && self.rng.u8(..12) == 0;
        let flags = if may_promise { self.pick(&[" overflow<nsw>", " overflow<nuw>"]) } else { "" };
        self.define(ty.clone(), format_args!("arith.{op} {a}, {b}{flags} : {ty}"))
    }

    fn comparison(&mut self) -> Value {
        let ty = self.find(|ty| ty.kind == Kind::Number).map(|value| value.ty).filter(|ty| ty.element != "i1");
        let ty = ty.unwrap_or_else(|| Type::number(self.pick(INTEGERS)));
        let (op, predicates) = if ty.is_float() { ("cmpf", FLOAT_PREDICATES) } else { ("cmpi", INTEGER_PREDICATES) };
        let (predicate, a, b) = (self.pick(predicates), self.value(&ty), self.value(&ty));
        self.define(Type::number("i1"), format_args!("arith.{op} {predicate}, {a}, {b} : {ty}"))
    }

    pub(super) fn condition(&mut self) -> Value {
        if self.rng.bool() { self.comparison() } else { self.number("i1") }
    }

    /// An index from 0 to below `size`.
    pub(super) fn index(&mut self, size: i64) -> Value {
        let (ty, constant) = (Type::number("index"), self.rng.i64(0..size));
        if self.rng.bool() {
            return self.constant(&ty, constant);
        }
        let (any, size) = (self.value(&ty), self.constant(&ty, size));
        self.hidden(ty, format_args!("arith.remui {any}, {size} : index"))
    }

    pub(super) fn indices(&mut self, shape: &[i64]) -> String {
        list(shape.iter().map(|&size| self.index(size)))
    }
}
