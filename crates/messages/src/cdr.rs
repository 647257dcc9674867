//! Plain CDR, as ROS 2 puts it on the wire. It is written little-endian, and read either way.

use std::borrow::Cow;

/// The encapsulation header of plain little-endian CDR. Alignment is counted from after it.
pub(crate) const HEADER: [u8; 4] = [0, 1, 0, 0];
const DECODABLE: &str = "only CDR with a ros2msg or ros2idl schema, and JSON, can be decoded";

/// Why a message cannot be decoded.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    /// The payload does not begin with the header of plain CDR.
    #[error("the message is not plain CDR")]
    Encapsulation,
    /// The payload is shorter than its schema requires.
    #[error("the message ends before its last field")]
    Truncated,
    /// This many bytes, which are not padding, follow the last field.
    #[error("the message goes on for {0} bytes after its last field, so the schema is not its own")]
    Surplus(usize),
    /// The schema uses this type without defining it.
    #[error("the schema does not define {0}")]
    UnknownType(String),
    /// The schema's types are nested beyond the limit, as they are when one contains itself.
    #[error("the schema nests types without end")]
    TooDeep,
    /// The messages are CDR, which cannot be read without the schema that they lack.
    #[error("{DECODABLE}; this is CDR with no schema")]
    NoSchema,
    /// The messages or their schema have an encoding that is not supported.
    #[error("{DECODABLE}; this is '{encoding}' with a '{schema_encoding}' schema")]
    Encoding {
        /// The encoding of the messages, as MCAP names it.
        encoding: String,
        /// The encoding of the schema, as MCAP names it.
        schema_encoding: String,
    },
    /// The payload is not valid JSON. The variant holds the parser's message.
    #[error("the message is not JSON: {0}")]
    Json(String),
}

/// A cursor over the body of one CDR message.
pub struct Reader<'a> {
    body: &'a [u8],
    position: usize,
    is_big_endian: bool,
}

impl<'a> Reader<'a> {
    /// Returns a cursor at a message's first field, which follows the encapsulation header.
    pub fn new(payload: &'a [u8]) -> Result<Self, DecodeError> {
        match payload {
            [0, order @ (0 | 1), _, _, body @ ..] => Ok(Self {
                body,
                position: 0,
                is_big_endian: *order == 0,
            }),
            _ => Err(DecodeError::Encapsulation),
        }
    }

    #[inline]
    fn take(&mut self, length: usize, alignment: usize) -> Result<&'a [u8], DecodeError> {
        let start = self.position.next_multiple_of(alignment);
        self.position = start + length;
        let bytes = self.body.get(start..self.position);
        bytes.ok_or(DecodeError::Truncated)
    }

    /// Reads a sequence's length. Every item takes a byte or more, which bounds what a damaged
    /// length can allocate.
    pub(crate) fn length(&mut self) -> Result<usize, DecodeError> {
        let length = u32::read(self)? as usize;
        if length > self.body.len() - self.position {
            Err(DecodeError::Truncated)
        } else {
            Ok(length)
        }
    }

    /// Checks that only padding follows the last field: up to three bytes of anything, or any
    /// number of zeros.
    pub(crate) fn check_end(&self) -> Result<(), DecodeError> {
        let rest = &self.body[self.position..];
        if rest.len() < 4 || rest.iter().all(|byte| *byte == 0) {
            Ok(())
        } else {
            Err(DecodeError::Surplus(rest.len()))
        }
    }

    /// Reads a string. Bytes that are not UTF-8 are replaced.
    pub(crate) fn text(&mut self) -> Result<Cow<'a, str>, DecodeError> {
        let length = self.length()?;
        let bytes = self.take(length, 1)?;
        let without_nul = bytes.strip_suffix(&[0]).unwrap_or(bytes);
        Ok(String::from_utf8_lossy(without_nul))
    }
}

/// A value that can be written and read as CDR.
pub trait Cdr: Sized {
    /// Appends the value to `out`, which must start with the encapsulation header.
    fn write(&self, out: &mut Vec<u8>);
    /// Reads a value from the cursor's position.
    fn read(input: &mut Reader) -> Result<Self, DecodeError>;
}

macro_rules! impl_cdr_for_numbers {
    ($($number:ty),*) => {$(
        impl Cdr for $number {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let aligned = (out.len() - HEADER.len()).next_multiple_of(size_of::<Self>());
                out.resize(HEADER.len() + aligned, 0);
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn read(input: &mut Reader) -> Result<Self, DecodeError> {
                let bytes = input.take(size_of::<Self>(), size_of::<Self>())?;
                let bytes = bytes.try_into().map_err(|_| DecodeError::Truncated)?;
                Ok(if input.is_big_endian { Self::from_be_bytes(bytes) } else { Self::from_le_bytes(bytes) })
            }
        }
    )*};
}
impl_cdr_for_numbers!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

impl Cdr for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(input: &mut Reader) -> Result<Self, DecodeError> {
        Ok(u8::read(input)? != 0)
    }
}

impl Cdr for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32 + 1).write(out);
        out.extend_from_slice(self.as_bytes());
        out.push(0);
    }

    fn read(input: &mut Reader) -> Result<Self, DecodeError> {
        input.text().map(Cow::into_owned)
    }
}

impl<T: Cdr> Cdr for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        for item in self {
            item.write(out);
        }
    }

    fn read(input: &mut Reader) -> Result<Self, DecodeError> {
        (0..input.length()?).map(|_| T::read(input)).collect()
    }
}

impl<T: Cdr, const N: usize> Cdr for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        for item in self {
            item.write(out);
        }
    }

    fn read(input: &mut Reader) -> Result<Self, DecodeError> {
        let items: Result<Vec<T>, _> = (0..N).map(|_| T::read(input)).collect();
        items?.try_into().map_err(|_| DecodeError::Truncated)
    }
}
