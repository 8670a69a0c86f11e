//! JASS natives as commands.
