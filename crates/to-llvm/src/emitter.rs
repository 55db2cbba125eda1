//! Creating ops of the llvm dialect.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

use terrace_dialects_llvm::llvm::{self, ArrayType, FuncType, ICmpPredicate, Linkage, pointer_type};
use terrace_ir::{
    ApFloat, Attribute, Block, DenseElements, InsertionPoint, List, Name, Op, OpState, Trait, Type, Value,
};
use terrace_passes::{Converter, Refusal};

use crate::patterns::Settings;
use crate::types;

/// The rewriter of one application of a pattern.
pub struct Emitter<'r, 'a, 'ir> {
    rw: &'r mut Converter<'a, 'ir>,
    pub settings: Settings,
    /// The op that the pass runs on, outside which nothing may change.
    scope: Op,
    /// The op that is being converted.
    subject: Op,
}

impl<'r, 'a, 'ir> Emitter<'r, 'a, 'ir> {
    pub fn new(rw: &'r mut Converter<'a, 'ir>, settings: Settings, scope: Op, subject: Op) -> Self {
        Self { rw, settings, scope, subject }
    }

    pub fn require_types(&self, types: &[Type]) -> Result<(), Refusal> {
        match types.iter().find(|&&ty| types::convert(ty, self.settings.index).is_none()) {
            Some(ty) => Err(format!("LLVM has no type for '{ty}'").into()),
            None => Ok(()),
        }
    }

    /// The LLVM type for `ty`, which is known to have one.
    pub fn convert(&self, ty: Type) -> Type {
        types::convert(ty, self.settings.index).expect("the types of the op were checked")
    }

    /// The LLVM type of the first result of the op that is being converted.
    pub fn result_type(&self) -> Type {
        self.convert(self.subject.result(self, 0).ty(self))
    }

    /// Creates the op `llvm.mnemonic`.
    pub fn create_op(
        &mut self,
        mnemonic: &str,
        result: impl Into<Option<Type>>,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
    ) -> Op {
        let mut state = OpState::new(llvm::definition(mnemonic));
        state.set_operands(operands.into());
        state.result_types_mut().extend(result.into());
        attributes.iter().for_each(|&(name, value)| state.set_attribute(name, value));
        self.rw.create(&state)
    }

    pub fn emit_with(
        &mut self,
        mnemonic: &str,
        ty: Type,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
    ) -> Value {
        self.create_op(mnemonic, ty, operands, attributes).result(self, 0)
    }

    pub fn emit(&mut self, mnemonic: &str, ty: Type, operands: &[Value]) -> Value {
        self.emit_with(mnemonic, ty, operands, &[])
    }

    /// An op whose result has the type of its last operand.
    pub fn apply(&mut self, mnemonic: &str, operands: &[Value]) -> Value {
        self.emit(mnemonic, operands[operands.len() - 1].ty(self), operands)
    }

    pub fn constant(&mut self, ty: Type, value: Attribute) -> Value {
        self.emit_with("mlir.constant", ty, &[], &[("value", value)])
    }

    /// A number, or a vector in which each lane is that number.
    fn splat_constant(&mut self, ty: Type, number: Attribute) -> Value {
        self.constant(ty, if ty.is_vector() { DenseElements::splat(ty, number).into() } else { number })
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.splat_constant(ty, Attribute::int(ty.element_or_self(), value))
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let format = ty.element_or_self().float_format().expect("the type holds floats");
        self.splat_constant(ty, Attribute::float(ty.element_or_self(), ApFloat::from_f64(format, value)))
    }

    pub fn index(&mut self, value: i64) -> Value {
        self.int(self.settings.index, value)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.emit("mlir.poison", ty, &[])
    }

    pub fn compare(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value {
        llvm::Icmp::create(self, lhs, rhs, predicate).res(self)
    }

    /// Integers as those of `ty`, which may be wider, narrower or the same.
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let width = |ty: Type| ty.element_or_self().bit_width();
        match width(value.ty(self)).cmp(&width(ty)) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.emit(if is_signed { "sext" } else { "zext" }, ty, &[value]),
            std::cmp::Ordering::Greater => self.emit("trunc", ty, &[value]),
        }
    }

    /// The member of an aggregate at `position`; without one, all of it.
    pub fn member(&mut self, aggregate: Value, position: &[i64]) -> Value {
        if position.is_empty() { aggregate } else { llvm::Extractvalue::create(self, aggregate, position).res(self) }
    }

    pub fn with_member(&mut self, aggregate: Value, position: &[i64], member: Value) -> Value {
        if position.is_empty() {
            member
        } else {
            llvm::Insertvalue::create(self, aggregate, member, position).res(self)
        }
    }

    /// The structure of type `ty` that has these fields.
    pub fn pack(&mut self, ty: Type, fields: &[Value]) -> Value {
        let empty = self.poison(ty);
        (0..).zip(fields).fold(empty, |packed, (position, &field)| self.with_member(packed, &[position], field))
    }

    pub fn lane(&mut self, vector: Value, lane: i64) -> Value {
        let position = self.int(Type::int(64), lane);
        llvm::Extractelement::create(self, vector, position).res(self)
    }

    pub fn with_lane(&mut self, vector: Value, lane: i64, value: Value) -> Value {
        let position = self.int(Type::int(64), lane);
        llvm::Insertelement::create(self, vector, value, position).res(self)
    }

    /// The address that lies `count` elements after `base`.
    pub fn advance(&mut self, base: Value, element: Type, count: Value) -> Value {
        let (pointer, counts) = (base.ty(self), count.ty(self));
        let ty = if counts.is_vector() { counts.with_element_type(pointer) } else { pointer };
        llvm::GetElementPtr::create(self, ty, base, &[count], &[llvm::DYNAMIC_INDEX], element).res(self)
    }

    /// The bytes that `count` elements take, as an index.
    pub fn byte_size(&mut self, element: Type, count: Value) -> Value {
        let null = self.emit("mlir.zero", pointer_type(), &[]);
        let end = self.advance(null, element, count);
        self.emit("ptrtoint", self.settings.index, &[end])
    }

    /// Room on the stack for one `ty`.
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        let one = self.index(1);
        llvm::Alloca::create(self, pointer_type(), one, ty).res(self)
    }

    /// The address of a copy of `value` on the stack.
    pub fn spill(&mut self, value: Value) -> Value {
        let slot = self.stack_slot(value.ty(self));
        llvm::Store::create(self, value, slot);
        slot
    }

    /// Calls a function by its name, or else the first of `arguments`.
    pub fn call(&mut self, callee: Option<Name>, result: Option<Type>, arguments: &[Value]) -> Option<Value> {
        let mut state = llvm::Call::state(result, arguments, &[], &[]);
        callee.inspect(|&callee| state.set_attribute("callee", Attribute::symbol_ref(callee)));
        self.rw.create(&state).iter_results(self).next()
    }

    /// The block that holds the symbols around the op that is being converted.
    fn symbols(&self) -> Result<Block, Refusal> {
        let table = self.subject.enclosing_symbol_table(self).filter(|&table| self.scope.contains(self, table));
        Ok(table.and_then(|table| table.symbol_block(self)).ok_or("it needs a symbol: run the pass on the module")?)
    }

    /// Calls a function of a library, and declares it if the module lacks it.
    pub fn call_library(
        &mut self,
        name: &str,
        result: Option<Type>,
        arguments: &[Value],
    ) -> Result<Option<Value>, Refusal> {
        let symbols = self.symbols()?;
        if symbols.find_symbol(self, Name::new(name)).is_none() {
            let inputs: List<Type> = arguments.iter().map(|argument| argument.ty(self)).collect();
            let start = InsertionPoint::start(self, symbols);
            self.at(start, |rw| llvm::Func::create(rw, name, FuncType::of(&inputs, result)));
        }
        Ok(self.call(Some(Name::new(name)), result, arguments))
    }

    /// Like [`Self::call_library`], for a function with a result.
    pub fn ask_library(&mut self, name: &str, result: Type, arguments: &[Value]) -> Result<Value, Refusal> {
        Ok(self.call_library(name, Some(result), arguments)?.expect("the call has a result"))
    }

    /// The address of `text` with a zero after it. Equal texts share a global.
    pub fn c_string(&mut self, text: &[u8]) -> Result<Value, Refusal> {
        let (symbols, value) = (self.symbols()?, Attribute::bytes(&[text, &[0]].concat()));
        let mut name = format!("string_{:08x}", rustc_hash::FxBuildHasher.hash_one(text) as u32);
        let is_same = |b: &Self, op: Op| {
            op.cast::<llvm::Global>(b).is_some_and(|global| global.constant(b) && global.value(b) == Some(value))
        };
        while symbols.find_symbol(self, Name::new(&name)).is_some_and(|other| !is_same(self, other)) {
            name.push('_');
        }
        if symbols.find_symbol(self, Name::new(&name)).is_none() {
            let (start, ty) =
                (InsertionPoint::start(self, symbols), ArrayType::get(text.len() as i64 + 1, Type::int(8)));
            let global = self.at(start, |rw| llvm::Global::create(rw, &name, ty, Linkage::Private));
            global.set_constant(self, true);
            global.set_value(self, Some(value));
        }
        Ok(llvm::AddressOf::create(self, pointer_type(), Name::new(&name)).res(self))
    }

    /// Splits the block before the op that is being converted. Gives the first part, an empty block after it, and the
    /// part that starts with the op.
    pub fn split_around_new_block(&mut self, arguments: &[Type]) -> Result<[Block; 3], Refusal> {
        let op = self.subject;
        let has_room = op.parent_op(self).is_some_and(|parent| {
            parent.has_trait(self, Trait::IsolatedFromAbove) && !parent.has_trait(self, Trait::SymbolTable)
        });
        let before = op.parent_block(self).filter(|_| has_room);
        let before = before.ok_or("it needs branches, so the control flow around it must be lowered first")?;
        let after = self.split_block(InsertionPoint::Before(op));
        Ok([before, self.insert_block_before(after, arguments), after])
    }
}

impl<'a, 'ir> Deref for Emitter<'_, 'a, 'ir> {
    type Target = Converter<'a, 'ir>;

    fn deref(&self) -> &Self::Target {
        self.rw
    }
}

impl DerefMut for Emitter<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rw
    }
}
