//! Counts a request's list entries before it is decoded.
//!
//! An empty query is two bytes on the wire and over a hundred in memory, so a limit on the
//! request's size alone would let one request take gigabytes.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::matrix::{Field, next_field};
use super::pb;
use crate::engine::{Limits, check_count};
use crate::error::{Error, Result};

/// Far past what the readers accept, and still harmless to decode.
const MAX_SYMBOLS: usize = 1024;

/// The memory that decoding `request` takes beyond its own length. Refuses an overlong list.
pub fn decoded_size(request: &[u8], schema: &MessageDescriptor, limits: &Limits) -> Result<usize> {
    census(request, schema, Some(limits))
}

/// `limits` is `None` inside a batch's queries, where an overlong list fails one query alone.
fn census(
    mut message: &[u8],
    schema: &MessageDescriptor,
    limits: Option<&Limits>,
) -> Result<usize> {
    let mut counts = [0; 16];
    let mut bytes = 0;
    while !message.is_empty() {
        let malformed = || Error::invalid("the request is not well-formed protobuf");
        let (number, Field::Bytes(contents)) = next_field(&mut message).ok_or_else(malformed)?
        else {
            continue;
        };
        let Some(field) = schema.get_field(number) else {
            continue;
        };
        let in_field = |error: Error| error.within(field.json_name());
        let kind = field.kind();
        let inner = kind
            .as_message()
            .filter(|inner| inner.package_name() == schema.package_name());
        let is_cell = inner.is_some_and(|inner| inner.name() == "Cell");
        if field.is_list() && matches!(kind, Kind::Message(_) | Kind::String) {
            // A list that grows by doubling, and then its converted copy.
            bytes += 3 * if is_cell {
                size_of::<pb::Cell>()
            } else {
                size_of::<pb::Query>()
            };
            if let (Some(limits), Some(count)) = (limits, counts.get_mut(number as usize)) {
                *count += 1;
                check_length(*count, &field, limits).map_err(in_field)?;
            }
        }
        if let Some(inner) = inner.filter(|_| !is_cell) {
            bytes +=
                census(contents, inner, limits.filter(|_| !field.is_list())).map_err(in_field)?;
        }
    }
    Ok(bytes)
}

fn check_length(count: usize, field: &FieldDescriptor, limits: &Limits) -> Result<()> {
    match field.name() {
        // A picture's markers may be any number, and come back in its grid.
        "goals" if field.parent_message().name() == "Grid" => Ok(()),
        "goals" => check_count(count, limits.max_goals, "--max-goals"),
        "blocked" => check_count(count, limits.max_blocked, "--max-blocked"),
        "queries" | "edits" => check_count(count, limits.max_batch, "--max-batch"),
        "sources" | "targets" => check_count(count, limits.max_matrix, "--max-matrix"),
        "walls" | "open" if count > MAX_SYMBOLS => Err(Error::too_large(format!(
            "there are more than the limit of {MAX_SYMBOLS} symbols; name each once"
        ))),
        _ => Ok(()),
    }
}
