use egui::{Key, Modifiers};

use super::user::User;

/// A spring and a ball, each with these keys, and a drag of the Spring tool from one to the other.
fn join(spring: &str, ball: &str) -> (User, String) {
    let text = format!(
        r#"dimension = 2
[[object]]
kind = "network"
name = "spring"
points = [[0, 0], [1, 0]]
springs = [{{ ends = [0, 1] }}]
{spring}
[[object]]
kind = "network"
name = "ball"
points = [[1, 1]]
{ball}
"#
    );
    let mut user = User::editing(&text);
    user.key(Key::S);
    user.drag(&[[1.0, 0.0], [1.0, 1.0]]);
    user.harness.run_steps(3);
    (user, text)
}

#[test]
fn a_value_that_differs_is_asked_about_whichever_network_gives_it() {
    for line in ["radius = 0.1", "friction = 0.9", "restitution = 0.8"] {
        for (spring, ball, owner, other) in
            [(line, "", "spring", "ball"), ("", line, "ball", "spring")]
        {
            let (mut user, text) = join(spring, ball);
            assert!(user.sees("Which values should it keep?") && user.text() == text);
            user.click("Cancel");
            assert_eq!(user.text(), text);

            for kept in [owner, other] {
                user.drag(&[[1.0, 0.0], [1.0, 1.0]]);
                user.until_seen("Which values should it keep?");
                user.click(&format!("Keep those of {kept}"));
                assert_eq!(user.names(), [kept]);
                assert_eq!(user.text().contains(line), kept == owner, "{}", user.text());
                assert_eq!(user.session().draft.pieces()[0].part.links.len(), 2);
                user.chord(Modifiers::COMMAND, Key::Z);
                assert_eq!(user.text(), text);
            }
        }
    }
}

#[test]
fn networks_that_agree_are_joined_at_once_however_they_are_written() {
    let (user, _) = join("radius = 1e-1", "radius = 0.10\nfriction = 0.3\nmass = 4");
    let piece = &user.session().draft.pieces()[0];
    assert_eq!((piece.radius, piece.part.particles[2].mass), (0.1, 4.0));
    assert!(user.sees("\"spring\" and \"ball\" are now one"));
}

#[test]
fn a_spring_from_an_empty_place_keeps_the_radius_of_its_ball() {
    let mut user = User::editing(super::user::BRIDGE);
    user.key(Key::S);
    user.drag(&[[0.6, 0.8], [0.1, 1.0]]);
    let ball = &user.session().draft.pieces()[1];
    assert_eq!((ball.radius, ball.part.links.len()), (0.05, 1));
}
