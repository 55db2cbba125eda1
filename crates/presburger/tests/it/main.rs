//! Tests of polyhedra and unions.

mod brute_force;
mod scenarios;
