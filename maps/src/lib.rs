//! Reads Warcraft III maps and tables as config and commands: bytes in, data and notes out.
