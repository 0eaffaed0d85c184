//! The scenes that come with Sinew. Each is an ordinary file in `builtin/`.

/// A scene that [`Scene::open`](crate::Scene::open) finds by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// What it shows, in one line.
    pub summary: &'static str,
    /// Its file.
    pub text: &'static str,
}

macro_rules! builtin {
    ($name:literal, $summary:literal) => {
        Builtin {
            name: $name,
            summary: $summary,
            text: include_str!(concat!("../../builtin/", $name, ".toml")),
        }
    };
}

/// Every built-in scene.
pub fn builtin_scenes() -> &'static [Builtin] {
    &[
        builtin!("spaghetti-factory", "A nozzle feeds 75 strands into a closed cell"),
        builtin!("spaghetti-grand", "Ten nozzles feed 1,000 strands into one cell"),
        builtin!("spaghetti-ten-thousand", "200 nozzles feed 10,000 strands into a wide cell"),
        builtin!("rope-drop", "A rope falls on the ground and comes to rest, in 3D"),
        builtin!("rope-bridge", "A crate, a hoop and a chain land on a rope bridge"),
        builtin!("ring-press", "A scripted plate flattens an elastic ring, which springs back"),
        builtin!("bead-board", "Beads bounce down through rows of discs into bins"),
        builtin!("roller", "A creature rolls off by shifting its weight, turns and brakes, in 3D"),
        builtin!("roller-ramp", "The roller climbs a ramp and holds still on it"),
        builtin!("walker", "A truss walks on four legs of muscles"),
        builtin!("crawler", "A hull crawls on six legs of muscles, in 3D"),
        builtin!("jellyfish", "Seven jellyfish swim by the vortex rings that they shed, in 3D"),
        builtin!("jellyfish-drift", "Fourteen jellyfish swim by drag alone, drift and bump, in 3D"),
        builtin!(
            "jellyfish-wake",
            "A jellyfish that can be steered swims by the vortices that it sheds"
        ),
        builtin!("flag-in-a-wake", "A flag flaps in the vortices behind a cylinder"),
        builtin!("flag", "A flag flies in a gusty wind"),
        builtin!("drape", "A square of cotton falls over a ball"),
        builtin!("pillow", "A flat pillow is blown up, and let down"),
        builtin!("mannequin", "A skirt is sewn round a mannequin, which walks off in it"),
        builtin!("hair", "200 curly locks bounce on a walker's head"),
        builtin!("phone-cord", "A coiled cord is stretched, twisted and let slack"),
        builtin!("trapdoor", "A hole is cut in a sheet, and what lay on it falls through"),
        builtin!("burst", "A heavy ball bursts through a sheet of cotton"),
        builtin!("gale", "A flag is whipped to shreds in a gale"),
        builtin!("overloaded-bridge", "A rope bridge snaps under a third crate"),
        builtin!("sliced-spaghetti", "A knife slices hanging spaghetti into a dish, in 3D"),
        builtin!("jellies", "A silicone ring drops over a jelly, and a steel ball strikes it"),
        builtin!("wrung-ribbon", "A ribbon is wrung through three turns"),
        builtin!("chain", "Eight linked rings swing from a pin, in 3D"),
        builtin!("knot", "An overhand knot is pulled tight, in 3D"),
        builtin!("spaghetti-bowl", "Five nozzles pour spaghetti into a bowl, in 3D"),
        builtin!(
            "crane",
            "A crane on motorised wheels lifts a crate in a net over a pulley, in 3D"
        ),
        builtin!("block-and-tackle", "A winch lifts 100 kg through four falls of rope"),
        builtin!("newtons-cradle", "One ball strikes a row of four, and the last flies off"),
        builtin!("car-on-a-bridge", "A car with driven wheels crosses a rope bridge"),
        builtin!("trebuchet", "A counterweight and a sling throw a stone at a tower"),
        builtin!("wrecking-ball", "A ball on a cable swings through a wall of blocks, in 3D"),
    ]
}
