//! A serializer that writes nothing, and fails on a float that JSON can't hold.

use serde::{Serialize, ser};

type Done = Result<(), serde_json::Error>;
type Name = &'static str;

#[derive(Clone, Copy)]
pub(super) struct Inspector;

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
            value.serialize(self)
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

impl ser::Serializer for Inspector {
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

    accept! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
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
        impl ser::$compound for Inspector {
            type Ok = ();
            type Error = serde_json::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $argument,)* value: &T) -> Done {
                value.serialize(*self)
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
