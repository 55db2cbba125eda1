//! Tests of the base dialects.

mod refinement;
