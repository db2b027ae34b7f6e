//! What a resolver returns. Objects are closures, so only what is selected is worked out.

use apollo_compiler::response::{JsonMap, JsonValue};

use crate::model::{self, Time, stamp};

/// An object of a GraphQL type, as a table from field names to values.
///
/// `|field|` names the field being read, for its arguments. A last `_ => expression` takes the
/// fields that the table lacks.
macro_rules! object {
    ($type:expr, |$field:ident| { $($($name:literal)|+ => $value:expr,)* $(_ => $rest:expr)? }) => {
        $crate::graphql::value::Value::object($type, move |$field| match $field.name {
            $($($name)|+ => $crate::graphql::value::Value::from($value),)*
            _ => object!(@rest $($rest)?),
        })
    };
    ($type:expr, { $($table:tt)* }) => { object!($type, |field| { $($table)* }) };
    (@rest) => { $crate::graphql::value::Value::Unmodelled };
    (@rest $rest:expr) => { $rest };
}

pub(super) type Resolve<'a> = Box<dyn Fn(Field<'_>) -> Value<'a> + 'a>;

pub(super) enum Value<'a> {
    Leaf(JsonValue),
    Object(String, Resolve<'a>),
    List(Vec<Value<'a>>),
    Problem(Problem),
    /// The schema has the field and the model does not.
    Unmodelled,
}

/// A field error with GitHub's `type`.
#[derive(Clone)]
pub(super) struct Problem {
    pub(super) kind: &'static str,
    pub(super) message: String,
}

/// A field that is being read, or an input object.
#[derive(Clone, Copy)]
pub(super) struct Field<'f> {
    pub(super) name: &'f str,
    pub(super) arguments: &'f JsonMap,
}

impl<'a> Value<'a> {
    pub(super) const NULL: Self = Self::Leaf(JsonValue::Null);

    pub(super) fn object(
        name: impl Into<String>,
        resolve: impl Fn(Field<'_>) -> Self + 'a,
    ) -> Self {
        Self::Object(name.into(), Box::new(resolve))
    }

    pub(super) fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Gives an object further fields, which are tried when it lacks one.
    pub(super) fn with(self, more: Self) -> Self {
        let (Self::Object(name, first), Self::Object(_, second)) = (self, more) else {
            return Self::Unmodelled;
        };
        Self::object(name, move |field| match first(field) {
            Self::Unmodelled => second(field),
            value => value,
        })
    }
}

impl Problem {
    pub(super) fn not_found(message: String) -> Self {
        Self { kind: "NOT_FOUND", message }
    }

    pub(super) fn no_node(id: &str) -> Self {
        Self::not_found(format!("Could not resolve to a node with the global id of '{id}'"))
    }
}

impl<'f> Field<'f> {
    pub(super) fn text(self, name: &str) -> Option<&'f str> {
        self.arguments.get(name)?.as_str()
    }

    pub(super) fn number(self, name: &str) -> Option<u64> {
        self.arguments.get(name)?.as_u64()
    }

    pub(super) fn flag(self, name: &str) -> bool {
        self.arguments.get(name).and_then(JsonValue::as_bool) == Some(true)
    }

    /// A list argument, where a lone value stands for a list of one.
    pub(super) fn items(self, name: &str) -> Option<&'f [JsonValue]> {
        match self.arguments.get(name)? {
            JsonValue::Null => None,
            JsonValue::Array(items) => Some(items),
            lone => Some(std::slice::from_ref(lone)),
        }
    }

    pub(super) fn texts(self, name: &str) -> Vec<&'f str> {
        self.items(name).unwrap_or_default().iter().filter_map(JsonValue::as_str).collect()
    }

    /// Whether a filter is absent or names `value`.
    pub(super) fn admits(self, name: &str, value: &str) -> bool {
        self.items(name).is_none_or(|items| items.iter().any(|item| item.as_str() == Some(value)))
    }

    pub(super) fn input(self, name: &str) -> Option<Self> {
        Some(Self { arguments: self.arguments.get(name)?.as_object()?, ..self })
    }

    /// The field and the direction of `orderBy`, where true is descending.
    pub(super) fn order(self) -> Option<(&'f str, bool)> {
        let order = self.input("orderBy")?;
        Some((order.text("field")?, order.text("direction")? == "DESC"))
    }
}

macro_rules! leaves {
    ($($type:ty),+ => |$it:ident| $json:expr) => {$(
        impl From<$type> for Value<'_> {
            fn from($it: $type) -> Self {
                Self::Leaf(JsonValue::from($json))
            }
        }
    )+};
}

leaves!(bool, i32, u64, usize, String, &str => |it| it);
leaves!(&String => |it| it.as_str());
leaves!(Time => |it| stamp(it));
leaves!(
    model::Association, model::CheckStatus, model::Conclusion, model::MergeMethod,
    model::MergeState, model::Mergeable, model::Permission, model::PrState, model::QueueState,
    model::ReviewDecision, model::ReviewState, model::StatusState => |it| it.word()
);

impl From<Problem> for Value<'_> {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NULL, Into::into)
    }
}

impl<'a, T: Into<Value<'a>>> From<Result<T, Problem>> for Value<'a> {
    fn from(result: Result<T, Problem>) -> Self {
        result.map_or_else(Self::Problem, Into::into)
    }
}

pub(super) fn missing(what: String) -> Problem {
    Problem::not_found(format!("Could not resolve to {what}."))
}
