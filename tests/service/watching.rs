//! Watching stored mazes.
