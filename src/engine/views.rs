//! A board's views: each made once, kept while there is room, and patched after an edit.
