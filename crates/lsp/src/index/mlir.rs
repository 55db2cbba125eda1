//! The index of a program.

use rustc_hash::FxHashMap;
use terrace::ir::{Context, Name, OpDef, Trait};

use super::statements::Head;
use super::token::{SPLIT_MARKER, Token, Tokens};
use super::{Entity, Index, Kind, Occurrence};

/// A region, or a part of the file.
#[derive(Default)]
struct Region<'a> {
    /// The statement that holds it.
    holder: usize,
    start: usize,
    /// The statement that is the nearest symbol table.
    table: usize,
    default_dialect: Option<Name>,
    values: Vec<&'a str>,
    current: Option<Open<'a>>,
}

/// A statement whose end has not been seen.
struct Open<'a> {
    statement: usize,
    head: Head,
    def: Option<&'static OpDef>,
    open_brackets: usize,
    /// The tokens that name its results, which are defined at its end.
    results: Vec<usize>,
    /// The tokens of values that nothing has defined yet, which a region may turn out to take as arguments.
    unbound: Vec<usize>,
    arguments: Vec<&'a str>,
    has_symbol: bool,
}

/// A name that is looked up at the end: its kind, the offset or the statement that is its namespace, and its text.
type Key<'a> = (Kind, usize, &'a str);

struct Indexer<'a, 'b> {
    tokens: &'b Tokens<'a>,
    context: &'b Context,
    index: Index,
    /// The innermost is last, and there is always one.
    regions: Vec<Region<'a>>,
    /// For each name of a value, the offsets of its visible definitions.
    values: FxHashMap<&'a str, Vec<usize>>,
    /// The tokens and statements that use a value before it is defined.
    early_uses: FxHashMap<&'a str, Vec<(usize, usize)>>,
    /// With the offset and the statement of the definition.
    defined: FxHashMap<Key<'a>, (usize, usize)>,
    /// With the token and the statement of the use.
    used: Vec<(Key<'a>, usize, usize)>,
    /// The token at which the latest `loc(…)` ends.
    end_of_location: usize,
}

pub(super) fn index(tokens: &Tokens, text: &str, context: &Context) -> Index {
    let (index, regions, values, early_uses, defined, used) = Default::default();
    let mut indexer =
        Indexer { tokens, context, index, regions, values, early_uses, defined, used, end_of_location: 0 };
    indexer.start_part(0);
    for (number, token) in tokens.0.iter().enumerate() {
        if token.text == SPLIT_MARKER {
            indexer.end_part(token.start);
            indexer.start_part(token.start);
        } else {
            indexer.token(number);
        }
    }
    indexer.end_part(text.len());
    indexer.resolve();
    indexer.index
}

impl<'a> Indexer<'a, '_> {
    fn region(&mut self) -> &mut Region<'a> {
        self.regions.last_mut().expect("a part of the file is always open")
    }

    fn statement(&mut self) -> usize {
        let region = self.region();
        region.current.as_ref().map_or(region.holder, |open| open.statement)
    }

    fn start_part(&mut self, start: usize) {
        let holder = self.index.open(start..start, None);
        self.regions.push(Region { holder, start, table: holder, ..Region::default() });
    }

    fn end_part(&mut self, end: usize) {
        while !self.regions.is_empty() {
            let holder = self.end_region();
            self.index.statements[holder].span.end = end;
        }
        self.early_uses.clear();
    }

    /// Gives the statement that holds the region.
    fn end_region(&mut self) -> usize {
        self.end_statement();
        let region = self.regions.pop().unwrap_or_default();
        self.forget(region.values);
        region.holder
    }

    fn forget(&mut self, names: Vec<&'a str>) {
        names.into_iter().for_each(|name| _ = self.values.entry(name).or_default().pop());
    }

    fn token(&mut self, number: usize) {
        let (token, default_dialect) = (self.tokens.at(number), self.region().default_dialect);
        let open = self.region().current.as_ref().map(|open| (open.open_brackets, open.head));
        let in_brackets = open.is_some_and(|open| open.0 > 0);
        let is_in_head = matches!(open, Some((_, Head::Op(name))) if number < name + usize::from(!token.starts_line));
        let head = || self.tokens.head(number, in_brackets, |name| self.find_op(name, default_dialect).is_some());
        if token.text == "}"
            && self.regions.len() > 1
            && (!in_brackets || token.starts_line && !self.closes_dictionary(number))
        {
            let holder = self.end_region();
            self.index.statements[holder].span.end = token.span().end;
            return;
        }
        match if is_in_head { None } else { head() } {
            Some(head) => self.start_statement(number, head),
            None if open.is_none() => self.start_statement(number, Head::Op(number)),
            None => {}
        }
        let statement = self.statement();
        self.index.statements[statement].span.end = token.span().end;
        match token.text {
            "{" if self.tokens.opens_region(number) => self.start_region(token.start),
            "{" | "(" | "[" => self.region().current.iter_mut().for_each(|open| open.open_brackets += 1),
            "}" | ")" | "]" => self
                .region()
                .current
                .iter_mut()
                .for_each(|open| open.open_brackets = open.open_brackets.saturating_sub(1)),
            "loc" => self.location(number),
            _ => self.name(number, statement),
        }
    }

    /// Whether a brace at the start of a line belongs to the statement whose brackets are open.
    fn closes_dictionary(&self, number: usize) -> bool {
        const SEARCHED: usize = 512;
        let open = self.regions.last().and_then(|region| region.current.as_ref());
        let start = open.map_or(0, |open| self.index.statements[open.statement].span.start);
        let own = self.tokens.0[..number].iter().rev().take_while(|token| token.start >= start);
        let mut depth = 1;
        own.enumerate().any(|(distance, token)| {
            depth += i32::from(token.text == "}") - i32::from(token.text == "{");
            depth == 0 || distance == SEARCHED
        })
    }

    fn location(&mut self, number: usize) {
        let is_value = matches!(self.tokens.before(number).text, "=" | "[" | "," | "<" | "(");
        if !is_value && number >= self.end_of_location && self.tokens.at(number + 1).text == "(" {
            let close = self.tokens.closing_parenthesis(number + 1);
            let (Ok(end) | Err(end)) = close;
            self.end_of_location = end;
            self.index
                .locations
                .extend(close.is_ok().then(|| self.tokens.at(number).start..self.tokens.at(end).span().end));
        }
    }

    fn find_op(&self, name: &str, default_dialect: Option<Name>) -> Option<&'static OpDef> {
        if name.contains('.') {
            return self.context.op_def(name);
        }
        let mut prefixes = default_dialect.map(Name::as_str).into_iter().chain(["builtin"]);
        prefixes.find_map(|prefix| self.context.op_def(&format!("{prefix}.{name}")))
    }

    fn start_statement(&mut self, number: usize, head: Head) {
        self.end_statement();
        let (holder, default_dialect) = (self.region().holder, self.region().default_dialect);
        let statement = self.index.open(self.tokens.at(number).span(), Some(holder));
        let (mut def, mut results) = (None, Vec::new());
        if let Head::Op(name) = head {
            let token = self.tokens.at(name);
            results.extend((number..name).filter(|&result| self.tokens.at(result).has_sigil('%')));
            if token.is_word() || token.is_string() {
                self.index.statements[statement].head_end = token.span().end;
                def = self.find_op(token.name().0, default_dialect);
                self.global(Kind::Op, token, def.map_or(token.name().0, |def| def.name().as_str()), statement);
            }
            self.count_results(&results, token.start);
        }
        let (open_brackets, unbound, arguments, has_symbol) = Default::default();
        self.region().current =
            Some(Open { statement, head, def, open_brackets, results, unbound, arguments, has_symbol });
    }

    fn count_results(&mut self, names: &[usize], op: usize) {
        let mut first = 0;
        for &name in names {
            let count =
                self.tokens.at(name + 2).text.parse::<u32>().ok().filter(|_| self.tokens.at(name + 1).text == ":");
            let end = first + count.unwrap_or(1) as usize;
            self.index.results.push((self.tokens.at(name).start, op, first..end));
            first = end;
        }
    }

    fn end_statement(&mut self) {
        let Some(open) = self.region().current.take() else { return };
        self.forget(open.arguments);
        for number in open.unbound {
            if open.has_symbol {
                // An argument of a function that has no body.
                let token = self.tokens.at(number);
                self.occur(Kind::Value, token, Entity::Local(token.start), open.statement, Some(open.statement));
                continue;
            }
            self.early_uses.entry(self.tokens.at(number).text).or_default().push((number, open.statement));
        }
        open.results.into_iter().for_each(|number| self.define_in_region(number, open.statement));
    }

    fn start_region(&mut self, start: usize) {
        let outer = self.region();
        let (mut table, mut default_dialect) = (outer.table, outer.default_dialect);
        let Some(mut open) = outer.current.take() else { return };
        let (holder, name) = (open.statement, if let Head::Op(name) = open.head { name } else { 0 });
        let tokens = self.tokens;
        let is_argument = |number: &mut usize| {
            !tokens.at(name).is_string() && (*number > name + 1 || tokens.at(*number + 1).text == "=")
        };
        for number in open.unbound.extract_if(.., is_argument) {
            open.arguments.push(tokens.at(number).text);
            self.define_value(number, holder, holder);
        }
        if open.def.is_some_and(|def| def.has_trait(Trait::SymbolTable)) {
            table = holder;
        }
        default_dialect = open.def.and_then(OpDef::default_dialect).or(default_dialect);
        self.region().current = Some(open);
        self.regions.push(Region { holder, start, table, default_dialect, ..Region::default() });
    }

    fn occur(&mut self, kind: Kind, token: Token, entity: Entity, statement: usize, scope: Option<usize>) {
        self.index.occurrences.push(Occurrence {
            kind,
            entity,
            span: token.span(),
            name: token.name().1,
            statement,
            scope,
        });
    }

    fn global(&mut self, kind: Kind, token: Token, full_name: &str, statement: usize) {
        self.occur(kind, token, Entity::Global(kind, full_name.into()), statement, None);
        let prefix = token.name().0.find('.').map_or(0, |dot| dot + 1);
        self.index.occurrences.last_mut().into_iter().for_each(|occurrence| occurrence.name.start += prefix);
    }

    fn define_value(&mut self, number: usize, statement: usize, scope: usize) {
        let token = self.tokens.at(number);
        self.values.entry(token.text).or_default().push(token.start);
        self.occur(Kind::Value, token, Entity::Local(token.start), statement, Some(scope));
    }

    /// Defines a value for the rest of the region, and for the uses in it that came too early.
    fn define_in_region(&mut self, number: usize, statement: usize) {
        let (token, tokens, start, holder) =
            (self.tokens.at(number), self.tokens, self.region().start, self.region().holder);
        self.region().values.push(token.text);
        self.define_value(number, statement, holder);
        let is_inside = |early: &mut (usize, usize)| tokens.at(early.0).start >= start;
        while let Some((early, user)) = self.early_uses.get_mut(token.text).and_then(|uses| uses.pop_if(is_inside)) {
            self.occur(Kind::Value, tokens.at(early), Entity::Local(token.start), user, None);
        }
    }

    fn value(&mut self, number: usize, statement: usize) {
        let token = self.tokens.at(number);
        let visible = self.values.get(token.text).and_then(|definitions| definitions.last().copied());
        let Some(open) = &mut self.region().current else { return };
        match (open.head, visible) {
            (Head::Label, _) => self.define_in_region(number, statement),
            (Head::Op(name), _) if number < name => {}
            (_, Some(definition)) if !open.has_symbol => {
                self.occur(Kind::Value, token, Entity::Local(definition), statement, None)
            }
            _ => open.unbound.push(number),
        }
    }

    /// Whether a symbol's name or a string, token `number`, is the name that the current op defines.
    fn defines_symbol(&mut self, number: usize) -> bool {
        let tokens = self.tokens;
        let Some(open @ &mut Open { head: Head::Op(name), has_symbol: false, .. }) = self.region().current.as_mut()
        else {
            return false;
        };
        open.has_symbol = if tokens.at(number).is_string() {
            tokens.before(number).text == "=" && tokens.at(number.wrapping_sub(2)).text == "sym_name"
        } else {
            !tokens.at(name).is_string() && open.def.is_some_and(|def| def.has_trait(Trait::Symbol))
        };
        open.has_symbol
    }

    fn name(&mut self, number: usize, statement: usize) {
        let (token, part) = (self.tokens.at(number), self.regions[0].holder);
        let is_head = self.index.statements[statement].span.start == token.start;
        let is_qualified = token.text.contains('.');
        let (kind, namespace, scope) = match token.text.as_bytes() {
            [b'%', _, ..] => return self.value(number, statement),
            [b'!', _, ..] if is_qualified => return self.global(Kind::Type, token, token.name().0, statement),
            [b'#', _, ..] if is_qualified => return self.global(Kind::Attribute, token, token.name().0, statement),
            [b'!', _, ..] => (Kind::TypeAlias, part, is_head.then_some(part)),
            [b'#', _, ..] => (Kind::AttributeAlias, part, is_head.then_some(part)),
            [b'^', _, ..] => (Kind::Block, self.region().start, is_head.then_some(self.region().holder)),
            [b'@' | b'"', _, ..] if self.defines_symbol(number) => {
                self.index.statements[statement].owner = statement;
                (Kind::Symbol, self.region().table, Some(self.region().table))
            }
            [b'@', _, ..] => (Kind::Symbol, self.region().table, None),
            _ => return,
        };
        let key = (kind, namespace, token.name().0);
        if scope.is_some() {
            self.defined.entry(key).or_insert((token.start, statement));
            self.occur(kind, token, Entity::Local(token.start), statement, scope);
        } else {
            self.used.push((key, number, statement));
        }
    }

    /// Looks up the blocks, symbols and aliases. In `@a::@b`, the table of `@b` is the op that defines `@a`.
    fn resolve(&mut self) {
        let mut latest = None;
        for ((kind, namespace, name), number, statement) in std::mem::take(&mut self.used) {
            let namespace = if self.tokens.before(number).text == "::" { latest } else { Some(namespace) };
            let found = namespace.and_then(|namespace| self.defined.get(&(kind, namespace, name))).copied();
            latest = found.map(|found| found.1);
            if let Some((definition, _)) = found {
                self.occur(kind, self.tokens.at(number), Entity::Local(definition), statement, None);
            }
        }
    }
}
