//! End-to-end tests of the engine, judged by closed forms and by geometry of their own.
//!
//! Every tick is audited. A test of safety also asks for motion: a frozen world never intersects.

mod accuracy;
mod admission;
mod bounce;
mod characters;
mod cloth;
mod commands;
mod contact;
mod control;
mod cuts;
mod determinism;
mod edits;
mod elasticity;
mod elements;
mod fluid;
mod forces;
mod gate;
mod ghosts;
mod implicit;
mod impulse;
mod integrators;
mod islands;
mod jellyfish;
mod joints;
mod membranes;
mod memory;
mod mixing;
mod muscles;
mod overload;
mod panics;
mod piles;
mod pressure;
mod rigid;
mod rods;
mod roller;
mod scripts;
mod seams;
mod sleep;
mod soak;
mod solids;
mod support;
mod surfaces;
mod tearing;
mod triangles;
mod validation;
