//! The formats that say how a number is stored, such as `uint32`.

/// The formats by which schemars names a Rust integer, with each one's least and greatest value.
pub(crate) const INTEGERS: [(&str, i128, i128); 10] = [
    ("int8", i8::MIN as i128, i8::MAX as i128),
    ("int16", i16::MIN as i128, i16::MAX as i128),
    ("int32", i32::MIN as i128, i32::MAX as i128),
    ("int64", i64::MIN as i128, i64::MAX as i128),
    ("int", isize::MIN as i128, isize::MAX as i128),
    ("uint8", 0, u8::MAX as i128),
    ("uint16", 0, u16::MAX as i128),
    ("uint32", 0, u32::MAX as i128),
    ("uint64", 0, u64::MAX as i128),
    ("uint", 0, usize::MAX as i128),
];

/// The least and greatest value of an integer format.
pub(crate) fn range(format: &str) -> Option<(i128, i128)> {
    let (_, least, greatest) = INTEGERS.iter().find(|(name, ..)| *name == format)?;
    Some((*least, *greatest))
}

/// Whether a format is `int32`, `uint` or the like, of any number of bits.
pub fn is_integer_width(format: &str) -> bool {
    let bits = format.trim_start_matches('u').strip_prefix("int");
    bits.is_some_and(|bits| bits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether a format only says how a number is stored.
pub(crate) fn names_storage(format: &str) -> bool {
    range(format).is_some() || format == "float" || format == "double"
}
