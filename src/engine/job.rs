//! Work with all that it needs, so that it can move between threads from step to step.
