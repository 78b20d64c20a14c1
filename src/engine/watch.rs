//! Following a stored maze from version to version.
