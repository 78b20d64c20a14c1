//! Endpoints written beside a maze, as in `start = (1, 3)`.
//!
//! Skipping them would answer another question, and they may mean row 1 or row 3. So they are
//! refused, with each reading as a way out. A caller who names the format has them skipped.

use super::Format;
use super::source::Source;
use crate::error::{Error, Result, Setting, quoted};

pub fn is_endpoint_name(name: &str) -> bool {
    let names = ["start", "goal", "goals", "end", "exit", "finish", "target"];
    names.iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// The two numbers that a value such as `(1, 3)` or `1 3` holds.
pub fn pair(value: &str) -> Option<[u32; 2]> {
    let value = value[..value.floor_char_boundary(64)].trim_ascii_start();
    let inside = match value.strip_prefix(['(', '[', '{']) {
        Some(inside) => inside.split_once([')', ']', '}'])?.0,
        None => value.split([';', '\n']).next()?,
    };
    let words = inside.split([',', ' ', '\t', '\r', '\n']);
    let numbers = words.filter(|it| !it.is_empty()).map(|it| it.parse().ok());
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Refuses a maze beside which any endpoint is stated, by a name and the text from its value on.
pub fn refuse<'t>(
    source: Source,
    stated: impl Iterator<Item = (&'t str, &'t str)>,
    format: Format,
) -> Result<()> {
    /// More than a start and a few goals are not offered.
    const MOST: usize = 4;
    let stated: Vec<_> = stated.take(MOST + 1).collect();
    let Some(&(name, _)) = stated.first() else {
        return Ok(());
    };
    let cause = format!(
        "{} is set beside the maze, where it is not read",
        quoted(name)
    );
    let mut error = Error::invalid(cause).because("ENDPOINT_IN_CODE");
    let skip = (Setting::Format, format.name());
    let endpoint = |&(name, value): &(&str, &str)| {
        let is_start = name.eq_ignore_ascii_case("start");
        Some((
            if is_start {
                Setting::Start
            } else {
                Setting::Goals
            },
            pair(value)?,
        ))
    };
    let endpoints: Option<Vec<_>> = stated.iter().map(endpoint).collect();
    let Some(endpoints) = endpoints.filter(|all| all.len() <= MOST) else {
        let error = error
            .advise_using(
                "remove it, and give the endpoints",
                &[Setting::Start, Setting::Goals],
            )
            .advise_setting("skip it", &[skip]);
        return Err(source.blame(name, error));
    };
    let order_matters = endpoints.iter().any(|(_, [first, second])| first != second);
    let orders = [("take the row first", 0), ("take the column first", 1)];
    for &(advice, row) in &orders[..=usize::from(order_matters)] {
        let cell = |(setting, pair): &(Setting, [u32; 2])| {
            (*setting, format!("{},{}", pair[row], pair[1 - row]))
        };
        let cells: Vec<_> = endpoints.iter().map(cell).collect();
        let settings = cells
            .iter()
            .map(|(setting, cell)| (*setting, cell.as_str()));
        let advice = if order_matters { advice } else { "use it" };
        error = error.advise_setting(advice, &settings.chain([skip]).collect::<Vec<_>>());
    }
    Err(source.blame(name, error))
}
