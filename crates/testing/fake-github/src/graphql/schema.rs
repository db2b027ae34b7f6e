//! The published schema, whole or with parts missing.

use std::sync::{Arc, LazyLock};

use apollo_compiler::collections::HashMap;
use apollo_compiler::schema::{ExtendedType, Implementers};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Schema};

const SOURCE: &str = include_str!("../../../../forge/schema/github.graphql");

pub(super) struct Api {
    pub(super) schema: Valid<Schema>,
    pub(super) implementers: HashMap<Name, Implementers>,
}

static PUBLISHED: LazyLock<Arc<Api>> = LazyLock::new(|| {
    // GitHub sends ids beyond 32 bits in fields typed Int, which a strict executor would refuse.
    let source = SOURCE.replace("  databaseId: Int", "  databaseId: BigInt");
    Api::new(Schema::parse(source, "github.graphql").expect("the published schema parses"))
});

/// Parses the schema now, so that the first request is as quick as the rest.
pub(crate) fn load_schema() {
    LazyLock::force(&PUBLISHED);
}

impl Api {
    fn new(schema: Schema) -> Arc<Self> {
        Arc::new(Self {
            implementers: schema.implementers_map(),
            schema: Valid::assume_valid(schema),
        })
    }

    /// The published schema less each `Type.field` or `Type`.
    pub(super) fn without(missing: &[String]) -> Arc<Self> {
        if missing.is_empty() {
            return Arc::clone(&PUBLISHED);
        }
        let mut schema = Schema::clone(&PUBLISHED.schema);
        for name in missing {
            let removed = match name.split_once('.') {
                None => schema.types.shift_remove(name.as_str()).is_some(),
                Some((owner, field)) => match schema.types.get_mut(owner) {
                    Some(ExtendedType::Object(it)) => {
                        it.make_mut().fields.shift_remove(field).is_some()
                    }
                    Some(ExtendedType::Interface(it)) => {
                        it.make_mut().fields.shift_remove(field).is_some()
                    }
                    Some(ExtendedType::InputObject(it)) => {
                        it.make_mut().fields.shift_remove(field).is_some()
                    }
                    _ => false,
                },
            };
            assert!(removed, "the schema has no {name} to remove");
        }
        Self::new(schema)
    }
}
