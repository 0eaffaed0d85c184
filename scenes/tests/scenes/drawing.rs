//! SVG files, judged by the lengths and corners of the shapes that they draw.

use std::f64::consts::{PI, SQRT_2};

use sinew_core::Vector;
use sinew_scenes::{SceneError, Simulation};

use crate::imports::import;
use crate::{assert_blames, assert_close, flat};

/// A line 10 units wide, which sets the scale of whatever is drawn above it.
const RULER: &str = "<path d='M0 20h10'/>";

fn try_draw(body: &str, keys: &str) -> Result<Simulation, SceneError> {
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' \
         width='30mm' height='30mm' viewBox='-5 -5 30 30' fill='none' stroke='black'>\n{body}</svg>"
    );
    import("a.svg", svg, keys)
}

/// Draws beside the ruler, at a metre to a unit.
fn ruled(body: &str) -> Simulation {
    try_draw(&format!("{body}{RULER}"), "role = 'fixed'\nwidth = 10\nsegment_length = 0.1").unwrap()
}

fn lengths(simulation: &Simulation) -> Vec<f64> {
    flat(simulation).model().links.iter().map(|link| link.rest).collect()
}

/// How many outlines have ends.
fn open_outlines(simulation: &Simulation) -> usize {
    let model = flat(simulation).model();
    model.particle_count() - model.links.len()
}

#[track_caller]
fn assert_length(body: &str, expected: f64) -> Simulation {
    let simulation = ruled(body);
    let found = lengths(&simulation).iter().sum::<f64>() - 10.0;
    assert!((found - expected).abs() <= 1e-3 * expected + 1e-5, "{found} for {body}");
    simulation
}

#[test]
fn shapes_curves_transforms_and_clones_have_their_lengths() {
    // The parabola y = x² / 2 from −1 to 1 is √2 + asinh 1 long.
    let parabola = SQRT_2 + libm::asinh(1.0);
    for (body, expected) in [
        ("<circle cx='5' cy='5' r='3'/>", 6.0 * PI),
        ("<rect x='1' width='8' height='4' rx='1'/>", 16.0 + 2.0 * PI),
        ("<polygon points='0,0 3,0 3,4'/><polyline points='5 0 8 0 8 4'/>", 19.0),
        ("<path d='m1 5a2 2 0 104 0M1 1H2'/>", 2.0 * PI + 1.0),
        ("<path d='M1 1q1-1 2 0t2 0'/>", 2.0 * parabola),
        ("<path d='M1 1h3v4zv1'/>", 13.0),
        (
            "<g transform='translate(5 5) rotate(30)'><path transform='scale(3 1)' d='M0 0l1 4'/></g>",
            5.0,
        ),
        ("<defs><path id='a' d='M0 0h2'/></defs><use xlink:href='#a'/><use href='#a' y='1'/>", 4.0),
        (
            "<symbol id='a' viewBox='0 0 1 1'><path d='M0 .5h1'/></symbol><use href='#a' width='4' height='4'/>",
            4.0,
        ),
        ("<rect width='2' height='2' fill='red' stroke='none'/><rect width='2' height='2'/>", 8.0),
    ] {
        assert_eq!(assert_length(body, expected).warnings(), [""; 0], "{body}");
    }
}

#[test]
fn an_outline_that_is_drawn_again_counts_once() {
    let square = "<rect x='1' y='1' width='2' height='2'/>";
    let circle = "<circle cx='5' cy='5' r='2'/>";
    for (first, again, expected) in [
        (square, "<path d='M1 1V3H3V1Z'/>", 8.0),
        (square, "<polygon points='3 3 1 3 1 1 3 1'/>", 8.0),
        (square, "<path d='M2 1H1V3H3V1H2'/>", 8.0),
        (square, "<path d='M1 1C1.5 1 2.5 1 3 1V3H1V1.00001Z'/>", 8.0),
        (square, "<rect x='1' y='1' width='2' height='2' transform='rotate(90 2 2)'/>", 8.0),
        (circle, "<path d='M5 3a2 2 0 0 0 0 4a2 2 0 0 0 0-4z'/>", 4.0 * PI),
        ("<path d='M1 1h3v4'/>", "<path d='m4 5v-4h-3'/>", 7.0),
        // These only look alike.
        ("<path d='M1 1h3v4'/>", "<path d='M1 1v4h3'/>", 14.0),
        ("<path d='M1 1h3v4'/>", "<path d='M1 1h3v4z'/>", 19.0),
        ("<path d='M1 1h8'/>", "<path d='M1 1.01h8'/>", 16.0),
    ] {
        assert_length(&format!("{first}{again}"), expected);
    }
}

#[test]
fn what_cannot_be_seen_is_left_out() {
    let line = "d='M0 0h99'";
    for body in [
        format!("<g style='display:none'><path {line}/></g>"),
        format!("<style>.off{{visibility:hidden}}</style><path class='off' {line}/>"),
        format!("<path stroke='none' {line}/><path stroke-opacity='0' {line}/>"),
        format!("<g opacity='0'><path {line}/></g>"),
        format!("<defs><path {line}/></defs><clipPath><path {line}/></clipPath>"),
        format!(
            "<marker id='m'><path {line}/></marker><path d='M0 20h10' style='marker-end:url(#m)'/>"
        ),
    ] {
        assert_length(&body, 0.0);
    }
}

#[test]
fn files_as_drawing_programs_save_them_come_in() {
    let illustrator = "<?xml version='1.0' encoding='iso-8859-1'?>\r\n\
        <!DOCTYPE svg PUBLIC '-//W3C//DTD SVG 1.1//EN' 'svg11.dtd' [\r\n\
        <!ENTITY ns_svg 'http://www.w3.org/2000/svg'>]>\r\n\
        <svg xmlns='&ns_svg;' x='0px' y='0px' viewBox='0 0 9 9' xml:space='preserve'>\
        <style type='text/css'><![CDATA[.st0{fill:none;stroke:#000;}]]></style><switch>\
        <foreignObject requiredExtensions='x' width='1' height='1'/>\
        <g><path class='st0' d='M1,1h4l0,0v4H1V1.001'/></g></switch></svg>";
    let figma = "\u{feff}<svg width='4' height='4' fill='none' xmlns='http://www.w3.org/2000/svg'>\
        <g clip-path='url(#clip0)'><path d='M0 0H4V4H0V0Z' fill='#D9D9D9'/></g>\
        <defs><clipPath id='clip0'><rect width='4' height='4' fill='white'/></clipPath></defs></svg>";
    let backed =
        "<svg style='background-color:#fff' viewBox='0 0 9 9'><path d='M1 1h4v4h-4z'/></svg>";
    for text in [illustrator, figma, backed] {
        let simulation = import("a.svg", text, "").unwrap();
        assert_close(&[lengths(&simulation).iter().sum()], &[4.0], 1e-3);
        assert_eq!((open_outlines(&simulation), simulation.warnings().len()), (0, 0), "{text}");
    }
}

#[test]
fn corners_are_kept_and_the_drawing_stands_upright_at_its_offset() {
    let keys = "width = 2\noffset = [5, 7]\nsegment_length = 0.45\ndensity = 3\nbend = 1";
    let simulation = try_draw("<path d='M1 1V4L5 4.2'/>", keys).unwrap();
    let (points, model) = (&flat(&simulation).state().positions, flat(&simulation).model());
    let corners = [points[0].0, points[4].0, points[9].0];
    assert_close(corners.as_flattened(), &[5.0, 8.6, 5.0, 7.1, 7.0, 7.0], 1e-6);
    assert_eq!((points.len(), model.bends.len()), (10, 8));
    assert_close(&[model.mass.iter().sum()], &[3.0 * (1.5 + 4.01_f64.sqrt())], 1e-6);
}

#[test]
fn a_curve_is_cut_evenly_and_a_small_one_stays_round() {
    let hoop = try_draw("<circle r='3'/>", "segment_length = 0.1").unwrap();
    assert_close(&lengths(&hoop), &[PI / 32.0; 32], 3e-4);
    let radius = |&point: &Vector<2>| (point - Vector([0.5; 2])).length();
    let radii = Vec::from_iter(flat(&hoop).state().positions.iter().map(radius));
    assert_close(&radii, &[0.5; 32], 1e-3);
    assert_eq!(
        flat(&try_draw("<circle r='3'/>", "segment_length = 0.8").unwrap()).model().links.len(),
        13
    );
}

#[test]
fn lines_with_no_width_or_no_inside_are_single_strands() {
    for body in ["<path d='M1 1v5'/>", "<path d='M1 1h5z'/>"] {
        let simulation = try_draw(body, "width = 2").unwrap();
        assert_close(&lengths(&simulation), &[0.04; 50], 1e-6);
    }
}

#[test]
fn what_is_left_out_is_warned_of() {
    for (body, warning) in [
        ("<text>a</text>\n<text>b</text>", "ignored 2 texts, the first on line 2"),
        ("\n<image href='a.svg' width='50' height='50'/>", "ignored 1 image, on line 3"),
        ("<path d='M0 0h1 L2'/>", "stopped at an error in 1 path, on line 2"),
        ("<circle cx='5' r='0.001'/>", "dropped 1 of 2 outlines"),
        (
            "<clipPath id='c'><circle r='1'/></clipPath><path clip-path='url(#c)' d='M0 0l5 5'/>",
            "ignored its clipping",
        ),
    ] {
        let simulation = ruled(body);
        assert!(matches!(simulation.warnings(), [only] if only.contains(warning)), "{body}");
    }
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let clones = (1..40).map(|at| {
        format!("<g id='g{at}'><use href='#g{0}'/><use href='#g{0}' x='1'/></g>", at - 1)
    });
    let clones = format!("<g id='g0'>{RULER}</g>{}", String::from_iter(clones));
    let deep = format!("{}{RULER}{}", "<g>".repeat(50_000), "</g>".repeat(50_000));
    for (body, cause) in [
        ("\n<g></h>", "line 3 of `a.svg`"),
        ("<text>a</text>", "convert text to paths"),
        (&clones, "past the limit of 128 MiB"),
        (&deep, "nested past the limit"),
    ] {
        assert_blames(&try_draw(body, "").unwrap_err(), Some(6), &["`a.svg`", cause]);
    }
    let entities = format!(
        "<!DOCTYPE svg [<!ENTITY a '{}'>]><svg>{}</svg>",
        "a".repeat(1 << 16),
        "&a;".repeat(1 << 16)
    );
    assert_blames(&import("a.svg", entities, "").unwrap_err(), Some(6), &["limit of 128 MiB"]);
    assert_blames(&import("a.svg", "<html/>", "").unwrap_err(), Some(6), &["not SVG"]);
    let error = try_draw(RULER, "segment_length = 1e-5\nwidth = 1e5").unwrap_err();
    assert_blames(&error, Some(7), &["more particles than the limit"]);
}
