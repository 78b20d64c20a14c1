//! Fleets, planned in slices on all cores.
