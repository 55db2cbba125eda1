//! The custom calls, such as `lapack_sgetrf_ffi`, with which JAX asks for linear algebra on a CPU.

use terrace_ir::Attribute;

use super::triangular::{System, factor_in_place};
use super::{eigen, elimination, householder, matrix_shape};
use crate::build::Tensor;
use crate::ops::Lowered;
use crate::source::Source;

const ROUTINES: [&str; 9] = ["potrf", "trsm", "getrf", "gtsv", "geqrf", "orgqr", "ungqr", "syevd", "heevd"];

/// The routine that the target of a custom call names, without the letter for its type, if that is known.
pub(crate) fn routine_of(target: &str) -> Option<&str> {
    let routine = target.strip_prefix("lapack_")?.strip_prefix(['s', 'd', 'c', 'z'])?.strip_suffix("_ffi")?;
    ROUTINES.contains(&routine).then_some(routine)
}

/// The letter of the option `name`, which must be one of `letters`.
fn option(op: &Source, name: &str, letters: &str) -> Result<char, String> {
    let config = ["mhlo.backend_config", "backend_config"].iter().find_map(|name| op.attribute(name)?.as_dictionary());
    let code = config.and_then(|config| config.get(name)).and_then(Attribute::as_i64);
    let letter = letters.chars().find(|&letter| Some(letter as i64) == code);
    letter.ok_or_else(|| {
        format!("cannot be lowered: its option '{name}' must be the code of one of the letters {letters}")
    })
}

pub(crate) fn lower_routine<'a>(op: &Source<'a>, routine: &str) -> Lowered<'a> {
    let operands = op.operands();
    let unfit = || format!("cannot be lowered: its operands are not those of LAPACK's {routine}");
    let &matrices =
        operands.get(if routine == "gtsv" { 3 } else { 0 }).filter(|it| it.rank() >= 2).ok_or_else(unfit)?;
    let ([rows, columns], batch) = (matrix_shape(matrices), &matrices.shape[..matrices.rank() - 2]);
    let is_inexact = matrices.element.is_float() || matrices.element.is_complex();
    let fits = |operand: Tensor, rank: usize| {
        is_inexact
            && operand.element == matrices.element
            && operand.shape.starts_with(batch)
            && operand.rank() == batch.len() + rank
    };
    let length = |list: Tensor| list.shape[batch.len()];
    if matrices.count() == 0 || operands.iter().any(|operand| operand.count() == 0 && operand.rank() == matrices.rank())
    {
        let zeros = |ty: terrace_ir::Type| op.builder.zeros(ty.shape().unwrap_or_default(), ty.element_or_self());
        return Ok(op.result_types().into_iter().map(zeros).collect());
    }
    Ok(match (routine, &operands[..]) {
        ("potrf", &[a]) if fits(a, 2) && rows == columns => factor_in_place(a, option(op, "uplo", "LU")? == 'L').into(),
        ("syevd" | "heevd", &[a]) if fits(a, 2) && rows == columns => {
            eigen::diagonalize(a, option(op, "uplo", "LU")? == 'L')
        }
        ("getrf", &[a]) if fits(a, 2) => elimination::factor_lu(a),
        ("geqrf", &[a]) if fits(a, 2) => householder::factor_qr(a),
        ("orgqr" | "ungqr", &[a, taus]) if fits(taus, 1) && length(taus) <= columns && columns <= rows => {
            householder::multiply_reflections(a, taus)
        }
        ("gtsv", &[lower, main, upper, b])
            if [lower, main, upper].iter().all(|&it| fits(it, 1) && length(it) == rows) =>
        {
            elimination::solve_tridiagonal([lower, main, upper, b])
        }
        ("trsm", &[a, b, ref scale @ ..]) if fits(b, 2) && rows == columns && scale.len() <= 1 => {
            let transposition = option(op, "trans_x", "NTC")?;
            let system = System {
                is_left: option(op, "side", "LR")? == 'L',
                is_lower: option(op, "uplo", "LU")? == 'L',
                has_unit_diagonal: option(op, "diag", "NU")? == 'U',
                is_transposed: transposition != 'N',
                is_conjugated: transposition == 'C',
            };
            if matrix_shape(b)[usize::from(!system.is_left)] != rows || scale.iter().any(|it| it.count() != 1) {
                return Err(unfit());
            }
            let scaled = scale.first().map_or(b, |scale| b.map(b.element, &|x| x * scale.only().convert(x.ty)));
            vec![system.solve(a, scaled)]
        }
        _ => return Err(unfit()),
    })
}
