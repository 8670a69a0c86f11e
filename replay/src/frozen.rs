//! Keeps the files of each released format, so that a test can show that they still open.
