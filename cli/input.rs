//! Opens a FILE argument, known by its content.
