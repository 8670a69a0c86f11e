//! The rules of daystep.

#![no_std]
