//! A run that can be stepped and sought, whatever file it came from.
