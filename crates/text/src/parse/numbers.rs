//! Integer and floating-point literals.

use terrace_ir::{ApFloat, ApInt, Attribute, BigInt, FloatFormat, Signedness, Type};

use super::attr_parser::{AttrParser, ParseResult};
use super::token::{Position, Token};

/// A number as written, before its type is known.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    digits: &'a [u8],
    negative: bool,
    pub(super) has_point: bool,
    position: Position,
}

/// The radix of an integer token, and its digits.
#[inline]
fn split_radix(token: &[u8]) -> (u32, &[u8]) {
    token.strip_prefix(b"0x").map_or((10, token), |digits| (16, digits))
}

/// The value of an integer token, if it fits.
#[inline]
pub(super) fn magnitude(token: &[u8]) -> Option<u64> {
    let (radix, digits) = split_radix(token);
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}

impl Number<'_> {
    /// The bits of this integer at `width`, if they are all of it. A negative one must also have its sign bit set.
    fn to_bits(self, width: u32) -> Option<ApInt> {
        let (bits, length) = match magnitude(self.digits) {
            Some(0) => return Some(ApInt::zero(width)),
            Some(value) if width <= 64 => {
                let bits = if self.negative { value.wrapping_neg() } else { value };
                (ApInt::from_u64(width, bits), u64::from(value.ilog2() + 1))
            }
            _ => {
                let (radix, digits) = split_radix(self.digits);
                // Each digit adds over three bits, so a hopeless literal is refused before the slow conversion.
                if digits.iter().skip_while(|&&digit| digit == b'0').count() > width as usize / 3 + 1 {
                    return None;
                }
                let value = BigInt::parse_bytes(digits, radix)?;
                let length = value.bits();
                (ApInt::from_big(width, &if self.negative { -value } else { value }), length)
            }
        };
        (length <= width.into() && (!self.negative || bits.is_negative())).then_some(bits)
    }
}

impl<'a> AttrParser<'a> {
    #[inline]
    pub(super) fn parse_number(&mut self) -> ParseResult<Number<'a>> {
        let negative = self.eat(Token::Minus);
        if !matches!(self.peek(), Token::Integer | Token::Float) {
            return Err(self.expected("a number"));
        }
        let has_point = self.at(Token::Float);
        let number = Number { digits: self.lexer.bytes(), negative, has_point, position: self.position() };
        self.advance();
        Ok(number)
    }

    /// Whether an integer is next, with or without a sign.
    #[inline]
    pub fn at_integer(&self) -> bool {
        let mut ahead = self.lexer;
        if self.at(Token::Minus) {
            ahead.advance();
        }
        ahead.token() == Token::Integer
    }

    /// An integer that fits a `T`.
    pub fn parse_integer<T: TryFrom<i128>>(&mut self) -> ParseResult<T> {
        if !self.at_integer() {
            return Err(self.expected(Token::Integer));
        }
        let number = self.parse_number()?;
        let value = magnitude(number.digits).map(|value| i128::from(value) * if number.negative { -1 } else { 1 });
        value.and_then(|value| T::try_from(value).ok()).ok_or_else(|| {
            self.error_at(
                number.position,
                format_args!("this integer is out of range for {}", std::any::type_name::<T>()),
            )
        })
    }

    /// An integer that fits a `T`, if an integer is next.
    pub fn parse_optional_integer<T: TryFrom<i128>>(&mut self) -> ParseResult<Option<T>> {
        self.at_integer().then(|| self.parse_integer()).transpose()
    }

    /// An integer that fits `ty`, which is an integer type or `index`.
    pub fn parse_integer_of(&mut self, ty: Type) -> ParseResult<ApInt> {
        let number = self.parse_number()?;
        self.integer_value(number, ty)
    }

    /// A number with a point, or the bits of one in hexadecimal.
    pub fn parse_float(&mut self, format: FloatFormat) -> ParseResult<ApFloat> {
        let number = self.parse_number()?;
        self.float_value(number, format)
    }

    pub(super) fn number_attribute(&self, number: Number<'_>, ty: Type) -> ParseResult<Attribute> {
        Ok(match ty.float_format() {
            Some(format) => Attribute::float(ty, self.float_value(number, format)?),
            None => Attribute::integer(ty, self.integer_value(number, ty)?),
        })
    }

    fn integer_value(&self, number: Number<'_>, ty: Type) -> ParseResult<ApInt> {
        let refuse = |what: &str| self.error_at(number.position, format_args!("{what} '{ty}'"));
        if number.has_point {
            return Err(refuse("a floating-point number cannot have the type"));
        }
        let width = ty.constant_width().filter(|_| ty.is_int_or_index());
        let width = width.ok_or_else(|| refuse("an integer cannot have the type"))?;
        if number.negative && ty.signedness() == Some(Signedness::Unsigned) {
            return Err(refuse("a negative integer cannot have the unsigned type"));
        }
        let signed = ty.is_index() || ty.signedness() == Some(Signedness::Signed);
        let bits = number.to_bits(width).filter(|bits| number.negative || !(signed && bits.is_negative()));
        bits.ok_or_else(|| refuse("integer constant out of range for"))
    }

    fn float_value(&self, number: Number<'_>, format: FloatFormat) -> ParseResult<ApFloat> {
        let refuse = |message: &str| self.error_at(number.position, message);
        if number.has_point {
            // As in MLIR, a decimal literal is rounded to `f64` first, whatever its type.
            let value = std::str::from_utf8(number.digits).ok().and_then(|text| text.parse::<f64>().ok());
            let value = value.ok_or_else(|| refuse("this is not a floating-point number"))?;
            return Ok(ApFloat::from_f64(format, if number.negative { -value } else { value }));
        }
        if !number.digits.starts_with(b"0x") {
            return Err(refuse("a floating-point value needs a decimal point: add '.0'"));
        }
        if number.negative {
            return Err(refuse("the bits of a floating-point value cannot have a minus sign"));
        }
        let bits = number.to_bits(format.width()).and_then(|bits| bits.to_u128());
        Ok(ApFloat::from_bits(format, bits.ok_or_else(|| refuse(&format!("too many bits for '{format}'")))?))
    }
}
