use crate::{Error, FromReply, Output, Reply, Result, ToReply, wire};

/// Any RESP3 value: for a reply whose shape is not known in advance, or that no plain Rust type has.
///
/// ```
/// use tenon::{Call, Result, Value};
///
/// fn ping(_: &Call) -> Result<Value> {
///     Ok(Value::Status("PONG".into()))
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// No value, as for a missing key.
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Double(f64),
    /// A string of any bytes.
    Bytes(Vec<u8>),
    /// One line of text, such as `OK`.
    Status(String),
    /// An error, inside another value.
    Error(Error),
    /// An integer of any size, in decimal digits.
    BigNumber(String),
    /// Text to be shown as it is.
    Verbatim {
        /// Three letters, such as `txt` or `mkd`.
        format: [u8; 3],
        /// The text.
        text: Vec<u8>,
    },
    /// A sequence.
    Array(Vec<Value>),
    /// Keys and their values, in order.
    Map(Vec<(Value, Value)>),
    /// Distinct values.
    Set(Vec<Value>),
}

impl FromReply for Value {
    fn from_reply(reply: Reply) -> Result<Value> {
        let text = || String::from_utf8_lossy(reply.contents()).into_owned();
        Ok(match reply.tag() {
            wire::NULL => Value::Null,
            wire::BOOL => Value::Bool(reply.read()?),
            wire::INT => Value::Int(reply.int()),
            wire::DOUBLE => Value::Double(reply.double()),
            wire::STATUS => Value::Status(text()),
            wire::ERROR => Value::Error(Error::new(text())),
            wire::BIG_NUMBER => Value::BigNumber(text()),
            wire::VERBATIM => Value::Verbatim {
                format: std::array::from_fn(|i| reply.contents()[i]),
                text: reply.read()?,
            },
            wire::ARRAY => Value::Array(reply.read()?),
            wire::MAP => Value::Map(reply.pairs()?),
            wire::SET => Value::Set(reply.read()?),
            _ => Value::Bytes(reply.read()?),
        })
    }
}

impl ToReply for Value {
    fn write_reply(&self, out: &mut Output) {
        match self {
            Value::Null => out.encoded.push(wire::NULL),
            Value::Bool(value) => value.write_reply(out),
            Value::Int(value) => value.write_reply(out),
            Value::Double(value) => value.write_reply(out),
            Value::Bytes(value) => value.write_reply(out),
            Value::Status(text) => out.text(wire::STATUS, text),
            Value::Error(error) => error.write_reply(out),
            Value::BigNumber(digits) => out.text(wire::BIG_NUMBER, digits),
            Value::Verbatim { format, text } => {
                out.text(wire::VERBATIM, [&format[..], b":", text].concat());
            }
            Value::Array(elements) => elements.write_reply(out),
            Value::Map(pairs) => {
                out.map(pairs.len());
                pairs.iter().for_each(|(key, value)| out.field(key, value));
            }
            Value::Set(members) => out.sequence(wire::SET, members.iter()),
        }
    }
}
