use std::fmt;

/// The result of a function or a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error reply. Its text starts with a code, such as `ERR`, `WRONGTYPE` or one of the
/// function's own.
///
/// `?` turns any [`std::error::Error`] into one, with the code `ERR`.
///
/// ```
/// fn parse(text: &str) -> tenon::Result<i64> {
///     Ok(text.parse()?)
/// }
///
/// let error = parse("ten").unwrap_err();
/// assert_eq!(error.code(), "ERR");
/// assert_eq!(error.to_string(), "ERR invalid digit found in string");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// Makes an error that reaches the caller as it is. The text starts with the code.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The first word of the error.
    pub fn code(&self) -> &str {
        self.0.split(' ').next().unwrap_or_default()
    }

    /// The whole text of the error.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// Error is not itself a std::error::Error, or this would overlap with `From<T> for T`.
impl<E: std::error::Error> From<E> for Error {
    fn from(cause: E) -> Self {
        Self(format!("ERR {cause}"))
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

/// Returns early with an [`Error`], formatted as by `format!`. The text starts with the code.
///
/// ```
/// fn take(stock: u32, wanted: u32) -> tenon::Result<u32> {
///     if wanted > stock {
///         tenon::bail!("SOLDOUT only {stock} left");
///     }
///     Ok(stock - wanted)
/// }
///
/// assert_eq!(take(1, 2).unwrap_err().code(), "SOLDOUT");
/// ```
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => {
        return ::core::result::Result::Err($crate::Error::new(::std::format!($($format)*)))
    };
}
