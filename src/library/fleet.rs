//! Fleets, for the library.
