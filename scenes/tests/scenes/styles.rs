//! The CSS of SVG files, judged against the same drawing with every number worked out by hand.

use sinew_scenes::{SceneError, Simulation};

use crate::imports::import;
use crate::{assert_blames, assert_close, positions};

const TRIANGLE: &str = "<path stroke='red' d='M0 0H100V70Z'/>";

/// Draws on a page of 100 by 50, above a line that sets the scale to a metre for each unit.
fn try_draw(body: &str) -> Result<Simulation, SceneError> {
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 50' fill='none'>\n{body}\
         <polyline points='-200 200 200 200' stroke='red'/></svg>"
    );
    import("a.svg", svg, "role = 'fixed'\nwidth = 400\nsegment_length = 1e3")
}

fn draw(body: &str) -> Simulation {
    try_draw(body).unwrap_or_else(|error| panic!("{body}\n{error}"))
}

#[track_caller]
fn assert_draws(body: &str, plain: &str) {
    let (found, expected) = (draw(body), positions(&draw(plain)));
    assert_eq!(found.warnings(), [""; 0], "{body}");
    assert_eq!(positions(&found).len(), expected.len(), "{body}");
    assert_close(&positions(&found), &expected, 1e-3);
}

fn triangle_with(attributes: &str) -> String {
    TRIANGLE.replace("/>", &format!(" {attributes}/>"))
}

/// A triangle with this fill or stroke: as an attribute, in its `style` and in a style sheet.
fn painted(paint: &str) -> impl Iterator<Item = String> {
    let data = "d='M0 0H100V70Z'";
    ["fill", "stroke"].into_iter().flat_map(move |name| {
        [
            format!("<g {name}='{paint}'><path {data}/></g>"),
            format!("<path style='--ink: red; {name}: {paint}' {data}/>"),
            format!(
                "<style>g > .it {{ {name}: {paint} }}</style><g><path class='a it' {data}/></g>"
            ),
        ]
    })
}

#[test]
fn a_colour_never_decides_whether_an_outline_exists() {
    for paint in [
        "color(display-p3 1 0 0)",
        "light-dark(rgb(0, 0, 0), rgb(255, 255, 255))",
        "oklch(0.6 0.2 30 / 50%)",
        "color-mix(in srgb, lab(50 0 0), hwb(0 0% 0%))",
        "rgb(from red r g b)",
        "#f00 icc-color(press, 0, 1, 1, 0)",
        "var(--ink)",
        "var(--lost)",
        "var(--lost, var(--too, blue))",
        "CanvasText",
        "currentcolor",
        "url(#lost)",
        "url(\"#lost\") oklab(0.5 0 0)",
    ] {
        painted(paint).for_each(|body| assert_draws(&body, TRIANGLE));
    }
    // A level line has no box for a gradient to fill.
    let gradient =
        "<linearGradient id='g'><stop/><stop offset='1' stop-color='red'/></linearGradient>";
    let level = |paint| format!("{gradient}<path stroke='{paint}' d='M0 0H100'/>");
    assert_draws(&level("url(#g)"), &level("red"));
}

#[test]
fn a_paint_that_shows_nothing_gives_no_outline_in_any_syntax() {
    for paint in [
        "NONE",
        "transparent",
        "#ff000000",
        "rgba(0, 0, 0, 0)",
        "oklch(0.6 0.2 30 / 0%)",
        "var(--lost, none)",
        "url(#lost) none",
        "inherit",
        "null",
    ] {
        painted(paint).for_each(|body| assert_draws(&body, ""));
    }
    assert_draws("<path color='transparent' stroke='currentColor' d='M0 0H100'/>", "");
}

#[test]
fn the_cascade_orders_attributes_rules_and_styles() {
    for (sheet, own, is_drawn) in [
        ("path { display: none }", "display='inline'", false),
        ("path { display: none }", "style='display: inline'", true),
        ("path { display: none !important }", "style='display: inline'", false),
        ("#a { display: none } .b { display: inline }", "id='a' class='b'", false),
        (".c { display: none } .b { display: inline }", "class='b c'", true),
        ("<!-- /* } */ i, svg [id='a'] { DISPLAY: None } -->", "id='a'", false),
        (":root { --a: none; --b: var(--a) } path { --a: red; stroke: var(--b) }", "", false),
        ("path { color: light-dark(rgb(0 0 0), red); ; junk; opacity: 0 }", "", false),
        ("", "style='--x: 1; color: color(srgb 1 0 0 / calc(1)); visibility: hidden'", false),
        ("path:hover { display: none }", "", true),
    ] {
        let body = format!("<style><![CDATA[{sheet}]]></style>{}", triangle_with(own));
        assert_draws(&body, if is_drawn { TRIANGLE } else { "" });
    }
}

#[test]
fn css_transforms_move_outlines() {
    // The triangle's corners are (0, 0), (100, 0) and (100, 70).
    #[rustfmt::skip]
    let cases = [
        ("transform: translate(30px, 1in)", "30 96 130 96 130 166"),
        ("transform: translate(30, 5)", "30 5 130 5 130 75"),
        ("transform: translateX(-10%) translateY(10%)", "-10 5 90 5 90 75"),
        ("transform: translate3d(calc(2 * (1em + 4px)), 0, 9px); font-size: 6px", "20 0 120 0 120 70"),
        ("--by: 0.25turn; transform: rotate(var(--by))", "0 0 0 100 -70 100"),
        ("transform: rotate(90deg); transform-origin: center", "75 -25 75 75 5 75"),
        ("transform: scale(50%); transform-origin: bottom right", "50 25 100 25 100 60"),
        ("transform: scaleY(-1); transform-origin: 0 10px", "0 20 100 20 100 -50"),
        ("transform: rotateY(180deg)", "0 0 -100 0 -100 70"),
        ("transform: skewX(45deg)", "0 0 100 0 170 70"),
        ("transform: none", "0 0 100 0 100 70"),
        ("transform: scale(1); translate: 5px 6px; rotate: 90deg; scale: 1 2", "5 6 5 106 -135 106"),
        ("transform: scale(-1); transform-box: fill-box; transform-origin: 50% 50%", "100 70 0 70 0 0"),
        ("transform: translateY(100%); transform-box: fill-box", "0 70 100 70 100 140"),
    ];
    for (style, corners) in cases {
        let plain = format!("<polygon stroke='red' points='{corners}'/>");
        let overridden = "transform='scale(1.5)'";
        for body in [
            triangle_with(&format!("{overridden} style='{style}'")),
            format!("<style>#it {{ {style} }}</style><g id='it' {overridden}>{TRIANGLE}</g>"),
        ] {
            assert_draws(&body, &plain);
        }
    }
}

#[test]
fn css_may_give_a_shape_its_geometry() {
    let plain = "<rect stroke='red' x='16' width='80' height='96'/>";
    assert_draws("<rect stroke='red' x='1rem' style='width: 80%; height: 1in'/>", plain);
    assert_draws("<path stroke='red' d='M0 0H9' style='d: path(\"M0 0H100V70Z\")'/>", TRIANGLE);
}

#[test]
fn what_cannot_be_applied_is_warned_of() {
    #[rustfmt::skip]
    let cases = [
        ("<style>@media print { path { display: none } }</style>", "1 `@media` rule, on line 2"),
        ("<style>@import 'more.css'; @font-face { src: url(a) }</style>", "1 `@import` rule"),
        ("<style media='print'>polyline { display: none }</style>", "1 external or conditional"),
        ("<?xml-stylesheet href='a.css'?>", "1 external or conditional"),
        ("<style>g:not(.a) { opacity: 0 } g:not(.b) { cursor: help }</style>", "1 unsupported CSS rule"),
        ("<style>g { path { opacity: 0 } }</style>", "1 unsupported CSS rule"),
        ("<g style='transform: perspective(9px)'/>", "1 unsupported `transform` value"),
        ("<g style='opacity: var(--lost)'/>", "1 unsupported `opacity` value"),
        ("<g style='--a: var(--a); rotate: var(--a)'/>", "1 unsupported `rotate` value"),
        ("<g style='clip-path: circle(5px)'/>", "1 unsupported `clip-path` value"),
        ("<g style='offset-path: ray(9deg)'/>", "1 unsupported `offset-path` value"),
        ("<rect width='9vw' height='9'/>", "1 unsupported `width` value"),
        ("<circle r='-1'/>", "1 unsupported `r` value"),
        ("<polyline points='0 0 9'/>", "an error in 1 path"),
        ("<use href='other.svg#a'/><g id='b'><use href='#b'/></g>", "no original for 2 clones"),
        ("<g id='b'/><use href='#b' style='--a: 1'/>", "the variables of 1 clone"),
        ("<g marker-end='url(#arrow)'/>", "the markers of 1 element"),
        ("<g><animateTransform/></g>", "1 animation or script"),
        ("<foreignObject/><layer><path d='M0 0H9'/></layer>", "2 foreign or unknown elements"),
    ];
    for (body, warning) in cases {
        let simulation = draw(body);
        let warnings = simulation.warnings();
        assert!(matches!(warnings, [only] if only.contains(warning)), "{body}: {warnings:?}");
    }
}

#[test]
fn styles_that_would_take_for_ever_are_refused() {
    let long = "x".repeat(1 << 20);
    let variable = |at: u32| format!("--v{at}:{};", format!("var(--v{})", at - 1).repeat(9));
    let variables = String::from_iter((1..9).map(variable));
    let variables = format!("<g style='--v0:{long};{variables}opacity:var(--v8)'/>");
    let nested = format!("<g id='{long}'>{}{}", "<g>".repeat(99), "</g>".repeat(100));
    let backtracking = format!("<style>#a {} {{ opacity: 0 }}</style>{nested}", "g ".repeat(40));
    for body in [variables, backtracking] {
        assert_blames(&try_draw(&body).unwrap_err(), Some(6), &["its styles are past the limit"]);
    }
}
