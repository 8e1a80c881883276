//! `serde_json::from_value` also reads each struct from a list, which nearly doubles the code for it.

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::{Error, Value};

pub fn from_json<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Error> {
    T::deserialize(Json(value))
}

#[derive(Clone, Copy)]
struct Json<'a>(&'a Value);

struct Items<'a>(std::slice::Iter<'a, Value>);

/// With the value of the last key.
struct Entries<'a>(serde_json::map::Iter<'a>, &'a Value);

#[inline(never)]
fn is_not(wanted: &str) -> Error {
    Error::custom(format_args!("expected {wanted}"))
}

impl<'a> Json<'a> {
    fn entries(self) -> Result<Entries<'a>, Error> {
        self.0.as_object().map(|map| Entries(map.iter(), &Value::Null)).ok_or_else(|| is_not("a map"))
    }
}

macro_rules! read_as {
    ($($($method:ident)+: $visit:ident($get:expr, $wanted:literal);)+) => {$($(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit($get(self.0).ok_or_else(|| is_not($wanted))?)
        }
    )+)+};
}

impl<'a> Deserializer<'a> for Json<'a> {
    type Error = Error;

    read_as! {
        deserialize_bool: visit_bool(Value::as_bool, "true or false");
        deserialize_i32 deserialize_i64: visit_i64(Value::as_i64, "a whole number");
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64: visit_u64(Value::as_u64, "a count");
        deserialize_f64: visit_f64(Value::as_f64, "a number");
        deserialize_str deserialize_string: visit_borrowed_str(Value::as_str, "text");
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>> i8 i16 f32 char bytes byte_buf unit unit_struct newtype_struct tuple_struct identifier
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(Items(self.0.as_array().ok_or_else(|| is_not("a list"))?.iter()))
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.entries()?)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.0.as_str() {
            Some(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            None => visitor.visit_enum(MapAccessDeserializer::new(self.entries()?)),
        }
    }
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.0.next().map(|item| seed.deserialize(Json(item))).transpose()
    }
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((key, value)) = self.0.next() else { return Ok(None) };
        self.1 = value;
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(Json(self.1))
    }
}
