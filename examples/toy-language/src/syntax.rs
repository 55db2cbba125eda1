//! From source text to a tree.
//!
//! ```text
//! statement  = "def" name "(" names ")" "=" expression | "print" expression
//! expression = term (("+" | "-") term)*
//! term       = factor (("*" | "/") factor)*
//! factor     = integer | name | name "(" expressions ")" | "(" expression ")"
//!            | "sum" name "from" expression "to" expression "of" term
//! ```

use terrace::ir::{Diagnostic, Location};

const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub location: Location,
}

pub enum Statement<'a> {
    Define { name: Token<'a>, parameters: Vec<Token<'a>>, body: Expression<'a> },
    Print(Token<'a>, Expression<'a>),
}

pub enum Expression<'a> {
    Integer(Token<'a>, i64),
    Variable(Token<'a>),
    Call(Token<'a>, Vec<Self>),
    /// The first operand, and then each operator with its right operand.
    Chain(Box<Self>, Vec<(Token<'a>, Self)>),
    /// The counter; its first value, its last value and the term.
    Sum(Token<'a>, Box<[Self; 3]>),
}

type Parsed<T> = Result<T, Diagnostic>;

/// Reads the program `text`, of the file called `file`.
pub fn parse<'a>(file: &str, text: &'a str) -> Parsed<Vec<Statement<'a>>> {
    let (mut parser, mut statements) = (Parser { tokens: tokenize(file, text), next: 0, depth: 0 }, Vec::new());
    while !parser.peek().text.is_empty() {
        statements.push(parser.statement()?);
    }
    Ok(statements)
}

/// The last token is empty.
fn tokenize<'a>(file: &str, text: &'a str) -> Vec<Token<'a>> {
    let (mut tokens, mut end) = (Vec::new(), Location::file(file.into(), 1, 1));
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split('#').next().unwrap_or_default();
        let place = |rest: &str| Location::file(file.into(), number, (code.len() - rest.len() + 1) as u32);
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
            let (text, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(Token { text, location: place(rest) });
            (end, rest) = (place(after), after.trim_start());
        }
    }
    tokens.push(Token { text: "", location: end });
    tokens
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn eat_if(&mut self, fits: impl Fn(&str) -> bool) -> Option<Token<'a>> {
        let token = Some(self.peek()).filter(|token| fits(token.text))?;
        self.next += 1;
        Some(token)
    }

    fn eat(&mut self, text: &str) -> Option<Token<'a>> {
        self.eat_if(|found| found == text)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.peek().location, format!("expected {what}"))
    }

    fn expect(&mut self, text: &str) -> Parsed<Token<'a>> {
        self.eat(text).ok_or_else(|| self.expected(&format!("'{text}'")))
    }

    fn name(&mut self, what: &str) -> Parsed<Token<'a>> {
        self.eat_if(|text| text.starts_with(char::is_alphabetic)).ok_or_else(|| self.expected(what))
    }

    /// `(item, item, …)`
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while self.eat(")").is_none() {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        if let Some(keyword) = self.eat("print") {
            return Ok(Statement::Print(keyword, self.expression()?));
        }
        self.eat("def").ok_or_else(|| self.expected("'def' or 'print'"))?;
        let (name, parameters) = (self.name("a name")?, self.list(|parser| parser.name("a parameter"))?);
        Ok(Statement::Define { name, parameters, body: self.after("=", Self::expression)? })
    }

    fn after<T>(&mut self, keyword: &str, part: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(keyword).and_then(|_| part(self))
    }

    fn chain(
        &mut self,
        operators: [&str; 2],
        operand: fn(&mut Self) -> Parsed<Expression<'a>>,
    ) -> Parsed<Expression<'a>> {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(operator) = self.eat_if(|text| operators.contains(&text)) {
            rest.push((operator, operand(self)?));
        }
        Ok(Expression::Chain(first.into(), rest))
    }

    fn expression(&mut self) -> Parsed<Expression<'a>> {
        self.chain(["+", "-"], Self::term)
    }

    fn term(&mut self) -> Parsed<Expression<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(self.expected("less nesting"));
        }
        self.depth += 1;
        self.chain(["*", "/"], Self::factor).inspect(|_| self.depth -= 1)
    }

    fn factor(&mut self) -> Parsed<Expression<'a>> {
        if let Ok(value) = self.peek().text.parse() {
            return Ok(Expression::Integer(self.expect(self.peek().text)?, value));
        }
        if self.eat("(").is_some() {
            return self.expression().and_then(|inner| self.expect(")").map(|_| inner));
        }
        if self.eat("sum").is_some() {
            let counter = self.name("a counter")?;
            let (first, last) = (self.after("from", Self::expression)?, self.after("to", Self::expression)?);
            return Ok(Expression::Sum(counter, [first, last, self.after("of", Self::term)?].into()));
        }
        let name = self.name("an expression")?;
        match self.peek().text {
            "(" => Ok(Expression::Call(name, self.list(Self::expression)?)),
            _ => Ok(Expression::Variable(name)),
        }
    }
}
