//! Hoisting: the nests that depend only on constants run once, in an initializer that leaves their results in globals.

use terrace_dialects_base::func;
use terrace_dialects_bufferization::bufferization;
use terrace_dialects_core::{memref, tensor};
use terrace_ir::{Attribute, FunctionType, Mapping, Name, Op, Rewriter, Type, Value};

use super::globals::{create_global, unused_name};
use super::graph::{Graph, escapes};
use super::{erase_unused, outermost_functions};
use crate::kernel::{self, INITIALIZER};

pub fn hoist_constants(rw: &mut Rewriter, module: Op) {
    for function in outermost_functions(rw, module) {
        if function.attribute(rw, INITIALIZER).is_none() {
            hoist_from(rw, module, function);
        }
    }
    erase_unused(rw, module);
}

fn hoist_from(rw: &mut Rewriter, module: Op, function: Op) -> Option<()> {
    let graph = Graph::read(rw, function);
    // What other ops use may be written by them, and would then be copied in each call, which is no quicker.
    let is_wanted = |position: usize| {
        let result = graph.drafts[position].result;
        graph.is_constant(result) && !escapes(rw, graph.buffers.value(result))
    };
    let mut is_hoisted: Vec<bool> = (0..graph.drafts.len()).map(is_wanted).collect();
    let mut is_needed = is_hoisted.clone();
    for (position, draft) in graph.drafts.iter().enumerate().rev() {
        is_needed[position] |= graph.readers(draft.result).iter().any(|&reader| is_needed[reader]);
        is_hoisted[position] &= graph.readers(draft.result).iter().any(|&reader| !is_wanted(reader));
    }
    is_hoisted.contains(&true).then_some(())?;

    rw.focus(function);
    let (name, mut globals) = (unused_name(rw, module, "initialize", &mut 0), 0);
    let initializer = func::Func::build(rw, name.as_str(), FunctionType::new(&[], &[]));
    rw.set_attribute(initializer, "sym_visibility", Attribute::string("private"));
    rw.set_attribute(function, INITIALIZER, Attribute::symbol_ref(name));
    rw.position_at_end(initializer.entry_block(rw)?);
    let (mut mapping, mut replaced) = (Mapping::new(), Vec::new());
    for (position, draft) in graph.drafts.iter().enumerate().filter(|&(position, _)| is_needed[position]) {
        let (op, result) = (draft.op, graph.buffers.value(draft.result));
        let (ty, nest) = (result.ty(rw), &draft.nest);
        rw.set_current_location(op.location(rw));
        let mut inputs = kernel::Buffers::default();
        let nest = nest.map_buffers(|input| {
            let input = graph.buffers.value(input);
            if mapping.get(input).is_none() {
                rw.clone_op(input.defining_op(rw).expect("it is a constant"), &mut mapping);
            }
            inputs.number(mapping.value(input))
        });
        if is_hoisted[position] {
            let name = unused_name(rw, module, "folded", &mut globals);
            create_global(rw, function, name, buffer_type(ty));
            let global = memref::GetGlobal::create(rw, buffer_type(ty), name).result(rw);
            kernel::Nest::build(rw, &nest, &inputs, global);
            mapping.map(result, global);
            replaced.push((op, name));
        } else {
            let empty = tensor::Empty::create(rw, ty, &[]).result(rw);
            mapping.map(result, kernel::Nest::build(rw, &nest, &inputs, empty).result(rw)?);
        }
    }
    func::Return::create(rw, &[]);

    for (op, name) in replaced {
        rw.focus(op);
        let folded = read_global(rw, name, op.output(rw).ty(rw));
        rw.replace(op, folded);
    }
    Some(())
}

fn buffer_type(tensor: Type) -> Type {
    Type::memref(tensor.shape().unwrap_or_default(), tensor.element_or_self())
}

fn read_global(rw: &mut Rewriter, name: Name, ty: Type) -> Value {
    let global = memref::GetGlobal::create(rw, buffer_type(ty), name).result(rw);
    let tensor = bufferization::ToTensor::create(rw, ty, global);
    rw.set_attribute(tensor, "restrict", Attribute::unit());
    tensor.result(rw)
}
