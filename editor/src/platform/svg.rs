//! Writes the toolkit's shapes as an SVG file. Words stay text.

use egui::epaint::{ClippedShape, ColorMode, TextShape};
use egui::{Color32, Pos2, Rect, Shape, Stroke};
use sinew_export::escaped;

/// A drawing of `area`, which starts at the origin, that is shown at a `size` in pixels.
pub fn of_shapes(shapes: &[ClippedShape], area: Rect, size: [u32; 2]) -> String {
    let mut lines = Vec::new();
    for (index, alike) in shapes.chunk_by(|a, b| a.clip_rect == b.clip_rect).enumerate() {
        let clip = alike[0].clip_rect.intersect(area);
        if clip.is_positive() {
            lines.push(format!(r#"<clipPath id="c{index}"><rect {}/></clipPath>"#, placed(clip)));
            lines.push(format!(r#"<g clip-path="url(#c{index})">"#));
            alike.iter().for_each(|it| write(&it.shape, &mut lines));
            lines.push("</g>".to_owned());
        }
    }
    file(area, size, &lines.join("\n"))
}

/// The same of a picture, by its address.
pub fn of_picture(address: &str, area: Rect, size: [u32; 2]) -> String {
    file(area, size, &format!(r#"<image {} xlink:href="{address}"/>"#, placed(area)))
}

fn file(area: Rect, [width, height]: [u32; 2], body: &str) -> String {
    let spaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    let view = format!(
        r#"width="{width}" height="{height}" viewBox="0 0 {} {}""#,
        area.width(),
        area.height()
    );
    let style = r#"stroke-linecap="round" stroke-linejoin="round" font-family="sans-serif""#;
    format!("<svg {spaces} {view} {style}>\n{body}\n</svg>\n")
}

fn placed(rect: Rect) -> String {
    format!(
        r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#,
        rect.left(),
        rect.top(),
        rect.width(),
        rect.height()
    )
}

fn paint(attribute: &str, colour: Color32) -> String {
    match colour.to_srgba_unmultiplied() {
        [.., 0] => format!(r#"{attribute}="none""#),
        [red, green, blue, 255] => format!(r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##),
        [red, green, blue, alpha] => {
            let opacity = f32::from(alpha) / 255.0;
            format!(
                r#"{} {attribute}-opacity="{opacity:.3}""#,
                paint(attribute, Color32::from_rgb(red, green, blue))
            )
        }
    }
}

fn inked(fill: Color32, stroke: Stroke) -> String {
    match stroke.is_empty() {
        true => paint("fill", fill),
        false => format!(
            r#"{} {} stroke-width="{:.2}""#,
            paint("fill", fill),
            paint("stroke", stroke.color),
            stroke.width
        ),
    }
}

fn write(shape: &Shape, lines: &mut Vec<String>) {
    let through = |element: &str, points: &[Pos2], ink: String| {
        let points = Vec::from_iter(points.iter().map(|at| format!("{:.2},{:.2}", at.x, at.y)));
        format!(r#"<{element} points="{}" {ink}/>"#, points.join(" "))
    };
    match shape {
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| write(shape, lines)),
        Shape::LineSegment { points, stroke } => {
            lines.push(through("polyline", points, inked(Color32::TRANSPARENT, *stroke)))
        }
        Shape::Path(path) => {
            let colour = if let ColorMode::Solid(colour) = path.stroke.color {
                colour
            } else {
                Color32::TRANSPARENT
            };
            let ink = inked(path.fill, Stroke::new(path.stroke.width, colour));
            lines.push(through(
                if path.closed { "polygon" } else { "polyline" },
                &path.points,
                ink,
            ));
        }
        Shape::Circle(circle) => {
            let (Pos2 { x, y }, radius, ink) =
                (circle.center, circle.radius, inked(circle.fill, circle.stroke));
            lines.push(format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" {ink}/>"#));
        }
        Shape::Rect(it) if it.rect.is_positive() => {
            lines.push(format!(
                r#"<rect {} rx="{}" {}/>"#,
                placed(it.rect),
                it.corner_radius.nw,
                inked(it.fill, it.stroke)
            ));
        }
        Shape::Mesh(mesh) => {
            for corners in mesh.indices.as_chunks::<3>().0 {
                let corners = corners.map(|it| mesh.vertices[it as usize]);
                let ink =
                    inked(corners[0].color, Stroke::NONE) + r#" shape-rendering="crispEdges""#;
                lines.push(through("polygon", &corners.map(|it| it.pos), ink));
            }
        }
        Shape::Text(text) => write_text(text, lines),
        _ => {}
    }
}

/// Each row keeps its length, so a reader's own font fits where the editor's did.
fn write_text(text: &TextShape, lines: &mut Vec<String>) {
    let Some(format) = text.galley.job.sections.first().map(|section| &section.format) else {
        return;
    };
    let own = Some(format.color).filter(|&colour| colour != Color32::PLACEHOLDER);
    let fill = paint("fill", text.override_text_color.or(own).unwrap_or(text.fallback_color));
    let Pos2 { x, y } = text.pos;
    let turn = match text.angle == 0.0 {
        true => String::new(),
        false => format!(r#" transform="rotate({:.1} {x:.2} {y:.2})""#, text.angle.to_degrees()),
    };
    for row in &text.galley.rows {
        let Some((first, last)) = row.glyphs.first().zip(row.glyphs.last()) else { continue };
        let (Pos2 { x, y }, length) =
            (text.pos + row.pos.to_vec2() + first.pos.to_vec2(), last.max_x() - first.pos.x);
        let font = format!(
            r#"font-size="{}" textLength="{length:.2}" lengthAdjust="spacingAndGlyphs""#,
            format.font_id.size
        );
        lines.push(format!(
            r#"<text x="{x:.2}" y="{y:.2}" {font} {fill}{turn}>{}</text>"#,
            escaped(&row.text())
        ));
    }
}
