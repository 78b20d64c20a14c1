//! Collision-free routes for many agents.
