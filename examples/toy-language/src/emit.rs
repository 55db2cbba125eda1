//! From the tree to IR. Each op gets the location of its token, so that any later error points into the source.

use terrace::dialects::{arith, builtin, func, scf};
use terrace::ir::{FunctionType, InsertionPoint};
use terrace::prelude::*;

use crate::dialect::{create, number};
use crate::syntax::{Expression, Statement, Token};

/// The variables that can be named, innermost last.
type Scope<'a> = [(&'a str, Value)];

/// A module with a function for each definition, and a `main` that prints. The verifier checks the calls.
pub fn emit(rw: &mut Rewriter, program: &[Statement]) -> Result<Op, Diagnostic> {
    let module = builtin::Module::build(rw);
    rw.position_at_end(module.body(rw));
    let main = func::Func::build(rw, "main", FunctionType::new(&[], &[]));
    for statement in program {
        match statement {
            Statement::Define { name, parameters, body } => {
                rw.position_before(main);
                define(rw, *name, parameters, body)?;
            }
            Statement::Print(keyword, printed) => {
                rw.set_insertion_point(end_of(rw, main));
                let value = evaluate(rw, printed, &[])?;
                rw.set_current_location(keyword.location);
                create(rw, "frac.print", &[value]);
            }
        }
    }
    rw.at(end_of(rw, main), |rw| func::Return::create(rw, &[]));
    Ok(*module)
}

fn end_of(ir: &Ir, function: func::Func) -> Option<InsertionPoint> {
    function.entry_block(ir).map(InsertionPoint::End)
}

fn define(rw: &mut Rewriter, name: Token, parameters: &[Token], body: &Expression) -> Result<(), Diagnostic> {
    rw.set_current_location(name.location);
    let signature = FunctionType::new(&vec![number(rw); parameters.len()], &[number(rw)]);
    let function = func::Func::build(rw, name.text, signature);
    function.set_sym_visibility(rw, Some("private"));
    let entry = function.entry_block(rw).expect("a function is built with a body");
    let scope: Vec<_> = parameters.iter().map(|parameter| parameter.text).zip(entry.arguments(rw)).collect();
    rw.position_at_end(entry);
    let result = evaluate(rw, body, &scope)?;
    func::Return::create(rw, &[result]);
    Ok(())
}

fn evaluate(rw: &mut Rewriter, expression: &Expression, scope: &Scope) -> Result<Value, Diagnostic> {
    match expression {
        Expression::Integer(token, value) => {
            rw.set_current_location(token.location);
            Ok(integer(rw, *value))
        }
        Expression::Variable(name) => match scope.iter().rfind(|(known, _)| *known == name.text) {
            Some(&(_, value)) => Ok(value),
            None => Err(Diagnostic::error(name.location, format!("nothing is called '{}' here", name.text))),
        },
        Expression::Call(name, arguments) => {
            let arguments = arguments.iter().map(|one| evaluate(rw, one, scope)).collect::<Result<Vec<_>, _>>()?;
            rw.set_current_location(name.location);
            Ok(func::Call::create(rw, &[number(rw)], &arguments, name.text.into()).result(rw, 0))
        }
        Expression::Chain(first, rest) => rest.iter().try_fold(evaluate(rw, first, scope)?, |lhs, (operator, rhs)| {
            let rhs = evaluate(rw, rhs, scope)?;
            let name = match operator.text {
                "+" => "frac.add",
                "-" => "frac.sub",
                "*" => "frac.mul",
                _ => "frac.div",
            };
            rw.set_current_location(operator.location);
            Ok(create(rw, name, &[lhs, rhs]).result(rw, 0))
        }),
        Expression::Sum(counter, parts) => sum(rw, *counter, parts, scope),
    }
}

fn integer(rw: &mut Rewriter, value: i64) -> Value {
    let constant = arith::constant_int(rw, Type::i64(), value);
    create(rw, "frac.from_integer", &[constant]).result(rw, 0)
}

/// A loop that carries the total. Bounds that are not whole are rounded down.
fn sum(
    rw: &mut Rewriter,
    counter: Token,
    [first, last, term]: &[Expression; 3],
    scope: &Scope,
) -> Result<Value, Diagnostic> {
    let (first, last) = (evaluate(rw, first, scope)?, evaluate(rw, last, scope)?);
    rw.set_current_location(counter.location);
    let (zero, one, step) = (integer(rw, 0), integer(rw, 1), arith::constant_int(rw, Type::i64(), 1));
    let end = create(rw, "frac.add", &[last, one]).result(rw, 0);
    let [first, end] = [first, end].map(|bound| create(rw, "frac.floor", &[bound]).result(rw, 0));

    let counting = scf::For::build(rw, [first, end, step], &[zero], |_, _, carried| carried.into());
    let (count, total, next) = (counting.induction_variable(rw), counting.iter_args(rw)[0], counting.terminator(rw));
    rw.position_before(next);
    let count = create(rw, "frac.from_integer", &[count]).result(rw, 0);
    let term = evaluate(rw, term, &[scope, &[(counter.text, count)]].concat())?;
    rw.set_current_location(counter.location);
    let total = create(rw, "frac.add", &[total, term]).result(rw, 0);
    rw.set_operands(next, &[total]);
    rw.position_after(counting);
    Ok(counting.results(rw)[0])
}
