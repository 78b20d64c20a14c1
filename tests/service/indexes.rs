//! The indexes of stored mazes, and calls with a cheap twin.
