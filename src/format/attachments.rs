//! The files that a map refers to. They arrive with it; no path that it names is opened here.

use super::options::can_be_offered;
use super::source::ambiguous;
use super::{Format, Kind, ReadOptions, image, ros, tiled};
use crate::error::{Error, Result, Setting, quoted};

/// What a client should attach to a map.
pub struct References {
    /// As the map writes them.
    pub names: Vec<String>,
    /// "picture" or "tileset".
    pub kind: &'static str,
    /// Whether a file is one. A map may name any path, so a client sends nothing else.
    pub accepts: fn(&[u8]) -> bool,
}

/// `None` for what is not a ROS or Tiled map. A map that cannot be parsed names nothing.
pub fn references(bytes: &[u8], format: Option<Format>) -> Option<References> {
    match Kind::of(bytes, format).ok()? {
        Kind::Ros(text) => Some(References {
            names: ros::picture_name(&text).into_iter().collect(),
            kind: "picture",
            accepts: |bytes| image::find(bytes).is_some(),
        }),
        Kind::Tiled(text) => Some(References {
            names: tiled::tileset_names(&text),
            kind: "tileset",
            accepts: tiled::is_tileset,
        }),
        _ => None,
    }
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The attachment that has this name or, as browsers know no folders, its last part.
pub fn find<'a>(options: &'a ReadOptions, name: &str, kind: &str) -> Result<(&'a str, &'a [u8])> {
    let attachments = &options.attachments;
    let mut namesakes = (attachments.iter()).filter(|(key, _)| file_name(key) == file_name(name));
    let found = attachments.get_key_value(name);
    match found.or_else(|| namesakes.next()) {
        Some(_) if found.is_none() && namesakes.next().is_some() => Err(namesakes_clash(name)),
        Some((key, bytes)) => Ok((key, bytes)),
        None => {
            let shown = [name, file_name(name)]
                .into_iter()
                .find(|it| can_be_offered(it));
            let shown = shown.map_or_else(|| quoted(name), |name| format!("{name:?}"));
            Err(
                Error::invalid(format!("the map's {kind} {shown} is missing"))
                    .because("MISSING_ATTACHMENT")
                    .advise_using("attach it", &[Setting::Attachments])
                    .within("attachments"),
            )
        }
    }
}

pub fn namesakes_clash(name: &str) -> Error {
    ambiguous(format!(
        "several files are called {}",
        quoted(file_name(name))
    ))
    .advise("attach each under the whole name that the map gives it")
    .within("attachments")
}

/// Says that a fault lies in an attachment, whose lines are not the map's.
pub fn blame(name: &str) -> impl Fn(Error) -> Error {
    move |error| {
        let error = error.prefaced(format_args!("in {}: ", quoted(file_name(name))));
        error.within("attachments")
    }
}
