//! Every kind of mistake is refused with its cause and its line.

use crate::{ROPE, assert_blames, try_start, weightless};

/// Edits the good scene, and expects an error on `line` that has the `words`.
#[track_caller]
fn refuses(old: &str, new: &str, line: usize, words: &[&str]) {
    assert!(ROPE.contains(old));
    assert_blames(&try_start(&ROPE.replacen(old, new, 1), &[]).unwrap_err(), Some(line), words);
}

/// The same for text added to the good scene, whose first line is line 16.
#[track_caller]
fn refuses_added(text: &str, line: usize, words: &[&str]) {
    assert_blames(&try_start(&format!("{ROPE}{text}\n"), &[]).unwrap_err(), Some(line), words);
}

/// The same for one object with these keys, which are counted from 1.
#[track_caller]
fn refuses_object(keys: &[&str], key: usize, words: &[&str]) {
    assert_blames(
        &try_start(&weightless(&keys.join("\n")), &[]).unwrap_err(),
        Some(3 + key),
        words,
    );
}

#[test]
fn report_shows_the_line_and_what_to_do() {
    let error = try_start(&ROPE.replace("density", "densty"), &[]).unwrap_err();
    let expected = "\
error: unknown key `densty` in strand \"rope\"
  --> test.toml:13:1
   |
13 | densty = 0.1
   | ^^^^^^ did you mean `density`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn unknown_words_get_the_nearest_valid_one() {
    refuses("dimension", "dimention", 2, &["did you mean `dimension`"]);
    refuses("[[object]]", "[[objects]]", 8, &["did you mean `object`"]);
    refuses("backend =", "sweep = 3\nbackend =", 6, &["[solver]", "did you mean `sweeps`"]);
    refuses("\"strand\"", "\"strnad\"", 9, &["`strnad`", "did you mean `strand`"]);
    refuses("\"strand\"", "\"teapot\"", 9, &["the nearest kind", "`network`, `pattern`"]);
    refuses("kind", "knid", 9, &["did you mean `kind`"]);
    refuses_added("motion = [\n{ at = 0, ofset = [0, 0] }]", 17, &["did you mean `offset`"]);
    refuses_added("[[force]]\nkind = 'darg'", 17, &["did you mean `drag`"]);
    refuses_added("[[force]]\nkind = 'constant'\nobject = 'rop'", 18, &["did you mean `rope`"]);
    refuses_added("[[input]]\ncommand = 'garb'", 17, &["input[0]", "did you mean `grab`"]);
}

#[test]
fn unknown_integrator_lists_the_known_ones() {
    refuses(
        "backend =",
        "integrator = 'rk5'\nbackend =",
        6,
        &["unknown integrator `rk5`", "`rk4`"],
    );
}

#[test]
fn backend_that_is_not_built_in_says_what_is() {
    let words = ["unknown backend `magic`", "`implicit-cg`", "`impulse`", "`projection`"];
    refuses("projection", "magic", 6, &words);
}

#[test]
fn contact_stages_must_exist_and_be_named_once() {
    let listing = |stages: &str| format!("contact = ['penalty',\n{stages}]\nbackend =");
    refuses("backend =", &listing("'zones'"), 7, &["contact stage `zones`", "`impact-zones`"]);
    refuses("backend =", &listing("'penalty'"), 7, &["`penalty` is listed twice"]);
}

#[test]
fn keys_of_another_backend_may_stay_and_are_still_checked() {
    let hash = |keys: &str| {
        let mut simulation = try_start(&ROPE.replace("backend =", keys), &[]).unwrap();
        simulation.step().unwrap();
        simulation.hash()
    };
    assert_eq!(hash("iterations = 1\npasses = 0\nbackend ="), hash("backend ="));
    refuses("backend =", "iterations = 0\nbackend =", 6, &["`iterations`", "from 1 to 10000"]);
}

#[test]
fn object_too_stiff_for_an_explicit_integrator_is_named() {
    let steel = ROPE.replace("density = 0.1", "stretch = 1e14");
    let error = try_start(&steel, &["solver.integrator=rk4"]).unwrap_err();
    assert_blames(&error, Some(8), &["\"rope\" is too stiff", "substeps a tick"]);
    for choice in ["integrator=implicit-euler", "backend=impulse", "backend=implicit-cg"] {
        try_start(&steel, &[&format!("solver.{choice}")]).unwrap().step().unwrap();
    }
}

#[test]
fn newer_format_is_reported_before_its_unknown_keys() {
    refuses("format = 1", "lights = 3\nformat = 99", 2, &["format 99"]);
}

#[test]
fn missing_keys_are_named() {
    refuses("dimension = 2\n", "", 1, &["missing key `dimension`"]);
    refuses("kind = \"strand\"\n", "", 8, &["missing key `kind`", "`strand`"]);
    refuses("points = [[0, 1], [1, 1]]\n", "", 8, &["missing key `points`", "rope"]);
    refuses_added("handles = [{ particles = [1] }]", 16, &["no `motion`"]);
    assert_blames(&try_start("", &[]).unwrap_err(), Some(1), &["missing key `dimension`"]);
}

#[test]
fn broken_toml_is_placed() {
    refuses("0.1", "0,1", 13, &["not valid TOML"]);
    refuses("pins = [0]", "pins = [0", 15, &["not valid TOML"]);
    refuses_added("density = 2", 16, &["duplicate key"]);
}

#[test]
fn values_of_the_wrong_form_are_refused() {
    refuses("0.1", "'0.1'", 13, &["`density`", "expected a number, found text"]);
    refuses("0.1", "2001-02-03", 13, &["found a date"]);
    refuses("= 8", "= 8.5", 12, &["`segments`", "expected a whole number"]);
    refuses("[0]", "0", 15, &["`pins`", "expected a list"]);
    refuses("[[object]]", "[object]", 8, &["double brackets"]);
    refuses("[solver]", "[[solver]]", 5, &["single brackets"]);
    refuses("\"strand\"", "3", 9, &["`kind` must be one of"]);
    refuses_added("velocity = [[0, 0], [0, 0], [0, 0]]", 16, &["`velocity`", "9, found 3"]);
    refuses_object(
        &["kind = 'network'", "points = [[0, 0], [1, 0]]", "mass = [1]"],
        3,
        &["`mass`", "2, found 1"],
    );
    refuses_object(
        &["kind = 'network'", "points = [[0, 0]]", "rods = [{ ends = [0] }]"],
        3,
        &["expected 2 items"],
    );
}

#[test]
fn wrong_dimension_is_refused() {
    refuses("dimension = 2", "dimension = 4", 2, &["2 or 3"]);
    refuses("[1, 1]]", "\n[1, 1, 1]]", 12, &["`points`", "2D scene, found 3"]);
    let wall = "dimension = 3\n[[object]]\nkind = 'wall'\npoints = [[0, 0, 0], [1, 0, 0]]";
    assert_blames(&try_start(wall, &[]).unwrap_err(), Some(3), &["for 2D scenes"]);
}

#[test]
fn numbers_out_of_range_are_refused() {
    refuses("0.1", "-0.1", 13, &["`density`", "above 0 kg/m"]);
    refuses("0.1", "0", 13, &["`density`", "above 0"]);
    refuses("0.1", "nan", 13, &["`density`", "finite"]);
    refuses("[1, 1]]", "[1, -inf]]", 11, &["`points`", "finite"]);
    refuses("= 8", "= -8", 12, &["`segments`"]);
    refuses("0.002", "0", 14, &["`radius`", "moves freely"]);
    refuses("backend =", "sweeps = 0\nbackend =", 6, &["from 1 to 1000"]);
    refuses_added("restitution = 1.5", 16, &["from 0 to 1"]);
    refuses_object(
        &["kind = 'network'", "points = [[0, 0], [1, 0]]", "mass = [1,", "-1]"],
        4,
        &["`mass`"],
    );
    refuses_object(
        &["kind = 'plane'", "point = [0, 0]", "normal = [0, 0]"],
        3,
        &["cannot be zero"],
    );
    refuses_object(
        &["kind = 'emitter'", "position = [0, 0]", "velocity = [0, 0]"],
        3,
        &["cannot be zero"],
    );
    refuses_object(&["kind = 'emitter'", "position = [0, 0]", "radius = 0"], 3, &["moves freely"]);
}

#[test]
fn particles_that_do_not_exist_are_refused() {
    refuses("[0]", "[0,\n9]", 16, &["no particle 9 for `pins`", "0 to 8"]);
    refuses("[0]", "[-10]", 15, &["no particle -10"]);
    refuses_added("handles = [{ particles = [12], motion = [{}] }]", 16, &["no particle 12"]);
    refuses_added(
        "[[force]]\nkind = 'constant'\nobject = 'rope'\nparticles = [9]",
        19,
        &["no particle 9"],
    );
    refuses_added(
        "[[input]]\ncommand = 'release'\nobject = 'rope'\nparticle = 0",
        19,
        &["is pinned"],
    );
    refuses_object(
        &["kind = 'network'", "points = [[0, 0]]", "springs = [", "{ ends = [0, 1] }]"],
        4,
        &["no particle 1"],
    );
}

#[test]
fn degenerate_lines_are_refused() {
    refuses("[1, 1]]", "[0, 1]]", 11, &["zero-length edge", "rope"]);
    refuses(", [1, 1]]", "]", 11, &["2 or more"]);
    refuses("[1, 1]]", "[1e-5, 1]]\nclosed = true", 11, &["at least 3"]);
    refuses("[1, 1]]", "[2e-6, 1]]", 12, &["zero-length edge"]);
    refuses("[1, 1]]", "[1, 1], [1, 2], [0, 1]]\nclosed = true", 11, &["leave this one out"]);
    let twins = ["kind = 'network'", "points = [[0, 0], [0, 0]]"];
    refuses_object(&[twins[0], twins[1], "rods = [{ ends = [0, 1] }]"], 3, &["zero-length edge"]);
    refuses_object(
        &[twins[0], twins[1], "rods = [{ ends = [1, -1] }]"],
        3,
        &["both are particle 1"],
    );
}

#[test]
fn keys_that_would_do_nothing_are_refused() {
    let no_meaning = ["has no meaning"];
    refuses_object(
        &["kind = 'plane'", "point = [0, 0]", "normal = [0, 1]", "pins = [0]"],
        4,
        &no_meaning,
    );
    refuses_object(
        &["kind = 'wall'", "points = [[0, 0], [1, 0]]", "velocity = [1, 0]"],
        3,
        &no_meaning,
    );
    refuses_object(&["kind = 'emitter'", "position = [0, 0]", "motion = [{}]"], 3, &no_meaning);
    refuses("pins = [0]", "motion = [{}]", 15, &["only what is fixed"]);
    refuses_added("pivot = [0, 0]", 16, &["no `motion`"]);
    refuses_added("motion = [{}]\naxis = [0, 1]", 17, &["2D"]);
    refuses_added("[[force]]\nkind = 'constant'\nparticles = [0]", 18, &no_meaning);
}

#[test]
fn scripts_that_contradict_themselves_are_refused() {
    refuses_added("motion = [{ at = 1 },\n{ at = 1 }]", 17, &["later than"]);
    refuses_added(
        "handles = [{ particles = [8,\n-1], motion = [{}] }]",
        17,
        &["particle 8 is named twice"],
    );
}

#[test]
fn names_must_be_unique_and_printable() {
    refuses_added("[[object]]\nkind = 'plane'\nname = 'rope'", 18, &["two objects", "10 | name"]);
    refuses("\"rope\"", "' '", 10, &["blank"]);
    refuses("\"rope\"", "\"a\\u001b[2J\"", 10, &["control characters"]);
}

#[test]
fn objects_that_start_crossed_are_both_shown() {
    let intruder = "[[object]]\nkind = 'strand'\nname = 'intruder'\npoints = [[0.3, 0], [0.3, 2]]";
    refuses_added(
        intruder,
        16,
        &["crossed", "strand \"intruder\"", "strand \"rope\"", "test.toml:8:"],
    );
}

#[test]
fn sizes_past_a_limit_are_refused_before_they_are_built() {
    let limit = ["limit"];
    refuses("= 8", "= 4000000000", 12, &limit);
    refuses("= 8", "= 99999999999999999999", 12, &limit);
    refuses("0.1", "1e300", 13, &limit);
    refuses("[1, 1]]", "[-2e6, 1]]", 11, &limit);
    refuses("\"rope\"", &format!("'{}'", "x".repeat(201)), 10, &limit);
    let emitter = ["kind = 'emitter'", "position = [0, 0]"];
    refuses_object(&[emitter[0], emitter[1], "count = 2000000", "segments = 2000000"], 0, &limit);
    refuses_object(&[emitter[0], emitter[1], "velocity = [1e5, 0]"], 3, &limit);
    refuses_object(
        &[emitter[0], emitter[1], "segment_length = 1e-4", "segments = 900", "radius = 0.1"],
        3,
        &limit,
    );
}

#[test]
fn particle_limit_is_on_the_sum_of_all_objects() {
    let emitter = "[[object]]\nkind = 'emitter'\nposition = [5, 5]\nsegments = 9\ncount = 100000\n";
    refuses_added(
        &emitter.repeat(2),
        21,
        &["more particles than the limit of 2000000", "emitter-2", "2000009"],
    );
}

#[test]
fn what_would_cost_the_square_of_its_size_is_refused() {
    let plane = "[[object]]\nkind = 'plane'\npoint = [0, 0]\nnormal = [0, 1]\n";
    refuses_added(&plane.repeat(1001), 16 + 4000, &["plane-1001", "limit of 1000 planes"]);
    let change = "[[input]]\ncommand = 'set'\nvalue = 'solver.substeps=2'\n";
    refuses_added(&change.repeat(2001), 16 + 6000, &["`set` inputs", "limit of 2000"]);
    let dish = "dimension = 3\n[[object]]\nkind = 'lathe'\ncenter = [0, 0, 0]\nsides = 10001";
    let error = crate::try_start(dish, &[]).unwrap_err().to_string();
    assert!(error.contains("\"lathe-1\" is past the limit of 10000 edges"), "{error}");
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for depth in [20, 100_000] {
        refuses_added(&format!("x = {}{}", "[".repeat(depth), "]".repeat(depth)), 16, &["limit"]);
    }
    refuses_added(&format!("{}x = 1", "x.".repeat(40)), 16, &["limit"]);
}

#[test]
fn very_long_lines_and_words_are_cut_short() {
    let points = "[0, 1], [1, 1], ".repeat(5000);
    let long_line = ROPE.replace("[[0, 1], [1, 1]]", &format!("[{points}[0, nan], {points}]"));
    let long_key = ROPE.replace("density", &format!("'{}'", "縄".repeat(50_000)));
    let long_value = ROPE.replace("0.1", &format!("[{points}]"));
    for (text, line, word) in
        [(long_line, 11, "nan"), (long_key, 13, "縄"), (long_value, 13, "density")]
    {
        let error = try_start(&text, &[]).unwrap_err();
        assert_blames(&error, Some(line), &[word]);
        assert!(error.to_string().chars().count() < 1000, "{error}");
    }
}

#[test]
fn no_small_corruption_of_a_scene_panics() {
    let text = format!(
        "{ROPE}motion = [{{ at = 1 }}] # größe 縄\n[[force]]\nkind = 'drag'\nname = '空 気'\n"
    );
    let mut refused = 0;
    for (at, symbol) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + symbol.len_utf8()..]);
        let edits = ["", "縄", "\"", "[", "-", "\r", "\n", "\0", "\t\u{301}"];
        for damaged in edits
            .map(|edit| format!("{before}{edit}{after}"))
            .iter()
            .map(String::as_str)
            .chain([before])
        {
            if let Err(error) = try_start(damaged, &[]) {
                assert!(error.line().is_some(), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 1000);
}
