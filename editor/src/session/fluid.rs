//! What the Fluid tool does to the document.

use sinew_core::Vector;
use toml_edit::{InlineTable, Value};

use super::Session;
use crate::document::entries::Section;
use crate::document::tree;

/// About the cells along a side of a new grid that is square or cubic, in 2D and in 3D.
const CELLS: [f64; 2] = [96.0, 32.0];

impl Session {
    /// Moves the grid that there is to these corners, or else adds water that has one there.
    pub fn flood(&mut self, [min, max]: [Vector<3>; 2]) {
        let (dimension, root) = (self.draft.dimension, self.document.root());
        let sides = &(max - min).0[..dimension];
        let mean = libm::pow(sides.iter().product(), 1.0 / dimension as f64);
        let cell =
            sides.iter().fold(mean / CELLS[dimension - 2], |cell, side| cell.min(side / 8.0));
        let keys = [
            ("min", tree::vector(min, dimension)),
            ("max", tree::vector(max, dimension)),
            ("cell", tree::rough(cell)),
        ];
        let existing = Section::Force.tables(root).position(|it| it.get("grid").is_some());
        let index = existing.unwrap_or_else(|| Section::Force.tables(root).count());
        self.edit(|root, _| {
            if existing.is_none() {
                let grid = Value::from(InlineTable::new());
                tree::push_table(
                    root,
                    "force",
                    InlineTable::from_iter([("kind", "fluid".into()), ("grid", grid)]),
                );
            }
            let grid = Section::Force.address(index).key("grid");
            keys.into_iter().for_each(|(key, value)| grid.key(key).set(root, value));
            Ok(())
        });
        self.selection.choose_entry((Section::Force, index));
    }
}
