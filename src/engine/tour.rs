//! A tour: the costs between its stops, then their order, then the legs.
