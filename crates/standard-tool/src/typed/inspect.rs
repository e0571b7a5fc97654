//! A serializer that writes nothing, and sees what JSON text no longer shows: a float that JSON
//! can't hold, on which it fails, and which type wrote a string.

use std::{any::type_name, cell::RefCell, collections::HashMap, fmt};

use serde::{Serialize, ser};
use standard_tool_schema::hints::is_near_a_format;

type Done = Result<(), serde_json::Error>;
type Name = &'static str;

#[derive(Clone, Copy, Default)]
pub(super) struct Inspector<'a> {
    /// Where to count the strings that types spell, if anyone asks.
    spelt: Option<&'a RefCell<HashMap<String, usize>>>,
    /// The type that is being written.
    writer: Name,
}

/// Counts the strings that a type such as `Url` spelt, and not those that a `String` holds.
pub(crate) fn spelt_by_types<T: Serialize>(value: &T) -> HashMap<String, usize> {
    let spelt = RefCell::default();
    let inspector = Inspector {
        spelt: Some(&spelt),
        writer: "",
    };
    // The value has been written once. Should it fail now, fewer strings are excused.
    let _ = inspector.visit(value);
    spelt.into_inner()
}

impl Inspector<'_> {
    fn visit<T: Serialize + ?Sized>(self, value: &T) -> Done {
        let writer = type_name::<T>();
        value.serialize(Self { writer, ..self })
    }

    fn count(self, text: impl fmt::Display) {
        if let Some(spelt) = self.spelt {
            *spelt.borrow_mut().entry(text.to_string()).or_default() += 1;
        }
    }
}

/// Whether a type is `String` or `str`, perhaps behind the standard library's pointers.
fn is_plain_text(type_name: &str) -> bool {
    let mut words = type_name.split(['<', '>', '&', ',', ' ', ':']);
    let plain = [
        "", "'_", "str", "alloc", "string", "String", "borrow", "Cow", "boxed", "Box", "sync",
        "Arc", "rc", "Rc",
    ];
    words.all(|word| plain.contains(&word))
}

macro_rules! accept {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Done {
            Ok(())
        }
    )*};
}

macro_rules! descend {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $argument,)* value: &T) -> Done {
            self.visit(value)
        }
    )*};
}

macro_rules! open {
    ($($compound:ident $method:ident($($argument:ty),*))*) => {$(
        type $compound = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, serde_json::Error> {
            Ok(self)
        }
    )*};
}

impl ser::Serializer for Inspector<'_> {
    type Ok = ();
    type Error = serde_json::Error;

    fn serialize_f32(self, value: f32) -> Done {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Done {
        if value.is_finite() {
            Ok(())
        } else {
            Err(ser::Error::custom(format!("{value} is not a JSON number")))
        }
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, text: &T) -> Done {
        self.count(text);
        Ok(())
    }

    /// `Url` comes this way, but so does a transparent newtype of `String`, hence the second test.
    fn serialize_str(self, text: &str) -> Done {
        if self.spelt.is_some() && !is_plain_text(self.writer) && is_near_a_format(text) {
            self.count(text);
        }
        Ok(())
    }

    accept! {
        serialize_bool(bool) serialize_char(char) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_none() serialize_unit() serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
    }

    descend! { serialize_some() serialize_newtype_struct(Name) serialize_newtype_variant(Name, u32, Name) }

    open! {
        SerializeSeq serialize_seq(Option<usize>)
        SerializeTuple serialize_tuple(usize)
        SerializeTupleStruct serialize_tuple_struct(Name, usize)
        SerializeTupleVariant serialize_tuple_variant(Name, u32, Name, usize)
        SerializeMap serialize_map(Option<usize>)
        SerializeStruct serialize_struct(Name, usize)
        SerializeStructVariant serialize_struct_variant(Name, u32, Name, usize)
    }
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($argument:ty),*))* })*) => {$(
        impl ser::$compound for Inspector<'_> {
            type Ok = ();
            type Error = serde_json::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $argument,)* value: &T) -> Done {
                self.visit(value)
            })*

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
