//! What plugins add between particles.

use egui::Key;
use sinew_core::{Item, Link, Object, Particle, Vector};
use sinew_scenes::{Context, Fault, ObjectKind, Role, Size, parameters};

use super::user::{BRIDGE, Setup};

parameters! {
    /// A hook with a spring to the ball.
    pub struct Leash {}
}

impl ObjectKind for Leash {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(1, 1)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        object.part.particles.push(Particle::fixed(Vector::axis(1) * 2.0));
        let mut spring = Link::spring([0, object.node("ball", 0)], 1.0, 50.0);
        spring.collide = false;
        object.add(spring);
        Ok(())
    }
}

#[test]
fn a_link_between_objects_is_drawn_once_while_building_and_once_in_the_run() {
    let mut setup = Setup::new();
    setup.engine.registry.register_object::<Leash>("leash", 1);
    let mut user = setup.editing(&format!("{BRIDGE}[[object]]\nkind = 'leash'\n"));
    for _ in 0..2 {
        let content = user.session().content();
        let lines = Vec::from_iter(content.frame.list.lines.iter().chain(content.ties()));
        assert_eq!((lines.len(), lines[10].ends), (11, [12, 11]));
        user.run(2);
    }
}

#[test]
fn a_recording_shows_the_elements_of_a_missing_plugin_until_they_are_removed() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/formats/v2-plugin.sinew");
    let mut user = Setup::new().opening(path);
    let shown = [Key::ArrowRight, Key::End].map(|key| {
        user.key(key);
        user.settle();
        let lines = user.session().content().frame.list.lines.iter();
        Vec::from_iter(
            lines
                .filter(|line| matches!(line.item, Some(Item::Element { .. })))
                .map(|line| line.ends),
        )
    });
    assert_eq!(shown, [vec![[4, 5], [5, 6]], vec![[0, 5], [5, 40]]]);
}
