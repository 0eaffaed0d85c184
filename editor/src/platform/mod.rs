//! What the editor needs of the system and the toolkit, with no knowledge of scenes or runs.

pub mod notice;
pub mod prompt;
pub mod recent;
pub mod task;
pub mod theme;
pub mod window;
