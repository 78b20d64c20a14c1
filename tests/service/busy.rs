//! A server under load.
