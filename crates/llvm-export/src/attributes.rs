//! The attributes of functions, calls, arguments and results.

use terrace_dialects_llvm::llvm::{self, CConv, CconvAttr, ModRefInfo};
use terrace_interfaces::Side;
use terrace_ir::{Attribute, Ir, Op};

use crate::spelling::quoted;
use crate::{Exporter, Spelt};

/// The attributes of an argument or a result that LLVM spells as their name, with any value in parentheses.
const OF_PARAMETERS: &str = "alignstack allocalign allocptr byref byval dead_on_return dead_on_unwind dereferenceable \
    dereferenceable_or_null elementtype immarg inalloca inreg nest noalias nofree nonnull noundef preallocated readnone \
    readonly returned signext sret writable writeonly zeroext";

/// The unit properties of functions and calls.
const KEYWORDS: &[(&str, &str)] = &[
    ("always_inline", "alwaysinline"),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
];

/// The properties that become `"key"="value"`, with hyphens in the key.
const PAIRS: &str = "denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer instrument_function_entry \
    instrument_function_exit no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math prefer_vector_width \
    reciprocal_estimates target_cpu target_features tune_cpu";

/// The attributes that `passthrough` may name and that LLVM spells without quotes.
const BUILT_IN: &str = "alignstack alwaysinline builtin cold convergent disable_sanitizer_instrumentation \
    fn_ret_thunk_extern hot inlinehint jumptable minsize mustprogress naked nobuiltin nocallback nocf_check \
    nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone \
    noreturn nosanitize_bounds nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone \
    optsize presplitcoroutine returns_twice safestack sanitize_address sanitize_hwaddress sanitize_memory \
    sanitize_memtag sanitize_thread shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq \
    sspstrong strictfp uwtable willreturn";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|one| one == word)
}

/// The calling convention of a function or a call; nothing for C's.
pub fn convention(ir: &Ir, op: Op) -> String {
    match op.attribute(ir, "CConv").and_then(CconvAttr::cast).map_or(CConv::Ccc, CconvAttr::value) {
        CConv::Ccc => String::new(),
        named @ (CConv::Fastcc | CConv::Coldcc | CConv::Tailcc) => named.keyword().into(),
        other => format!("cc {}", other as i64),
    }
}

/// What follows the arguments of a function or a call.
pub fn of_function(ir: &Ir, op: Op) -> Spelt {
    let mut all = Vec::new();
    for (name, value) in op.attributes(ir).into_iter().filter(|(name, _)| op.def(ir).property_slot(name).is_some()) {
        all.extend(KEYWORDS.iter().find(|pair| name == pair.0).map(|pair| pair.1.to_owned()));
        if is_among(PAIRS, &name) {
            all.push(format!("{}={}", quoted(name.replace('_', "-")), quoted(pair_value(value))));
        } else if name == "passthrough" {
            for &entry in value.as_array().unwrap_or_default() {
                all.push(passed_through(entry).ok_or_else(|| format!("{entry} is no string and no pair of strings"))?);
            }
        } else if let Some(effects) = llvm::MemoryEffectsAttr::cast(value) {
            all.push(memory(effects));
        } else if let Some(range) = llvm::VscaleRangeAttr::cast(value) {
            let [least, most] = [range.min_range(), range.max_range()].map(|limit| limit.as_i64().unwrap_or(0));
            all.push(format!("vscale_range({least},{most})"));
        } else if let Some(kind) = llvm::UwtableKindAttr::cast(value).map(|kind| kind.value().keyword()) {
            all.extend((kind != "none").then(|| format!("uwtable({kind})")));
        }
    }
    Ok(all.join(" "))
}

fn pair_value(value: Attribute) -> String {
    if let Some(features) = llvm::TargetFeaturesAttr::cast(value) {
        return features.features().iter().filter_map(|feature| feature.as_str()).collect::<Vec<_>>().join(",");
    }
    let word = value.as_str().or_else(|| Some(llvm::FramePointerKindAttr::cast(value)?.value().keyword()));
    word.map_or_else(|| value.to_string(), String::from)
}

fn passed_through(entry: Attribute) -> Option<String> {
    if let Some(key) = entry.as_str() {
        return Some(if is_among(BUILT_IN, key) { key.into() } else { quoted(key) });
    }
    let &[key, value] = entry.as_array()? else { return None };
    Some(match (key.as_str()?, value.as_str()?) {
        ("alignstack", bytes) => format!("alignstack({})", bytes.parse::<u32>().ok()?),
        (key, value) => format!("{}={}", quoted(key), quoted(value)),
    })
}

fn memory(effects: llvm::MemoryEffectsAttr) -> String {
    let kinds: [(&str, ModRefInfo); 5] = [
        ("argmem", effects.arg_mem()),
        ("inaccessiblemem", effects.inaccessible_mem()),
        ("errnomem", effects.errno_mem()),
        ("target_mem0", effects.target_mem0()),
        ("target_mem1", effects.target_mem1()),
    ];
    let exceptions = kinds.iter().filter(|kind| kind.1 != effects.other());
    let exceptions: String = exceptions.map(|(kind, access)| format!(", {kind}: {}", access.keyword())).collect();
    format!("memory({}{exceptions})", effects.other().keyword())
}

impl Exporter<'_> {
    /// The attributes of an argument or the result of a function or a call. Those that LLVM lacks mean nothing to it.
    pub(crate) fn parameter_attributes(&mut self, op: Op, side: Side, position: usize) -> Spelt {
        let stored = || op.attribute(self.ir, side.attribute_name())?.as_array()?.get(position)?.as_dictionary();
        self.spell_parameter_attributes(stored().unwrap_or_default())
    }

    pub(crate) fn spell_parameter_attributes(&mut self, attributes: terrace_ir::Dictionary) -> Spelt {
        let mut all = Vec::new();
        for &(name, value) in attributes.entries() {
            let range = llvm::ConstantRangeAttr::cast(value).and_then(|range| {
                Some((
                    range.lower().ty()?,
                    range.lower().as_int()?.display(true),
                    range.upper().as_int()?.display(true),
                ))
            });
            all.push(match (name.strip_prefix("llvm.").unwrap_or_default(), value.as_type(), value.as_i64(), range) {
                ("nocapture", ..) => "captures(none)".into(),
                ("align", _, Some(bytes), _) => format!("align {bytes}"),
                ("range", _, _, Some((ty, lower, upper))) => format!("range({ty} {lower}, {upper})"),
                (word, ..) if !is_among(OF_PARAMETERS, word) => continue,
                (word, Some(ty), ..) => format!("{word}({})", self.ty(ty)?),
                (word, _, Some(number), _) if value.as_bool().is_none() => format!("{word}({number})"),
                _ if value.as_bool() == Some(false) => continue,
                (word, ..) => word.into(),
            });
        }
        Ok(all.join(" "))
    }
}
