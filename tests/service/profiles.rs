//! Profiles, one-way cells, links, reach and tours.
