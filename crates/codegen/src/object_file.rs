//! A program as an object file, for the static runtime library to load.

use object::write::{Object, Relocation, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use terrace_ir::Diagnostic;
use terrace_runtime::native::{Address, STORED_ALIGNMENT, Service};

use crate::Precompiled;
use crate::c_header::header;

const CODE_ALIGNMENT: u64 = 64;
/// The bytes of the release's name in a `terrace_program`.
const RELEASE_SIZE: usize = 32;

impl Precompiled {
    /// An object file that defines `NAME_program`, and a C header for it. `name` is an identifier of C.
    pub fn to_object(&self, name: &str) -> Result<(Vec<u8>, String), Diagnostic> {
        let image = self.instance.image();
        if let Some(service) = image.services.iter().position(|service| matches!(service, Service::Semantics(_))) {
            let reason = "cannot be in an object file: it has no instructions, only its reference semantics";
            return Err(self.surroundings.sites[service].error(reason));
        }
        let object = self.object(name);
        let object =
            object.map_err(|error| self.surroundings.entry.error(format!("cannot be an object file: {error}")))?;
        Ok((object, header(name, &image.signature)))
    }

    /// A `terrace_program` has the release's name; the address and the size of the code, and of the stored image; and
    /// the address of each C function, in the order of the image's table.
    fn object(&self, name: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let architecture = match std::env::consts::ARCH {
            "x86_64" => Architecture::X86_64,
            "aarch64" => Architecture::Aarch64,
            other => return Err(format!("there are none for {other}").into()),
        };
        let mut object = Object::new(BinaryFormat::native_object(), architecture, Endianness::Little);
        if object.format() == BinaryFormat::Elf {
            object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Metadata);
        }
        // Code that needs addresses in it is copied by the loader, and so stays in the image.
        let (image, mut stored) = (self.instance.image(), Vec::new());
        let code = if image.relocations.is_empty() { &image.code[..] } else { &[] };
        self.instance.save(&self.notes, code.is_empty(), &mut stored)?;

        let code_symbol = symbol(&mut object, &format!("{name}_code"), SymbolKind::Text, SymbolScope::Compilation);
        let image_symbol = symbol(&mut object, &format!("{name}_image"), SymbolKind::Data, SymbolScope::Compilation);
        let program = symbol(&mut object, &format!("{name}_program"), SymbolKind::Data, SymbolScope::Dynamic);
        let mut words = vec![(Some(code_symbol), 0), (None, code.len()), (Some(image_symbol), 0), (None, stored.len())];
        for address in &image.addresses {
            if let Address::Foreign(function) = address {
                words.push((Some(symbol(&mut object, function, SymbolKind::Text, SymbolScope::Dynamic)), 0));
            }
        }
        let mut fields = format!("{:\0<RELEASE_SIZE$}", env!("CARGO_PKG_VERSION")).into_bytes();
        fields.extend(words.iter().flat_map(|word| word.1.to_le_bytes()));

        let sections = [StandardSection::Text, StandardSection::ReadOnlyData, StandardSection::ReadOnlyDataWithRel];
        let [text, constants, linked] = sections.map(|section| object.section_id(section));
        object.add_symbol_data(code_symbol, text, code, CODE_ALIGNMENT);
        object.add_symbol_data(image_symbol, constants, &stored, STORED_ALIGNMENT as u64);
        let start = object.add_symbol_data(program, linked, &fields, 8) + RELEASE_SIZE as u64;
        let (kind, encoding) = (object::RelocationKind::Absolute, object::RelocationEncoding::Generic);
        for (offset, symbol) in (start..).step_by(8).zip(words).filter_map(|(offset, word)| Some((offset, word.0?))) {
            let flags = RelocationFlags::Generic { kind, encoding, size: 64 };
            object.add_relocation(linked, Relocation { offset, symbol, addend: 0, flags })?;
        }
        Ok(object.write()?)
    }
}

fn symbol(object: &mut Object, name: &str, kind: SymbolKind, scope: SymbolScope) -> SymbolId {
    let (section, flags) = (SymbolSection::Undefined, SymbolFlags::None);
    object.add_symbol(Symbol { name: name.into(), value: 0, size: 0, kind, scope, weak: false, section, flags })
}
