//! Loops, conditions, branches and calls.

use super::{Generator, Kind, Statement, Type, Value, list, parameter_list, typed_list};

pub(super) const STATEMENTS: &[Statement] = &[conditional, counted_loop, counted_loop, while_loop, call];

impl Generator {
    /// The types of some values in scope that a region can yield.
    fn carried_types(&mut self) -> Vec<Type> {
        let any = |g: &mut Self| g.find(|ty| ty.kind != Kind::Buffer).map_or(Type::number("i32"), |value| value.ty);
        (0..self.rng.usize(1..=3)).map(|_| any(self)).collect()
    }

    fn values(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    fn fresh_values(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|ty| self.fresh(ty.clone())).collect()
    }

    /// Some statements, and a yield of `first` and of values of `types`.
    fn yielding(&mut self, arguments: &[Value], first: &[Value], types: &[Type]) {
        self.nested(arguments, |g| {
            g.statements(4);
            let yielded = [first, &g.values(types)].concat();
            g.line(format_args!("scf.yield {}", typed_list(&yielded)));
        });
    }

    /// Two blocks of which one runs, and then the rest of the function.
    pub(super) fn branches(&mut self) {
        let (condition, types) = (self.condition(), [self.any_number_type(), self.any_number_type()]);
        self.line(format_args!("cf.cond_br {condition}, ^left, ^right"));
        for block in ["^left:", "^right:"] {
            self.line(block);
            self.nested(&[], |g| {
                g.statements(3);
                let passed = g.values(&types);
                g.line(format_args!("cf.br ^join({})", typed_list(&passed)));
            });
        }
        let arguments = self.fresh_values(&types);
        self.line(format_args!("^join({}):", parameter_list(&arguments)));
        self.scope.extend(arguments);
    }
}

fn bindings(arguments: &[Value], inits: &[Value]) -> String {
    list(arguments.iter().zip(inits).map(|(argument, init)| format!("{argument} = {init}")))
}

fn conditional(g: &mut Generator) {
    let (condition, types) = (g.condition(), g.carried_types());
    let results = g.fresh_values(&types);
    g.line(format_args!("{} = scf.if {condition} -> ({}) {{", list(&results), list(&types)));
    g.yielding(&[], &[], &types);
    g.line("} else {");
    g.yielding(&[], &[], &types);
    g.line("}");
    g.scope.extend(results);
}

fn counted_loop(g: &mut Generator) {
    let (types, index, step) = (g.carried_types(), Type::number("index"), g.pick(&[1, 1, 2, 3]));
    let (lower, upper, step, inits) = (g.index(2), g.index(6), g.constant(&index, step), g.values(&types));
    let (counter, arguments, results) = (g.fresh(index), g.fresh_values(&types), g.fresh_values(&types));
    let header = format!("scf.for {counter} = {lower} to {upper} step {step}");
    g.line(format_args!(
        "{} = {header} iter_args({}) -> ({}) {{",
        list(&results),
        bindings(&arguments, &inits),
        list(&types)
    ));
    g.yielding(&[&[counter], &arguments[..]].concat(), &[], &types);
    g.line("}");
    g.scope.extend(results);
}

/// Counts down from a small number.
fn while_loop(g: &mut Generator) {
    let (carried, index) = (g.carried_types(), Type::number("index"));
    let (types, zero, one) =
        ([std::slice::from_ref(&index), &carried[..]].concat(), g.constant(&index, 0), g.constant(&index, 1));
    let inits = [vec![g.index(4)], g.values(&carried)].concat();
    let [before, after, results] = [(); 3].map(|()| g.fresh_values(&types));
    g.line(format_args!(
        "{} = scf.while ({}) : ({2}) -> ({2}) {{",
        list(&results),
        bindings(&before, &inits),
        list(&types)
    ));
    let mut passed = before.clone();
    g.nested(&before, |g| {
        let goes_on = g.define(Type::number("i1"), format_args!("arith.cmpi sgt, {}, {zero} : index", before[0]));
        if g.rng.bool() {
            g.statements(2);
            passed.splice(1.., g.values(&carried));
        }
        g.line(format_args!("scf.condition({goes_on}) {}", typed_list(&passed)));
    });
    g.line(format_args!("}} do {{\n^bb0({}):", parameter_list(&after)));
    let next = g.hidden(index, format_args!("arith.subi {}, {one} : index", after[0]));
    g.yielding(&after, &[next], &carried);
    g.line("}");
    g.scope.extend(results);
}

fn call(g: &mut Generator) {
    let Some((name, inputs, result)) = g.rng.choice(&g.functions).cloned() else { return };
    let arguments = g.values(&inputs);
    g.define(result.clone(), format_args!("func.call {name}({}) : ({}) -> {result}", list(&arguments), list(&inputs)));
}
