//! Finds a scene's muscles in its document, and makes springs into muscles and back.
//!
//! A network's spring carries its own `muscle`. Any other object lists its `muscles`.

use sinew_core::Muscle;
use sinew_scenes::Piece;
use toml_edit::{InlineTable, Item, Value};

use super::entries::Section;
use super::tree::{self, Address};

/// The muscles of an object that the document gives, each with the address of its table.
pub fn of(root: &Item, object: usize, piece: &Piece) -> Vec<(Address, Muscle)> {
    let (table, muscles) = (Section::Object.address(object), &piece.part.muscles);
    // Those in the list are built last.
    let first_listed = muscles.len().saturating_sub(tree::count(table.key("muscles").get(root)));
    let place = |(index, &muscle): (usize, &Muscle)| {
        let address = match index.checked_sub(first_listed) {
            Some(listed) => table.key("muscles").index(listed),
            None => table.key("springs").index(muscle.link as usize).key("muscle"),
        };
        address.get(root).is_some().then_some((address, muscle))
    };
    muscles.iter().enumerate().filter_map(place).collect()
}

/// The keys of a new muscle, which keeps time with the first that there is.
pub fn fresh(pieces: &[Piece]) -> InlineTable {
    let first = pieces.iter().find_map(|piece| piece.part.muscles.first());
    let keys = [
        ("amplitude", 0.15),
        ("period", first.map_or(1.0, |muscle| muscle.period)),
        ("phase", 0.0),
    ];
    InlineTable::from_iter(keys.map(|(key, number)| (key, tree::number(number))))
}

/// Makes one of an object's links a muscle, or a plain spring if it is one.
pub fn toggle(root: &mut Item, pieces: &[Piece], object: usize, link: usize) -> Result<(), String> {
    let (piece, address) = (&pieces[object], Section::Object.address(object));
    if piece.part.links[link].is_rod() {
        return Err("Only a spring can be a muscle. That is a rod, or a strand with no `stretch`"
            .to_owned());
    }
    if let Some((old, _)) =
        of(root, object, piece).iter().find(|(_, muscle)| muscle.link as usize == link)
    {
        old.remove(root);
        if tree::count(address.key("muscles").get(root)) == 0 {
            address.key("muscles").remove(root);
        }
        return Ok(());
    }
    let table = address.get_mut(root).ok_or("The object has gone")?;
    if tree::text(table, "kind") == Some("network") {
        Address::of("springs").index(link).key("muscle").set(table, fresh(pieces).into());
    } else {
        let ends = Value::from_iter(piece.part.links[link].ends.map(i64::from));
        let mut muscle = InlineTable::from_iter([("ends", ends)]);
        muscle.extend(fresh(pieces));
        tree::push(table, "muscles", muscle.into());
    }
    Ok(())
}
